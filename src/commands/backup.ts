import { unfinishedRestore } from '../cluster/plan/restore.ts';
import { step } from '../cluster/plan/step.ts';
import { hasNoClusterData } from '../cluster/survey-queries.ts';
import { executeStage } from '../engine/execute-stage.ts';
import { fetchCredentials } from '../engine/health.ts';
import { inspect, requireOwnCluster, withoutWorkers } from '../engine/inspect.ts';
import type { Result, Session } from '../engine/session.ts';
import type { Request } from './configuration.ts';

/** A backup only reads the cluster, so it takes no lock. */
export async function backup(session: Session, { wantsKubeconfig }: Request): Promise<Result> {
  const cluster = await inspect(withoutWorkers(session), 'listed nodes');
  const { run, spec, survey } = cluster;
  requireOwnCluster(cluster, unfinishedRestore(survey));
  if (!survey.live) {
    const cause = hasNoClusterData(survey) ? 'no control plane that answers holds a cluster' : 'its API is down';
    throw new Error(`${spec.name} cannot be backed up: ${cause}. \`preview\` says what would bring it back.`);
  }

  run.progress.enter('Back up');
  await executeStage(cluster, [step(spec, 'backup', 'on request')]);
  return wantsKubeconfig ? fetchCredentials(cluster) : {};
}
