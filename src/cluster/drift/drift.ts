// What a drift is, and whether `up` repairs it, going by the plans that `up` would carry out.
import { isAmong, type Finding, type Problem } from '../../system/errors.ts';
import { isConfirmed, type Consent } from '../confirm.ts';
import { stepsOf, type Plan, type Verb } from '../plan/step.ts';
import type { PlatformPlan } from '../platform/plan.ts';

export type Layer = NonNullable<Finding['layer']>;

/** One difference between the cluster and its settings. */
export interface Drift extends Problem {
  readonly layer: Layer;
  /** Any one of these steps on the subject repairs the drift. The plan shows whether `up` would take one. */
  readonly repairedBy: readonly (Verb | 'apply' | 'remove')[];
  /** `up` repairs this drift only if `confirm` names its subject, and does the rest without that. */
  readonly isOptional?: boolean;
}

/** Returns a function that makes drifts of one layer and subject. */
export function driftIn(layer: Layer, subject: string): (message: string, ...repairedBy: Drift['repairedBy']) => Drift {
  return (message, ...repairedBy) => ({ layer, subject, message, repairedBy });
}

export function when(condition: unknown, drift: Drift): Drift[] {
  return condition ? [drift] : [];
}

export interface Plans {
  /** Planned as if consent were given. */
  readonly nodes: Plan;
  readonly addOns: PlatformPlan | undefined;
  /** Why the machine source could not carry out `nodes`. */
  readonly obstacles?: readonly Problem[];
  readonly consent: Consent;
}

export function classifyRepairs(
  drifts: readonly Drift[],
  { nodes, addOns, obstacles = [], consent }: Plans,
): Finding[] {
  const addOnRefusals = addOns?.refusals ?? [];
  const lacksConsent = addOnRefusals.some(isAboutConsent) || needsMoreThan(consent, nodes);
  const refusals = [...nodes.refusals, ...obstacles, ...(addOnRefusals.some(isAboutConsent) ? [] : addOnRefusals)];
  const steps = new Set(stepsOf(nodes).map(({ subject, verb }) => `${verb} ${subject}`));

  const repairOf = ({ layer, subject, repairedBy, isOptional }: Drift): Finding['repair'] => {
    // One refusal stops the whole run, and so does one loss without consent.
    if (refusals.length > 0) return 'manual';
    if (isOptional) return 'consent';
    // `up` powers machines on before it plans.
    if (repairedBy.length === 1 && repairedBy[0] === 'power-on') return 'up';
    const isRepaired = repairedBy.some((verb) => layer === 'add-ons' || steps.has(`${verb} ${subject}`));
    return isRepaired ? (lacksConsent ? 'consent' : 'up') : 'manual';
  };
  const otherRefusals = refusals
    .filter((refusal) => !isAmong(drifts, refusal))
    // The lines after the first may quote a node's settings.
    .map(({ subject, message }) => driftIn('cluster', subject)(message.split('\n')[0] ?? ''));
  return [...drifts, ...otherRefusals].map((drift) => {
    const { layer, subject, message } = drift;
    return { severity: 'warning', subject, message, layer, repair: repairOf(drift) };
  });
}

/** A plan that begins by powering machines on lists no losses yet, but foresees the steps that have them. */
function needsMoreThan(consent: Consent, { losses, foreseen }: Plan): boolean {
  return losses.length > 0
    ? losses.some(({ kind, subject }) => !isConfirmed(consent, kind, subject))
    : foreseen.flat().some(({ subject, loses }) => loses && !isConfirmed(consent, 'node', subject));
}

function isAboutConsent({ subject }: Problem): boolean {
  return subject === 'confirm';
}
