// Would the cluster outlive a bad night?
import { DEFAULT_MAX_AGE_DAYS } from '../../backups/settings.ts';
import { readFoundingTime } from '../../cluster/api/nodes.ts';
import type { Situation } from '../../cluster/converge.ts';
import { lapsesOf, when, type Lapse } from '../../cluster/drift/lapse.ts';
import { folderOf } from '../../stacks/export.ts';
import { notice, type Finding } from '../../system/errors.ts';
import { isOnLocalDisk } from '../../system/files.ts';
import { DAY_MS, plural } from '../../system/text.ts';
import type { Context } from '../context.ts';
import { libraryOf, stateLocation } from '../places.ts';
import { orUnseen } from './live.ts';

export function inspectBackups(context: Context, situation: Situation): Promise<Lapse[]> {
  return orUnseen(context, 'backups', [], checkAge(context, situation));
}

async function checkAge(context: Context, { survey, controlPlane }: Situation): Promise<Lapse[]> {
  const { 'max-age': mostDays = DEFAULT_MAX_AGE_DAYS } = context.settings.backups ?? {};
  if (mostDays === null || context.spec.bare) return [];
  const lapse = lapsesOf('time', 'backups');
  const daysSince = (time: Date): number => (Date.now() - time.getTime()) / DAY_MS;
  const tooOld = (days: number, what: string): Lapse[] =>
    when(days > mostDays, lapse(`${what} is ${plural(Math.floor(days), 'day')} old. Run \`backup\` on a schedule.`));

  const newest = await libraryOf(context).find('latest');
  if (newest) return tooOld(daysSince(newest.taken), `the newest, ${newest.name},`);
  if (!survey.live) return [];
  const founded = await readFoundingTime((await controlPlane.serving()).api);
  const lapses = tooOld(daysSince(founded), 'there is none, and the cluster');
  if (lapses.length === 0) context.outcome.findings.push(notice('backups', 'there is none yet.'));
  return lapses;
}

export async function keptOnRunner(context: Context): Promise<Finding[]> {
  const { location } = libraryOf(context);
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
