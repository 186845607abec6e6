import { DEFAULT_MAX_AGE_DAYS } from '../backups/settings.ts';
import { readFoundingTime } from '../cluster/api/nodes.ts';
import { driftIn, when, type Drift } from '../cluster/drift/drift.ts';
import { findDrift, type CheckResult } from '../engine/drift.ts';
import { fetchCredentials } from '../engine/health.ts';
import { inspect } from '../engine/inspect.ts';
import type { Cluster, Result } from '../engine/session.ts';
import { folderOf } from '../pulumi/workspace.ts';
import { notice, type Finding } from '../system/errors.ts';
import { isOnLocalDisk } from '../system/files.ts';
import { DAY_MS, plural } from '../system/text.ts';
import { stateLocation, type Request } from './configuration.ts';
import type { CommandSession } from './session.ts';

export async function drift(session: CommandSession, { wantsKubeconfig }: Request): Promise<Result> {
  const cluster = await inspect(session);
  await findDrift(cluster, { backups: () => checkBackupAge(session, cluster) });
  session.emit({ type: 'findings', findings: await keptOnlyOnRunner(session) });
  return wantsKubeconfig && cluster.survey.live ? fetchCredentials(cluster) : {};
}

async function checkBackupAge(
  { settings, spec, backups, emit }: CommandSession,
  { survey, controlPlane }: Cluster,
): Promise<CheckResult> {
  const { 'max-age': mostDays = DEFAULT_MAX_AGE_DAYS } = settings.backups ?? {};
  if (mostDays === null || spec.bare) return {};
  const tooOld = (time: Date, what: string): Drift[] => {
    const days = (Date.now() - time.getTime()) / DAY_MS;
    const message = `${what} is ${plural(Math.floor(days), 'day')} old. Run \`backup\` on a schedule.`;
    return when(days > mostDays, driftIn('time', 'backups')(message));
  };

  const newest = await backups.find('latest');
  if (newest) return { drifts: tooOld(newest.taken, `the newest, ${newest.name},`) };
  if (!survey.live) return {};
  const drifts = tooOld(await readFoundingTime(await controlPlane.api()), 'there is none, and the cluster');
  if (drifts.length === 0) emit({ type: 'findings', findings: [notice('backups', 'there is none yet.')] });
  return { drifts };
}

/** A notice for the state and for the backups, if they exist only on the runner's disk. */
async function keptOnlyOnRunner({ settings, backups: { location } }: CommandSession): Promise<Finding[]> {
  const places = [
    { subject: 'state', key: 'state-backend', folder: folderOf(stateLocation(settings).backend) },
    { subject: 'backups', key: 'backups.to', folder: location.startsWith('s3:') ? undefined : location },
  ];
  const findings = places.map(async ({ subject, key, folder }) =>
    folder !== undefined && (await isOnLocalDisk(folder))
      ? [notice(subject, `only this runner's disk holds ${folder}. Point ${key} at S3 or a network share.`)]
      : [],
  );
  return (await Promise.all(findings)).flat();
}
