// Nothing is lost without consent, and consent names the thing.
import { unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { confirmValue, isConfirmed, type ConfirmKind, type Consent } from '../confirm.ts';
import type { SeenNode, Survey } from '../survey.ts';
import { planOf, type Loss, type Plan } from './step.ts';

export const MAY_BE_OF_OTHER_CLUSTER = 'it may belong to another cluster of the same name';

export function lossOf(kind: ConfirmKind, subject: string, loses: readonly string[], preface = ''): Loss {
  return { kind, subject, message: `${preface && `${preface}, and `}this would be lost:\n${loses.join('\n')}` };
}

export function missingConsent(losses: readonly Loss[], consent: Consent): Problem[] {
  const lacking = losses
    .filter(({ kind, subject }) => !isConfirmed(consent, kind, subject))
    .map(({ subject, message }) => ({ subject, message }));
  const value = unique(losses.map(({ kind, subject }) => confirmValue(consent, kind, subject))).join(',');
  return lacking.length === 0
    ? []
    : [...lacking, { subject: 'confirm', message: `to go ahead, give confirm: ${value}` }];
}

/** Returns a refusal instead of the plan if the plan loses something that `confirm` does not name. */
export function withConsent(plan: Plan, consent: Consent): Plan {
  const { losses, findings } = plan;
  const refusals = missingConsent(losses, consent);
  return refusals.length > 0 ? planOf({ refusals, losses, findings }) : plan;
}

/** The plan is refused for another reason than missing consent, which is reported together with that for add-ons. */
export function isRefusedOutright({ refusals, losses }: Plan): boolean {
  return refusals.length > 0 && losses.length === 0;
}

export function localDataOn({ live }: Survey, name: string): string[] {
  const known = live?.localData.filter(({ node = name }) => node === name).map(({ what }) => what);
  return known ?? ['any local volumes, which cannot be listed while the API is down'];
}

export function unreachableLoss(subject: string, cause: string): Loss {
  return { kind: 'node', subject, message: `${cause}. To go on without it, give it up by naming it in confirm.` };
}

/** Two clusters may share a name, so that name is no consent to erase a node with an unknown certificate authority. */
export function otherClustersNodes(
  { record }: Survey,
  nodes: readonly SeenNode[],
  alsoOurs: readonly string[],
): Loss[] {
  const found = unique(nodes.flatMap(({ facts }) => facts.authority ?? []));
  const known = [...(record ? [record.authority] : []), ...alsoOurs];
  const ours = known.length === 0 && found.length === 1 ? found : known;
  return nodes
    .filter(({ facts: { authority } }) => authority !== undefined && !ours.includes(authority))
    .map(({ name }) => lossOf('node', name, ['its cluster data'], MAY_BE_OF_OTHER_CLUSTER));
}
