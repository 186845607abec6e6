// The inventory after each step of a run. A part is listed before it is created, so that the run after a killed one
// does not take it for somebody else's.
import { isDeepStrictEqual } from 'node:util';
import { idOf } from '../api/objects.ts';
import type { LiveRelease } from '../api/releases.ts';
import type { PlatformSpec } from './add-on.ts';
import type { Entry, Inventory } from './inventory.ts';
import type { PlannedAddOn, PlannedPart, PlatformPlan } from './plan.ts';
import type { Removal } from './removals.ts';
import type { PlatformSurvey } from './survey.ts';

function withoutParts(inventory: Inventory, ids: readonly string[]): Inventory {
  return inventory.map((installed) => ({
    ...installed,
    entries: installed.entries.filter(({ reference }) => !ids.includes(idOf(reference))),
  }));
}

export function afterRemoval(inventory: Inventory, { name, whole, references }: Removal): Inventory {
  return withoutParts(inventory, references.map(idOf)).filter((installed) => !(whole && installed.name === name));
}

/** `working` names the add-ons whose changes succeeded. A part whose removal failed stays listed, for the next run. */
export function afterApplying(
  { switches }: PlatformSpec,
  inventory: Inventory,
  planned: readonly PlannedAddOn[],
  working: readonly string[],
  releases: ReadonlyMap<string, LiveRelease>,
): Inventory {
  const wanted = planned.flatMap(({ parts }) => parts.map(({ id }) => id));
  const unwanted = withoutParts(inventory, wanted);

  const current = planned.map(({ addOn: { name, keys, provisioner }, parts }) => {
    const entryOf = ({ id, entry, running, change }: PlannedPart): Entry =>
      change === undefined || working.includes(name)
        ? { ...entry, revision: releases.get(id)?.revision }
        : { ...entry, digest: undefined, version: running ?? entry.version };
    const stale = unwanted.find((installed) => installed.name === name)?.entries ?? [];
    const entries = [...stale, ...parts.map(entryOf)];
    return { name, keys: keys.filter((key) => switches.get(key)), switch: keys[0], provisioner, entries };
  });
  return [...current, ...unwanted.filter(({ name }) => !current.some((installed) => installed.name === name))];
}

/** Whether a run would change neither an object nor the inventory. */
export function isUnchanged(spec: PlatformSpec, { inventory, releases }: PlatformSurvey, plan: PlatformPlan): boolean {
  const hasChanges = plan.addOns.some(({ step, parts }) => step ?? parts.some(({ edits }) => edits.length > 0));
  const asStored: unknown = JSON.parse(JSON.stringify(afterApplying(spec, inventory, plan.addOns, [], releases)));
  return plan.removals.length === 0 && !hasChanges && isDeepStrictEqual(asStored, inventory);
}
