// Collects the keys that the registry's entries add to the schema, with their exact types.
import type { z } from 'zod';
import type { Role } from '../cluster/spec.ts';
import type { Entry, Keys } from '../definitions/entry.ts';
import { addOns, distributions, KEY_ORDER, machineSources } from '../registry.ts';
import type { Path } from '../system/fields.ts';

export const entries: readonly Entry<Keys>[] = [...distributions, ...machineSources, ...addOns];

export const isFreeForm = (path: Path): boolean => entries.some((entry) => entry.isFreeForm?.(path));

type EntryKeys = (typeof addOns | typeof distributions | typeof machineSources)[number]['keys'];

/** Turns A | B into A & B. */
type Intersection<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

type Shape<Group extends keyof Keys> = Extract<EntryKeys, Record<Group, unknown>>[Group];

export function keysOfEntries<Group extends 'inputs' | 'credentials' | 'file', Own extends z.ZodRawShape>(
  group: Group,
  own: Own,
): Intersection<Shape<Group>> & Own {
  const shapes = [own, ...entries.map(({ keys }) => keys[group])];
  return merged(shapes, KEY_ORDER[group]) as Intersection<Shape<Group>> & Own;
}

export type EntryNodeKeys = Intersection<ReturnType<Shape<'node'>>>;

export function nodeKeysOfEntries(role: Role): EntryNodeKeys {
  const shapes = entries.map(({ keys }) => keys.node?.(role));
  return merged(shapes, KEY_ORDER.node) as EntryNodeKeys;
}

function merged(shapes: readonly (z.ZodRawShape | undefined)[], order: string): z.ZodRawShape {
  const listed = order.split(/\s+/);
  const rank = (key: string): number => (listed.includes(key) ? listed.indexOf(key) : listed.length);
  const all = shapes.flatMap((shape) => Object.entries(shape ?? {}));
  return Object.fromEntries(all.sort(([one], [other]) => rank(one) - rank(other)));
}
