import { removalStep, type PlatformPlan } from '../platform/plan.ts';
import { lapsesOf, type Lapse } from './lapse.ts';

/** `troubles` are what is wrong with each unhealthy add-on, by its name. */
export function addOnLapses({ addOns, removals }: PlatformPlan, troubles: ReadonlyMap<string, string>): Lapse[] {
  const unwanted = removals.map(removalStep).map(({ subject, reason }) => {
    return lapsesOf('add-ons', subject)(`is still installed, although ${reason}`, 'remove');
  });
  const wanted = addOns.flatMap(({ addOn: { name }, parts, step }) => {
    const lapse = lapsesOf('add-ons', name);
    if (step?.verb === 'install') return [lapse('is not installed', 'apply')];
    const edits = parts.flatMap(({ edits }) => edits).filter(({ uncertain }) => !uncertain);
    const trouble = troubles.get(name);
    return [
      ...parts.flatMap(({ change }) => (change ? [lapse(change, 'apply')] : [])),
      ...edits.map(({ what, undo }) => (undo ? lapse(what, 'apply') : lapse(what))),
      ...(trouble ? [lapse(trouble)] : []),
    ];
  });
  return [...wanted, ...unwanted];
}
