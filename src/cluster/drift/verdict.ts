// Whether `up` repairs a lapse is read off the very plans that it would carry out.
import { isAmong, type Finding, type Problem } from '../../system/errors.ts';
import { isConfirmed, type Consent } from '../confirm.ts';
import { stepsOf, type Plan } from '../plan/step.ts';
import type { PlatformPlan } from '../platform/plan.ts';
import type { Drift } from './drift.ts';

export interface Plans {
  /** As if consent were given. */
  readonly nodes: Plan;
  readonly addOns: PlatformPlan | undefined;
  /** Why the machines' source could not do its part of `nodes`. */
  readonly obstacles?: readonly Problem[];
  readonly consent: Consent;
}

export function judge(drifts: readonly Drift[], { nodes, addOns, obstacles = [], consent }: Plans): Finding[] {
  const addOnRefusals = addOns?.refusals ?? [];
  const lacksConsent = addOnRefusals.some(isAboutConsent) || needsMoreThan(consent, nodes);
  const refusals = [...nodes.refusals, ...obstacles, ...(addOnRefusals.some(isAboutConsent) ? [] : addOnRefusals)];
  const steps = new Set(stepsOf(nodes).map(({ subject, verb }) => `${verb} ${subject}`));

  const repairOf = ({ layer, subject, curedBy, offered }: Drift): Finding['repair'] => {
    // One refusal stops the whole run, and so does one loss without consent.
    if (refusals.length > 0) return 'manual';
    if (offered) return 'consent';
    // `up` does that before it plans.
    if (curedBy.length === 1 && curedBy[0] === 'power-on') return 'up';
    const isCured = curedBy.some((verb) => layer === 'add-ons' || steps.has(`${verb} ${subject}`));
    return isCured ? (lacksConsent ? 'consent' : 'up') : 'manual';
  };
  const untold = refusals
    .filter((refusal) => !isAmong(drifts, refusal))
    // The lines after the first may quote a node's settings.
    .map(({ subject, message }): Drift => ({
      layer: 'cluster',
      subject,
      message: message.split('\n')[0] ?? '',
      curedBy: [],
    }));
  return [...drifts, ...untold].map((drift) => {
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
