import { isAmong, Refusal, type Problem } from '../system/errors.ts';
import { ControlPlane } from './control-plane.ts';
import { executeStage, isHalted } from './execute.ts';
import type { Goal } from './goal.ts';
import type { Lease } from './lease.ts';
import type { StepResults } from './step-results.ts';
import { isReplaced } from './machines/source.ts';
import { isCutOff } from './plan/infrastructure.ts';
import { machineWork } from './plan/machines.ts';
import { makePlan } from './plan/plan.ts';
import type { Plan } from './plan/step.ts';
import { takeSurvey, type Cluster, type Contact, type Remembered } from './survey.ts';
import type { Survey } from './surveyed.ts';

// A restore may have to make machines, clear a latecomer and start etcd before it can see the rest.
const MOST_ROUNDS = 5;

/** A plan, with what it was made from. */
export interface Assessment {
  readonly survey: Survey;
  readonly plan: Plan;
  readonly controlPlane: ControlPlane;
}

export function assess({ goal, spec }: Cluster, contact: Contact): Assessment {
  return {
    survey: contact.survey,
    plan: makePlan(goal, spec, contact.survey),
    controlPlane: new ControlPlane(contact),
  };
}

export interface Convergence {
  readonly cluster: Cluster;
  readonly remembered: Remembered;
  readonly lease: Lease;
  readonly stepResults: StepResults;
}

/**
 * Brings the nodes to the goal, and resolves to the last situation that it acted on.
 * `first` was seen before the locks were taken, so the work is planned afresh under them.
 */
export async function converge(convergence: Convergence, first: Assessment): Promise<Assessment> {
  const { cluster, stepResults } = convergence;
  let { goal } = cluster;
  let assessment = first;
  for (let rounds = 1, idle = 0; ; rounds++) {
    assessment = await round({ ...convergence, cluster: { ...cluster, goal } }, assessment);
    const isStuck = isHalted(stepResults) || (rounds > 1 && stepResults.failures.length > 0);
    if (!assessment.plan.provisional || isStuck) return assessment;

    const rest = whatIsLeftOf(goal, assessment.survey, stepResults);
    if (rest === goal && ++idle === MOST_ROUNDS) {
      throw new Error(`${cluster.spec.name} does not settle. Run again to see what is left.`);
    }
    goal = rest;
  }
}

/** Each machine that is rebuilt takes a round, and must not be rebuilt again in the next. */
function whatIsLeftOf(goal: Goal, { nodes }: Survey, stepResults: StepResults): Goal {
  if (goal.kind !== 'rebuild') return goal;
  const done = nodes
    .filter(({ name, knownAs }) => stepResults.hasMet(name, 'create') || stepResults.hasMet(knownAs, 'forget'))
    .flatMap(({ name, knownAs, spec }) => [name, knownAs, spec.address]);
  const left = goal.nodes.filter((wanted) => !done.includes(wanted));
  return left.length < goal.nodes.length ? { ...goal, nodes: left } : goal;
}

async function round(
  { cluster, remembered, lease, stepResults }: Convergence,
  earlier: Assessment,
): Promise<Assessment> {
  await lease.hold(earlier.controlPlane);
  const assessment = assess(cluster, await takeSurvey(cluster, remembered));
  const { machineManager, goal } = cluster;
  const work = machineWork(goal, assessment.plan, assessment.survey);
  // While the machines were cut off, their work could not be foreseen, and so not be checked.
  // The same goes for a rebuild while the API was down, which must never delete a machine unchecked.
  const needsCheck = isCutOff(earlier.survey) || work.some(({ key }) => isReplaced(key, work));
  const obstacles = machineManager && needsCheck ? await machineManager.preflight(work) : [];
  const refusals = [...assessment.plan.refusals, ...newLosses(earlier.plan, assessment.plan), ...obstacles];
  if (refusals.length > 0) throw new Refusal(refusals);
  await machineManager?.prepare(work);
  for (const stage of assessment.plan.stages) {
    if (!cluster.run.signal.aborted) await lease.hold(assessment.controlPlane);
    await executeStage({ ...assessment, cluster, stepResults }, stage);
  }
  cluster.run.signal.throwIfAborted();
  return assessment;
}

/** Consent was checked against the earlier list. A provisional plan could not make one. */
function newLosses(earlier: Plan, plan: Plan): Problem[] {
  const lossesIn = ({ stages }: Plan): Problem[] =>
    stages.flat().flatMap(({ subject, loses = [] }) => loses.map((message) => ({ subject, message })));
  const listed = lossesIn(earlier);
  return (earlier.provisional ? [] : lossesIn(plan))
    .filter((loss) => !isAmong(listed, loss))
    .map(({ subject, message }) => ({
      subject,
      message: `would now also lose ${message}. If that may go too, run again.`,
    }));
}
