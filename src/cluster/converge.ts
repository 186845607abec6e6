import { Refusal } from '../system/errors.ts';
import { ControlPlane } from './control-plane.ts';
import { executeStage } from './execute.ts';
import type { Lease } from './lease.ts';
import type { Ledger } from './ledger.ts';
import { planUp } from './plan/plan.ts';
import type { Plan } from './plan/step.ts';
import { takeSurvey, type Cluster, type Contact, type Remembered } from './survey.ts';
import type { Survey } from './surveyed.ts';

/** A plan, with what it was made from. */
export interface Situation {
  readonly survey: Survey;
  readonly plan: Plan;
  readonly controlPlane: ControlPlane;
}

export function assess({ spec }: Cluster, contact: Contact): Situation {
  return { survey: contact.survey, plan: planUp(spec, contact.survey), controlPlane: new ControlPlane(contact) };
}

export interface Convergence {
  readonly cluster: Cluster;
  readonly remembered: Remembered;
  readonly lease: Lease;
  readonly ledger: Ledger;
}

/**
 * Makes the nodes match the settings, and resolves to the last situation that it acted on.
 * `first` was seen before the locks were taken, so the work is planned afresh under them.
 */
export async function converge(convergence: Convergence, first: Situation): Promise<Situation> {
  const situation = await round(convergence, first);
  return situation.plan.provisional ? round(convergence, situation) : situation;
}

async function round({ cluster, remembered, lease, ledger }: Convergence, earlier: Situation): Promise<Situation> {
  await lease.hold(earlier.controlPlane);
  const situation = assess(cluster, await takeSurvey(cluster, remembered));
  if (situation.plan.refusals.length > 0) throw new Refusal(situation.plan.refusals);
  for (const stage of situation.plan.stages) {
    if (!cluster.run.signal.aborted) await lease.hold(situation.controlPlane);
    await executeStage({ ...situation, cluster, ledger }, stage);
  }
  cluster.run.signal.throwIfAborted();
  return situation;
}
