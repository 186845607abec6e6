// Whether `up` repairs a lapse is read off the very plans that it would carry out.
import type { Finding, Problem } from '../../system/errors.ts';
import { missingConsent } from '../plan/consent.ts';
import { stepsOf, type Plan } from '../plan/step.ts';
import type { PlatformPlan } from '../platform/plan.ts';
import type { Lapse } from './lapse.ts';

export interface Plans {
  /** As if consent were given. */
  readonly nodes: Plan;
  readonly addOns: PlatformPlan | undefined;
  readonly confirm: readonly string[];
}

export function judge(lapses: readonly Lapse[], { nodes, addOns, confirm }: Plans): Finding[] {
  const addOnRefusals = addOns?.refusals ?? [];
  const lacksConsent = [...missingConsent(nodes.losses, confirm), ...addOnRefusals].some(isAboutConsent);
  const refusals = [...nodes.refusals, ...(addOnRefusals.some(isAboutConsent) ? [] : addOnRefusals)];
  const steps = new Set(stepsOf(nodes).map(({ subject, verb }) => `${verb} ${subject}`));

  const repairOf = ({ layer, subject, curedBy, offered }: Lapse): Finding['repair'] => {
    // One refusal stops the whole run, and so does one loss without consent.
    if (refusals.length > 0) return 'manual';
    if (offered) return 'consent';
    const isCured = curedBy.some((verb) => layer === 'add-ons' || steps.has(`${verb} ${subject}`));
    return isCured ? (lacksConsent ? 'consent' : 'up') : 'manual';
  };
  const untold = refusals
    .filter(
      (refusal) => !lapses.some(({ subject, message }) => subject === refusal.subject && message === refusal.message),
    )
    // The lines after the first may quote a node's settings.
    .map(({ subject, message }): Lapse => ({
      layer: 'cluster',
      subject,
      message: message.split('\n')[0] ?? '',
      curedBy: [],
    }));
  return [...lapses, ...untold].map((lapse) => {
    const { layer, subject, message } = lapse;
    return { severity: 'warning', subject, message, layer, repair: repairOf(lapse) };
  });
}

function isAboutConsent({ subject }: Problem): boolean {
  return subject === 'confirm';
}
