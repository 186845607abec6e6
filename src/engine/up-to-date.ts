// Most runs of `up` have nothing to do. They can find that out without the lock, and so without a Pulumi update.
import { X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { adminIn } from '../cluster/kubeconfig.ts';
import { assertLeaseFree } from '../cluster/lease.ts';
import { DAY_MS } from '../system/text.ts';
import { awaitNodes, checkHealthAfterChanges } from './health.ts';
import { logSurvey, open, survey } from './inspect.ts';
import { clusterToSave, credentialsToSave } from './next-state.ts';
import { UP } from './operation.ts';
import { checkMachineWork, hasSteps } from './plan.ts';
import { applyPlatform } from './platform/apply.ts';
import { planAddOns } from './platform/plan.ts';
import { initialResult, nextPhase, type RunResult } from './result.ts';
import type { Session } from './session.ts';
import type { State } from './state.ts';

const RENEW_CREDENTIALS_AFTER_MS = 7 * DAY_MS;

/** Checks the cluster's health if neither it nor the state needs a change. Otherwise it resolves to nothing. */
export async function checkIfUpToDate(session: Session): Promise<RunResult | undefined> {
  const cluster = await open(session);
  if (!cluster.state.record) return undefined;

  session.run.progress.enter('Survey');
  const assessment = await survey(cluster);
  const { plan, survey: found, controlPlane } = assessment;
  if (!found.live || hasSteps(assessment) || plan.refusals.length + plan.errors.length > 0) return undefined;
  try {
    await assertLeaseFree((await controlPlane.serving()).api);
  } catch {
    return undefined;
  }
  session.emit({ type: 'findings', findings: plan.findings });
  await checkMachineWork(cluster, assessment);
  const addOns = await planAddOns(UP, cluster, assessment);
  if (!addOns.isUpToDate) return undefined;

  logSurvey(cluster, found);
  const start = initialResult(cluster, assessment);
  const checked = await nextPhase(start, () => checkHealthAfterChanges(UP, cluster, start));
  const next = { ...credentialsToSave(UP, cluster, assessment, []), ...clusterToSave(UP, cluster, checked) };
  // After a failed check, `run` would only wait for the same failure again.
  const hasFailed = checked.failure !== undefined || checked.errors.length > 0;
  if (!hasFailed && !isCurrent(cluster.state, next)) return undefined;

  const reviewed = await nextPhase(checked, () => applyPlatform(UP, cluster, checked, addOns));
  return nextPhase(reviewed, () => awaitNodes(cluster, reviewed));
}

/** Talos issues new client certificates on every request. The stored ones count as current while they are recent. */
function isCurrent(stored: State, next: State): boolean {
  const hasRecentCredentials = isRecentCopy(stored.outputs.kubeconfig, next.outputs.kubeconfig);
  const comparable = (state: State): unknown => {
    const outputs = { ...state.outputs, ...(hasRecentCredentials && { kubeconfig: '', talosconfig: '' }) };
    return JSON.parse(JSON.stringify({ ...state, outputs }));
  };
  return isDeepStrictEqual(comparable(stored), comparable(next));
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
