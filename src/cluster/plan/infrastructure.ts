// The facilities' part of a plan.
import { groupBy } from '../../system/collections.ts';
import { some } from '../../system/text.ts';
import type { InfrastructureVerb, Need } from '../machines/infrastructure.ts';
import { everyone, type Survey } from '../surveyed.ts';
import { lossOf } from './consent.ts';
import { planOf, step, type Plan, type Stage } from './step.ts';

export const needsOf = ({ infrastructure }: Survey): readonly Need[] => infrastructure?.needs ?? [];

/** Machines do not answer, and the reason may well be on the way to them. */
export function isCutOff(survey: Survey): boolean {
  return (
    needsOf(survey).some(({ barsTheWay }) => barsTheWay) &&
    everyone(survey).some(({ absence }) => absence !== undefined && absence.kind !== 'away')
  );
}

/** Facilities are provided from the ground up, and released from the top down. */
export function infrastructureStages(survey: Survey, verb: InfrastructureVerb): Stage[] {
  const direction = verb === 'provide' ? 1 : -1;
  const needs = needsOf(survey)
    .filter((need) => need.verb === verb)
    .sort((a, b) => direction * (a.tier - b.tier));
  return [...groupBy(needs, ({ tier }) => String(tier)).values()].map((together) =>
    together.map(({ subject, reasons, loses }) => ({ ...step({ name: subject }, verb, some(reasons)), loses })),
  );
}

/** Puts first what is to be provided, and last what is to be released. */
export function withInfrastructure(plan: Plan, survey: Survey): Plan {
  const { findings } = plan;
  const refusals = survey.infrastructure?.refusals ?? [];
  if (refusals.length > 0) return planOf({ refusals, findings });

  const [first, last] = [infrastructureStages(survey, 'provide'), infrastructureStages(survey, 'release')];
  const losses = needsOf(survey).flatMap(({ subject, reasons, loses }) =>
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
