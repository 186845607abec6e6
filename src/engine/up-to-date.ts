// Most runs of `up` have nothing to do. They can find that out without the lock, and so without a Pulumi update.
import { X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { adminIn } from '../cluster/kubeconfig.ts';
import { assertLeaseFree } from '../cluster/lease.ts';
import { isRefusedOutright } from '../cluster/plan/consent.ts';
import { DAY_MS } from '../system/text.ts';
import { awaitNodes, checkHealthAfterChanges } from './health.ts';
import { runPhases, type RunResult } from './phases.ts';
import { checkMachineWork, hasSteps } from './plan.ts';
import { applyPlatform } from './platform/apply.ts';
import { planAddOns } from './platform/plan.ts';
import { clusterToSave, credentialsToSave, saveCluster } from './save-state.ts';
import type { Cluster } from './session.ts';
import { isSameState, type State } from './state.ts';

const RENEW_CREDENTIALS_AFTER_MS = 7 * DAY_MS;

/**
 * Whether a plan that was made without the lock can be used. One that was refused, or made while another run held the
 * Lease, is made again under the lock. So is one that involves machines, which `run` powers on and waits for first.
 */
export async function isPlanUsable(cluster: Cluster): Promise<boolean> {
  const { survey, plan, controlPlane, machineManager } = cluster;
  const involvesMachines = machineManager && (hasSteps(cluster) || plan.refusals.length + plan.errors.length > 0);
  if (isRefusedOutright(plan) || involvesMachines) return false;
  try {
    if (survey.live) await assertLeaseFree(await controlPlane.api());
  } catch {
    return false;
  }
  await checkMachineWork(cluster);
  return true;
}

/** Checks the cluster's health if neither the nodes nor the add-ons need a change. Otherwise resolves to nothing. */
export async function checkIfUpToDate(cluster: Cluster): Promise<RunResult | undefined> {
  const { state, survey, plan } = cluster;
  if (!state.record || !survey.live || hasSteps(cluster) || plan.refusals.length > 0) return undefined;
  const addOns = await planAddOns(cluster);
  if (!addOns.isUpToDate) return undefined;
  return runPhases({ cluster, addOns }, [checkHealthAfterChanges, saveIfOutdated, applyPlatform, awaitNodes]);
}

async function saveIfOutdated(result: RunResult): Promise<Partial<RunResult>> {
  const { run, store, state } = result.cluster;
  const credentials = await credentialsToSave(result.cluster);
  if (isCurrent(state, { ...credentials, ...clusterToSave(result) })) return {};

  run.progress.enter('Lock the state');
  await store.transact(async (transaction) => {
    // Another run has saved the state since the survey, and its data is newer.
    if (!isSameState(transaction.state, state)) return;
    await transaction.saveCredentials(credentials);
    await saveCluster(transaction, result);
  });
  return {};
}

/** Talos issues new client certificates on every request. The stored ones count as current for a week. */
function isCurrent(stored: State, next: State): boolean {
  const { kubeconfig, talosconfig } = stored.outputs;
  const kept = isRecentCopy(kubeconfig, next.outputs.kubeconfig) && { kubeconfig, talosconfig };
  return isSameState(stored, { ...next, outputs: { ...next.outputs, ...kept } });
}

function isRecentCopy(stored: unknown, fresh: unknown): boolean {
  const [older, newer] = [stored, fresh].map((kubeconfig) => adminIn(String(kubeconfig))?.cert);
  if (older === undefined || newer === undefined) return false;
  if (older === newer) return stored === fresh;
  const [before, now] = [new X509Certificate(older), new X509Certificate(newer)];
  const withoutUsers = (kubeconfig: unknown): unknown => ({ ...(JSON.parse(String(kubeconfig)) as object), users: [] });
  return (
    isDeepStrictEqual(withoutUsers(stored), withoutUsers(fresh)) &&
    Date.parse(now.validTo) - Date.parse(before.validTo) < RENEW_CREDENTIALS_AFTER_MS
  );
}
