// Every command that changes a cluster goes through `run`.
import { Lease } from '../cluster/lease.ts';
import { applyPlan } from './apply-plan.ts';
import { awaitNodes, checkHealthAfterChanges, withSystemCredentials } from './health.ts';
import { connect } from './inspect.ts';
import type { Operation } from './operation.ts';
import { runPhases, type RunResult } from './phases.ts';
import { download, requireConsent, surveyAndPlan } from './plan.ts';
import { applyPlatform } from './platform/apply.ts';
import { planAddOns } from './platform/plan.ts';
import { removeUnwantedAddOns } from './platform/remove.ts';
import { saveCluster, saveCredentials } from './save-state.ts';
import type { Cluster, Session } from './session.ts';
import { isSameState } from './state.ts';

/** `inspected` was surveyed without the lock. It is used in place of a new survey, unless the state has changed since. */
export async function run(operation: Operation, session: Session, inspected?: Cluster): Promise<RunResult> {
  const lease = new Lease(session.run);
  let result: RunResult | undefined;
  try {
    session.run.progress.enter('Lock the state');
    const saved = await session.store.transact(async (transaction) => {
      const cluster =
        inspected && isSameState(inspected.state, transaction.state)
          ? { ...inspected, lease }
          : await surveyAndPlan(await connect(session, transaction.state, operation, lease));
      const addOns = await planAddOns(cluster);
      requireConsent(cluster);
      await download(cluster, addOns);
      // The secrets are in the state before any node gets them.
      await saveCredentials(transaction, cluster);
      // Add-ons are removed first, since a changed node may bring back a built-in component that one had replaced.
      result = await runPhases({ cluster, addOns }, [removeUnwantedAddOns, applyPlan, checkHealthAfterChanges]);
      result = await withSystemCredentials(result);
      await saveCluster(transaction, result);
      return result;
    });
    return await runPhases(saved, [applyPlatform, awaitNodes]);
  } catch (failure) {
    // The user gets the credentials even if the state could not be saved.
    if (result) return { ...result, failure };
    throw failure;
  } finally {
    await lease.release();
  }
}
