// Plans changes to the infrastructure that the machines share, such as their network.
import { groupBy } from '../../system/collections.ts';
import { some } from '../../system/text.ts';
import type { InfrastructureVerb, Need } from '../machines/infrastructure.ts';
import { everyone, type Survey } from '../surveyed.ts';
import { lossOf } from './consent.ts';
import { planOf, step, type Plan, type Stage } from './step.ts';

export const infrastructureChanges = ({ infrastructure }: Survey): readonly Need[] => infrastructure?.needs ?? [];

/** Machines do not answer, and the cause may be the network path to them. */
export function isCutOff(survey: Survey): boolean {
  return (
    infrastructureChanges(survey).some(({ barsTheWay }) => barsTheWay) &&
    everyone(survey).some(({ absence }) => absence !== undefined && absence.kind !== 'away')
  );
}

/** Infrastructure is created in the order of its dependencies, and deleted in reverse. */
export function infrastructureStages(survey: Survey, verb: InfrastructureVerb): Stage[] {
  const direction = verb === 'provide' ? 1 : -1;
  const needs = infrastructureChanges(survey)
    .filter((change) => change.verb === verb)
    .sort((a, b) => direction * (a.tier - b.tier));
  return [...groupBy(needs, ({ tier }) => String(tier)).values()].map((together) =>
    together.map(({ subject, reasons, loses }) => ({ ...step({ name: subject }, verb, some(reasons)), loses })),
  );
}

/** Adds the infrastructure to create before the plan's stages, and the infrastructure to delete after them. */
export function withInfrastructure(plan: Plan, survey: Survey): Plan {
  const { findings } = plan;
  const refusals = survey.infrastructure?.refusals ?? [];
  if (refusals.length > 0) return planOf({ refusals, findings });

  const [first, last] = [infrastructureStages(survey, 'provide'), infrastructureStages(survey, 'release')];
  const losses = infrastructureChanges(survey).flatMap(({ subject, reasons, loses }) =>
    loses ? [lossOf('node', subject, loses, some(reasons))] : [],
  );
  if (isCutOff(survey)) return planOf({ stages: first, losses, provisional: true, findings });
  if (plan.refusals.length > 0) return plan;
  return planOf({
    ...plan,
    losses: [...plan.losses, ...losses],
    stages: [...first, ...plan.stages, ...(plan.provisional ? [] : last)],
    foreseen: [...plan.foreseen, ...(plan.provisional ? last : [])],
  });
}
