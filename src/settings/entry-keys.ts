// Collects the keys that the registry's entries add to the schema, with their exact types.
import type { Role } from '../cluster/spec.ts';
import type { Entry, Keys } from '../definitions/entry.ts';
import { addOns, distributions, machineSources } from '../registry.ts';
import type { Path } from '../system/fields.ts';

export const entries: readonly Entry<Keys>[] = [...distributions, ...machineSources, ...addOns];

export const isFreeForm = (path: Path): boolean => entries.some((entry) => entry.isFreeForm?.(path));

type EntryKeys = (typeof addOns | typeof distributions | typeof machineSources)[number]['keys'];

/** Turns A | B into A & B. */
type AllKeys<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

type Shape<Group extends keyof Keys> = Extract<EntryKeys, Record<Group, unknown>>[Group];

export function keysOfEntries<Group extends 'inputs' | 'credentials' | 'file'>(group: Group): AllKeys<Shape<Group>> {
  return Object.assign({}, ...entries.map(({ keys }) => keys[group])) as AllKeys<Shape<Group>>;
}

export type EntryNodeKeys = AllKeys<ReturnType<Shape<'node'>>>;

export function nodeKeysOfEntries(role: Role): EntryNodeKeys {
  return Object.assign({}, ...entries.map(({ keys }) => keys.node?.(role))) as EntryNodeKeys;
}
