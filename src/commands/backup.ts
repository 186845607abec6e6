import { executeStage } from '../cluster/execute.ts';
import { unfinishedRestore } from '../cluster/plan/restore-marks.ts';
import { step } from '../cluster/plan/step.ts';
import { isUnfounded } from '../cluster/surveyed.ts';
import { checkHealth } from '../engine/health.ts';
import { inspect, requireOwnCluster } from '../engine/inspect.ts';
import type { Result, Session } from '../engine/session.ts';
import type { Request } from './configuration.ts';

/** It only reads the cluster, so it takes no lock. */
export async function backup(session: Session, { wantsKubeconfig }: Request): Promise<Result> {
  const { run, spec } = session;
  const { cluster, assessment } = await inspect(session, 'control planes');
  const { survey } = assessment;
  requireOwnCluster(cluster, survey, unfinishedRestore(survey));
  if (!survey.live) {
    const cause = isUnfounded(survey) ? 'no control plane that answers holds a cluster' : 'its API is down';
    throw new Error(`${spec.name} cannot be backed up: ${cause}. \`preview\` says what would bring it back.`);
  }

  run.progress.enter('Back up');
  await executeStage({ ...assessment, cluster, stepResults: cluster.stepResults }, [
    step(spec, 'backup', 'on request'),
  ]);
  return wantsKubeconfig ? checkHealth(cluster, assessment) : {};
}
