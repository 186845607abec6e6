// The inventory at each point of a run. A part is claimed before it is made, so a killed run leaves no stranger.
import { isDeepStrictEqual } from 'node:util';
import { idOf } from '../api/objects.ts';
import type { LiveRelease } from '../api/releases.ts';
import type { PlatformSpec } from './add-on.ts';
import type { Entry, Inventory } from './inventory.ts';
import type { PlannedAddOn, PlannedPart, PlatformPlan } from './plan.ts';
import type { Removal } from './removals.ts';
import type { PlatformSurvey } from './survey.ts';

export function afterRemoval(inventory: Inventory, { name, whole, references }: Removal): Inventory {
  const gone = references.map(idOf);
  return inventory
    .filter((installed) => !(whole && installed.name === name))
    .map((installed) => ({
      ...installed,
      entries: installed.entries.filter(({ reference }) => !gone.includes(idOf(reference))),
    }));
}

/** `working` are the add-ons whose changes are in place. What failed to be removed stays listed, to be tried again. */
export function afterApplying(
  { switches }: PlatformSpec,
  inventory: Inventory,
  planned: readonly PlannedAddOn[],
  working: readonly string[],
  releases: ReadonlyMap<string, LiveRelease>,
): Inventory {
  const wanted = new Set(planned.flatMap(({ parts }) => parts.map(({ id }) => id)));
  const leftOver = inventory.map((installed) => ({
    ...installed,
    entries: installed.entries.filter(({ reference }) => !wanted.has(idOf(reference))),
  }));

  const current = planned.map(({ addOn: { name, keys, provisioner }, parts }) => {
    const entryOf = ({ id, entry, running, change }: PlannedPart): Entry =>
      change === undefined || working.includes(name)
        ? { ...entry, revision: releases.get(id)?.revision }
        : { ...entry, digest: undefined, version: running ?? entry.version };
    const stale = leftOver.find((installed) => installed.name === name)?.entries ?? [];
    return {
      name,
      keys: keys.filter((key) => switches.get(key)),
      switch: keys[0],
      provisioner,
      entries: [...stale, ...parts.map(entryOf)],
    };
  });
  return [...current, ...leftOver.filter(({ name }) => !current.some((installed) => installed.name === name))];
}

/** Every object is as this tool left it, and the inventory already says all that a run would write there. */
export function isSettled(spec: PlatformSpec, { inventory, releases }: PlatformSurvey, plan: PlatformPlan): boolean {
  const isUntouched = ({ step, parts }: PlannedAddOn): boolean =>
    !step && parts.every(({ edits }) => edits.length === 0);
  const asStored: unknown = JSON.parse(JSON.stringify(afterApplying(spec, inventory, plan.addOns, [], releases)));
  return plan.removals.length === 0 && plan.addOns.every(isUntouched) && isDeepStrictEqual(asStored, inventory);
}
