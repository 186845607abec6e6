import { removalStep, type PlatformPlan } from '../platform/plan.ts';
import { driftIn, type Drift } from './drift.ts';

/** `problems` says what is wrong with each unhealthy add-on, keyed by its name. */
export function addOnDrift({ addOns, removals }: PlatformPlan, problems: ReadonlyMap<string, string>): Drift[] {
  const unwanted = removals
    .map(removalStep)
    .map(({ subject, reason }) => driftIn('add-ons', subject)(`is still installed, although ${reason}`, 'remove'));
  const wanted = addOns.flatMap(({ addOn: { name }, parts, step }) => {
    const drift = driftIn('add-ons', name);
    if (step?.verb === 'install') return [drift('is not installed', 'apply')];
    const edits = parts.flatMap(({ edits }) => edits).filter(({ uncertain }) => !uncertain);
    const problem = problems.get(name);
    return [
      ...parts.flatMap(({ change }) => (change ? [drift(change, 'apply')] : [])),
      ...edits.map(({ what, revert }) => (revert ? drift(what, 'apply') : drift(what))),
      ...(problem ? [drift(problem)] : []),
    ];
  });
  return [...wanted, ...unwanted];
}
