// Plans changes to the infrastructure that the machines share, such as their network.
import { groupBy } from '../../system/collections.ts';
import { listFirst } from '../../system/text.ts';
import type { InfrastructureVerb, InfrastructureChange } from '../machines/infrastructure.ts';
import { allNodes } from '../survey-queries.ts';
import type { Survey } from '../survey.ts';
import { lossOf } from './consent.ts';
import { planOf, step, type Plan, type Stage } from './step.ts';

export const infrastructureChanges = ({ infrastructure }: Survey): readonly InfrastructureChange[] =>
  infrastructure?.changes ?? [];

/** Machines do not answer, and the cause may be the network path to them. */
export function isCutOff(survey: Survey): boolean {
  return (
    infrastructureChanges(survey).some(({ blocksAccess }) => blocksAccess) &&
    allNodes(survey).some(({ absence }) => absence !== undefined && absence.kind !== 'away')
  );
}

/** Infrastructure is created in the order of its dependencies, and deleted in reverse. */
export function infrastructureStages(survey: Survey, verb: InfrastructureVerb): Stage[] {
  const direction = verb === 'provide' ? 1 : -1;
  const changes = infrastructureChanges(survey)
    .filter((change) => change.verb === verb)
    .sort((a, b) => direction * (a.layer - b.layer));
  return [...groupBy(changes, ({ layer }) => String(layer)).values()].map((together) =>
    together.map(({ subject, reasons, loses }) => ({ ...step({ name: subject }, verb, listFirst(reasons)), loses })),
  );
}

/** Adds the infrastructure to create before the plan's stages, and the infrastructure to delete after them. */
export function withInfrastructure(plan: Plan, survey: Survey): Plan {
  const { findings } = plan;
  const refusals = survey.infrastructure?.refusals ?? [];
  if (refusals.length > 0) return planOf({ refusals, findings });

  const [first, last] = [infrastructureStages(survey, 'provide'), infrastructureStages(survey, 'release')];
  const losses = infrastructureChanges(survey).flatMap(({ subject, reasons, loses }) =>
    loses ? [lossOf('node', subject, loses, listFirst(reasons))] : [],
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
