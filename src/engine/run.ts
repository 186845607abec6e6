// Every command that changes a cluster goes through `run`.
import { converge, type Assessment } from '../cluster/converge.ts';
import { Lease } from '../cluster/lease.ts';
import { download } from './download.ts';
import { awaitNodes, checkHealthAfterChanges } from './health.ts';
import { connect, emitNodes } from './inspect.ts';
import { clusterToSave, credentialsToSave } from './next-state.ts';
import type { Operation } from './operation.ts';
import { hasSteps, requireConsent, surveyAndPlan } from './plan.ts';
import { applyPlatform } from './platform/apply.ts';
import { planAddOns, type AddOnPlan } from './platform/plan.ts';
import { removeUnwantedAddOns } from './platform/remove.ts';
import { secretsToPreserve } from './preserved-secrets.ts';
import { initialResult, nextPhase, withSystemCredentials, type RunResult } from './result.ts';
import type { ClusterSession, Session } from './session.ts';

export async function run(operation: Operation, session: Session): Promise<RunResult> {
  const { progress } = session.run;
  const lease = new Lease(session.run);
  try {
    progress.enter('Lock the state');
    const { cluster, addOns, saved } = await session.store.transact(async (transaction) => {
      const cluster = await connect(session, transaction.state, operation.goal, lease);
      const assessment = await surveyAndPlan(cluster);
      const addOns = await planAddOns(operation, cluster, assessment);
      requireConsent(assessment);
      await download(operation, cluster, assessment, addOns);
      const preserved = await secretsToPreserve(cluster, assessment);
      // The secrets are in the state before any node gets them.
      await transaction.saveCredentials(credentialsToSave(operation, cluster, assessment, preserved));

      // From here on a failure is part of the result, so that the state records what was done.
      const start = initialResult(cluster, assessment);
      const executed = await nextPhase(start, () => execute(operation, cluster, assessment, addOns));
      const checked = await nextPhase(executed, () => checkHealthAfterChanges(operation, cluster, executed));
      const saved = await withSystemCredentials(operation, cluster, checked);
      progress.enter('Save the state');
      await transaction.saveCluster(clusterToSave(operation, cluster, saved));
      return { cluster, addOns, saved };
    });
    const applied = await nextPhase(saved, () => applyPlatform(operation, cluster, saved, addOns));
    return await nextPhase(applied, () => awaitNodes(cluster, applied));
  } finally {
    await lease.release();
  }
}

async function execute(
  operation: Operation,
  cluster: ClusterSession,
  first: Assessment,
  addOns: AddOnPlan,
): Promise<Partial<RunResult>> {
  // Add-ons go first, since a changed node may bring back a built-in component that one of them had replaced.
  if (addOns.removals.length > 0) await removeUnwantedAddOns(cluster, first);
  if (!hasSteps(first)) return {};

  cluster.run.progress.enter(operation.phase);
  const { state, lease, stepResults } = cluster;
  const assessment = await converge({ cluster, remembered: state, lease, stepResults }, first);
  emitNodes(cluster, assessment.survey);
  // Only a restore's last plan has something to add, such as which nodes were left out.
  if (operation.goal.kind === 'restore') cluster.emit({ type: 'findings', findings: assessment.plan.findings });
  return { assessment };
}
