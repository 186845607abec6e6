import { isAmong, Refusal, type Problem } from '../system/errors.ts';
import { ControlPlane } from './control-plane.ts';
import { executeStage, isHalted } from './execute.ts';
import type { Goal } from './goal.ts';
import type { Lease } from './lease.ts';
import type { Ledger } from './ledger.ts';
import { isReplaced } from './machines/source.ts';
import { isCutOff } from './plan/facilities.ts';
import { machineWork } from './plan/machines.ts';
import { makePlan } from './plan/plan.ts';
import type { Plan } from './plan/step.ts';
import { takeSurvey, type Cluster, type Contact, type Remembered } from './survey.ts';
import type { Survey } from './surveyed.ts';

// A restore may have to make machines, clear a latecomer and start etcd before it can see the rest.
const MOST_ROUNDS = 5;

/** A plan, with what it was made from. */
export interface Situation {
  readonly survey: Survey;
  readonly plan: Plan;
  readonly controlPlane: ControlPlane;
}

export function assess({ goal, spec }: Cluster, contact: Contact): Situation {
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
  readonly ledger: Ledger;
}

/**
 * Brings the nodes to the goal, and resolves to the last situation that it acted on.
 * `first` was seen before the locks were taken, so the work is planned afresh under them.
 */
export async function converge(convergence: Convergence, first: Situation): Promise<Situation> {
  const { cluster, ledger } = convergence;
  let { goal } = cluster;
  let situation = first;
  for (let rounds = 1, idle = 0; ; rounds++) {
    situation = await round({ ...convergence, cluster: { ...cluster, goal } }, situation);
    const isStuck = isHalted(ledger) || (rounds > 1 && ledger.failures.length > 0);
    if (!situation.plan.provisional || isStuck) return situation;

    const rest = whatIsLeftOf(goal, situation.survey, ledger);
    if (rest === goal && ++idle === MOST_ROUNDS) {
      throw new Error(`${cluster.spec.name} does not settle. Run again to see what is left.`);
    }
    goal = rest;
  }
}

/** Each machine that is rebuilt takes a round, and must not be rebuilt again in the next. */
function whatIsLeftOf(goal: Goal, { nodes }: Survey, ledger: Ledger): Goal {
  if (goal.kind !== 'rebuild') return goal;
  const done = nodes
    .filter(({ name, knownAs }) => ledger.hasMet(name, 'create') || ledger.hasMet(knownAs, 'forget'))
    .flatMap(({ name, knownAs, spec }) => [name, knownAs, spec.address]);
  const left = goal.nodes.filter((wanted) => !done.includes(wanted));
  return left.length < goal.nodes.length ? { ...goal, nodes: left } : goal;
}

async function round({ cluster, remembered, lease, ledger }: Convergence, earlier: Situation): Promise<Situation> {
  await lease.hold(earlier.controlPlane);
  const situation = assess(cluster, await takeSurvey(cluster, remembered));
  const { fleet, goal } = cluster;
  const work = machineWork(goal, situation.plan, situation.survey);
  // While the machines were cut off, their work could not be foreseen, and so not be checked.
  // The same goes for a rebuild while the API was down, which must never delete a machine unchecked.
  const needsCheck = isCutOff(earlier.survey) || work.some(({ key }) => isReplaced(key, work));
  const obstacles = fleet && needsCheck ? await fleet.preflight(work) : [];
  const refusals = [...situation.plan.refusals, ...newLosses(earlier.plan, situation.plan), ...obstacles];
  if (refusals.length > 0) throw new Refusal(refusals);
  await fleet?.prepare(work);
  for (const stage of situation.plan.stages) {
    if (!cluster.run.signal.aborted) await lease.hold(situation.controlPlane);
    await executeStage({ ...situation, cluster, ledger }, stage);
  }
  cluster.run.signal.throwIfAborted();
  return situation;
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
