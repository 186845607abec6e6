import { findDrift } from '../engine/drift.ts';
import { fetchCredentials } from '../engine/health.ts';
import { inspect } from '../engine/inspect.ts';
import type { Result } from '../engine/session.ts';
import { checkBackupAge, keptOnlyOnRunner } from './backup-drift.ts';
import type { Request } from './configuration.ts';
import type { CommandSession } from './session.ts';

export async function drift(session: CommandSession, { wantsKubeconfig }: Request): Promise<Result> {
  const cluster = await inspect(session);
  await findDrift(cluster, { backups: () => checkBackupAge(session, cluster) });
  session.emit({ type: 'findings', findings: await keptOnlyOnRunner(session) });
  return wantsKubeconfig && cluster.survey.live ? fetchCredentials(cluster) : {};
}
