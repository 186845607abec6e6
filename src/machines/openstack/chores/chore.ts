// A chore is one call that brings a facility nearer to what is wanted. Pure.
import type { InfrastructureVerb } from '../../../cluster/machines/infrastructure.ts';
import type { Call } from '../api.ts';
import { our, ours, type Estate } from '../estate.ts';
import { pathOf, type Collection, type NeutronCollection } from '../inventory.ts';
import { markFor, tagOf } from '../marks.ts';
import type { Described } from '../resources.ts';

export interface Chore {
  readonly verb: InfrastructureVerb;
  /** What is wrong. */
  readonly what: string;
  /** None while it has to wait for another chore. */
  readonly call: Call | undefined;
  /** The quota that it takes one of. */
  readonly takes?: string;
  readonly barsTheWay?: boolean;
}

export interface SharedResource {
  readonly subject: string;
  readonly tier: number;
  /** What its chores change, and so is read again after them. */
  readonly collections: readonly Collection[];
  upkeep(estate: Estate): Chore[];
  removal(estate: Estate): Chore[];
  /** What stands in the way of either, and no chore clears. */
  obstacles?(estate: Estate, isRemoval: boolean): string[];
}

/** One of the cluster's things in Neutron. */
export interface Thing {
  readonly collection: NeutronCollection;
  readonly part: string;
  readonly title: string;
}

const singular = (collection: NeutronCollection): string => collection.slice(0, -1);

export const chore = (wrong: unknown, one: Chore): Chore[] => (wrong ? [one] : []);

/** Makes it and tags it. `fields` are undefined while what it builds on is missing. */
export function presence(estate: Estate, { collection, part, title }: Thing, fields: object | undefined): Chore[] {
  const { cluster } = estate.options;
  const [found, path, tag] = [our(estate, collection, part), pathOf(collection), tagOf(cluster)];
  if (found) {
    const call = { service: 'Neutron', method: 'PUT', path: `${path}/${found.id}/tags/${tag}` } as const;
    // A cloud without Neutron's extension for tags shows none.
    return chore(found.tags?.includes(tag) === false, { verb: 'provide', what: `${title} lacks its tag`, call });
  }
  const name = collection === 'floatingips' ? undefined : `${cluster}-${part}`;
  const body = { [singular(collection)]: { name, description: markFor(cluster, part), ...fields } };
  const call = fields && ({ service: 'Neutron', method: 'POST', path, body } as const);
  return [{ verb: 'provide', what: `${title} is missing`, call, takes: singular(collection), barsTheWay: true }];
}

export function update(collection: NeutronCollection, { id }: Described, fields: object): Call {
  const body = { [singular(collection)]: fields };
  return { service: 'Neutron', method: 'PUT', path: `${pathOf(collection)}/${id}`, body };
}

export function deletion(collection: NeutronCollection, { id }: Described): Call {
  return { service: 'Neutron', method: 'DELETE', path: `${pathOf(collection)}/${id}`, mayBeBusy: true };
}

/** Deletes the cluster's things of a kind, but for one of each part that is kept. */
export function surplus(
  estate: Estate,
  collection: NeutronCollection,
  titleOf: (part: string) => string,
  isKept: (part: string) => boolean = () => false,
): Chore[] {
  return [...ours(estate, collection)].flatMap(([part, found]) =>
    found
      .filter((one) => !isKept(part) || one !== our(estate, collection, part))
      .map((one) => ({ verb: 'release', what: `${titleOf(part)} is not needed`, call: deletion(collection, one) })),
  );
}

export function haveSame(one: readonly unknown[], other: readonly unknown[]): boolean {
  return one.every((item) => other.includes(item)) && other.every((item) => one.includes(item));
}
