// Changes the nodes: takes the Lease, plans again under it, and carries the plan out, until nothing is left to plan.
import type { Goal } from '../cluster/goal.ts';
import { isReplaced } from '../cluster/machines/source.ts';
import { isCutOff } from '../cluster/plan/infrastructure.ts';
import { machineWork } from '../cluster/plan/machines.ts';
import type { Plan } from '../cluster/plan/step.ts';
import { isAmong, Refusal, type Problem } from '../system/errors.ts';
import { executeStage, isHalted } from './execute-stage.ts';
import { hasSteps } from './plan.ts';
import type { Cluster } from './session.ts';
import { surveyCluster } from './survey.ts';

// A restore may have to create machines, clear a node that came back and start etcd before it can plan the rest.
const MAX_ROUNDS = 5;

/** Resolves to the cluster with the last survey and plan that were acted on. */
export async function applyPlan({ cluster: first }: { cluster: Cluster }): Promise<{ cluster: Cluster }> {
  const { run, spec, operation, stepResults, emit } = first;
  if (!hasSteps(first)) return { cluster: first };

  run.progress.enter(operation.phase);
  let cluster = await applyRound(first);
  let idleRounds = 0;
  while (cluster.plan.provisional && !isHalted(stepResults)) {
    const goal = remainingGoal(cluster);
    if (goal === cluster.operation.goal && ++idleRounds === MAX_ROUNDS) {
      throw new Error(`${spec.name} still needs steps after ${MAX_ROUNDS} plans. Run again to see what is left.`);
    }
    cluster = await applyRound({ ...cluster, operation: { ...operation, goal } });
    if (stepResults.hasFailures) break;
  }
  // Only a restore's last plan has findings to add, such as the nodes that it left out.
  if (operation.goal.kind === 'restore') emit({ type: 'findings', findings: cluster.plan.findings });
  return { cluster };
}

/** Each machine that is rebuilt takes a round, and must not be rebuilt again in the next. */
function remainingGoal({ operation: { goal }, survey, stepResults }: Cluster): Goal {
  if (goal.kind !== 'rebuild') return goal;
  const done = survey.nodes
    .filter(
      ({ name, knownAs }) => stepResults.wasAttempted(name, 'create') || stepResults.wasAttempted(knownAs, 'forget'),
    )
    .flatMap(({ name, knownAs, spec }) => [name, knownAs, spec.address]);
  const left = goal.nodes.filter((wanted) => !done.includes(wanted));
  return left.length < goal.nodes.length ? { ...goal, nodes: left } : goal;
}

async function applyRound(earlier: Cluster): Promise<Cluster> {
  const { run, operation, lease, machineManager } = earlier;
  await lease.hold(earlier.controlPlane);
  const cluster = await surveyCluster(earlier);
  const { survey, plan, controlPlane } = cluster;

  const work = machineWork(operation.goal, plan, survey);
  // Work on machines could not be foreseen and checked while they were unreachable, or while the API was down.
  // A rebuild must never delete a machine without that check.
  const needsCheck = isCutOff(earlier.survey) || work.some(({ key }) => isReplaced(key, work));
  const obstacles = machineManager && needsCheck ? await machineManager.preflight(work) : [];
  const refusals = [...plan.refusals, ...newLosses(earlier.plan, plan), ...obstacles];
  if (refusals.length > 0) throw new Refusal(refusals);

  await machineManager?.source.prepare?.(work);
  for (const stage of plan.stages) {
    if (!run.signal.aborted) await lease.hold(controlPlane);
    await executeStage(cluster, stage);
  }
  run.signal.throwIfAborted();
  return cluster;
}

/** Consent was checked against the earlier plan's losses. A provisional plan could not list them. */
function newLosses(earlier: Plan, plan: Plan): Problem[] {
  const lossesIn = ({ stages }: Plan): Problem[] =>
    stages.flat().flatMap(({ subject, loses = [] }) => loses.map((message) => ({ subject, message })));
  const listed = lossesIn(earlier);
  return (earlier.provisional ? [] : lossesIn(plan))
    .filter((loss) => !isAmong(listed, loss))
    .map(({ subject, message }) => ({
      subject,
      message: `would now also lose ${message}. To accept that, run again.`,
    }));
}
