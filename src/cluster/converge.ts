import { Refusal } from '../system/errors.ts';
import { patiently } from '../system/wait.ts';
import { ControlPlane } from './control-plane.ts';
import { executeStage, type Ledger } from './execute.ts';
import { Lease } from './lease.ts';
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

/**
 * Makes the cluster match its settings, and resolves to the last situation that it acted on.
 * `first` was seen before the locks were taken, so the work is planned afresh under them.
 */
export async function converge(
  cluster: Cluster,
  remembered: Remembered,
  first: Situation,
  ledger: Ledger,
): Promise<Situation> {
  const lease = new Lease();
  const holdLease = ({ controlPlane }: Situation): Promise<void> =>
    patiently(cluster.run, () => lease.hold(async () => (await controlPlane.serving()).api));

  const round = async (): Promise<Situation> => {
    const situation = assess(cluster, await takeSurvey(cluster, remembered));
    if (situation.plan.refusals.length > 0) throw new Refusal(situation.plan.refusals);
    for (const stage of situation.plan.stages) {
      if (!cluster.run.signal.aborted) await holdLease(situation);
      await executeStage({ ...situation, cluster, ledger }, stage);
    }
    cluster.run.signal.throwIfAborted();
    return situation;
  };

  try {
    await holdLease(first);
    const situation = await round();
    if (!situation.plan.provisional) return situation;
    await holdLease(situation);
    return await round();
  } finally {
    await lease.release();
  }
}
