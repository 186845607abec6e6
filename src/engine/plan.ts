// The survey, the plan and the consent of a command that is about to change the cluster.
import type { Assessment } from '../cluster/converge.ts';
import { isToRebuild } from '../cluster/goal.ts';
import { wakeMachines } from '../cluster/machines/arrival.ts';
import { isRefusedOutright } from '../cluster/plan/consent.ts';
import { machineWork } from '../cluster/plan/machines.ts';
import { hostPort } from '../system/address.ts';
import { Refusal } from '../system/errors.ts';
import { retryWhileRefused, TemporaryRefusal } from '../system/wait.ts';
import { logSurvey, survey } from './inspect.ts';
import type { ClusterSession } from './session.ts';

/** Surveys until there is a plan, or a refusal that waiting cannot lift. The plan may still lack consent. */
export async function surveyAndPlan(cluster: ClusterSession): Promise<Assessment> {
  const { run, machineManager, lease } = cluster;
  run.progress.enter('Survey');
  expectNewHostKeys(cluster);
  if (machineManager) await wakeMachines(cluster, machineManager);

  let latest: Assessment | undefined;
  try {
    return await retryWhileRefused(run, async () => {
      latest = await survey(cluster);
      const { plan, controlPlane, survey: found } = latest;
      if (isRefusedOutright(plan)) throw new (plan.worthWaiting ? TemporaryRefusal : Refusal)(plan.refusals);
      if (found.live && plan.refusals.length === 0) await lease.assertFree((await controlPlane.serving()).api);
      await checkMachineWork(cluster, latest);
      return latest;
    });
  } finally {
    if (latest) logSurvey(cluster, latest.survey);
    cluster.emit({ type: 'findings', findings: latest?.plan.findings ?? [] });
  }
}

/** A host that is to be rebuilt may have been reinstalled, which gives it a new key. */
function expectNewHostKeys({ spec, goal, state, hostKeys }: ClusterSession): void {
  for (const node of spec.nodes) {
    const known = state.record?.nodes.find((other) => hostPort(other) === hostPort(node));
    if (goal.kind === 'clear' || isToRebuild(goal, node.name ?? known?.name, node.address)) hostKeys.expectNewKey(node);
  }
}

/** Refuses what the machine source could not do, for example for lack of room or of a privilege. */
export async function checkMachineWork(
  { machineManager, goal }: ClusterSession,
  { plan, survey: found }: Assessment,
): Promise<void> {
  const problems = (await machineManager?.preflight(machineWork(goal, plan, found))) ?? [];
  if (problems.length > 0) throw new Refusal(problems);
}

export function requireConsent({ plan }: Assessment): void {
  if (plan.refusals.length > 0) throw new Refusal(plan.refusals);
}

export function hasSteps({ plan }: Assessment): boolean {
  return plan.stages.length > 0;
}
