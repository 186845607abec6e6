// Would the cluster outlive a bad night?
import { DEFAULT_MAX_AGE_DAYS } from '../../backups/settings.ts';
import { readFoundingTime } from '../../cluster/api/nodes.ts';
import type { Assessment } from '../../cluster/converge.ts';
import { driftIn, when, type Drift } from '../../cluster/drift/drift.ts';
import { folderOf } from '../../pulumi/export.ts';
import { notice, type Finding } from '../../system/errors.ts';
import { isOnLocalDisk } from '../../system/files.ts';
import { DAY_MS, plural } from '../../system/text.ts';
import type { Context } from '../context.ts';
import { backupStoreOf, stateLocation } from '../places.ts';
import { orUnseen } from './live.ts';

export function inspectBackups(context: Context, assessment: Assessment): Promise<Drift[]> {
  return orUnseen(context, 'backups', [], checkAge(context, assessment));
}

async function checkAge(context: Context, { survey, controlPlane }: Assessment): Promise<Drift[]> {
  const { 'max-age': mostDays = DEFAULT_MAX_AGE_DAYS } = context.settings.backups ?? {};
  if (mostDays === null || context.spec.bare) return [];
  const drift = driftIn('time', 'backups');
  const daysSince = (time: Date): number => (Date.now() - time.getTime()) / DAY_MS;
  const tooOld = (days: number, what: string): Drift[] =>
    when(days > mostDays, drift(`${what} is ${plural(Math.floor(days), 'day')} old. Run \`backup\` on a schedule.`));

  const newest = await backupStoreOf(context).find('latest');
  if (newest) return tooOld(daysSince(newest.taken), `the newest, ${newest.name},`);
  if (!survey.live) return [];
  const founded = await readFoundingTime((await controlPlane.serving()).api);
  const drifts = tooOld(daysSince(founded), 'there is none, and the cluster');
  if (drifts.length === 0) context.outcome.findings.push(notice('backups', 'there is none yet.'));
  return drifts;
}

export async function keptOnRunner(context: Context): Promise<Finding[]> {
  const { location } = backupStoreOf(context);
  const places = [
    { subject: 'state', key: 'state-backend', folder: folderOf(stateLocation(context.settings).backend) },
    { subject: 'backups', key: 'backups.to', folder: location.startsWith('s3:') ? undefined : location },
  ];
  const findings = places.map(async ({ subject, key, folder }) =>
    folder !== undefined && (await isOnLocalDisk(folder))
      ? [notice(subject, `only this runner's disk holds ${folder}. Point ${key} at S3 or a network share.`)]
      : [],
  );
  return (await Promise.all(findings)).flat();
}
