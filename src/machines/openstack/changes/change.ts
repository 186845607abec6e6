// A change is one API call that brings a shared resource closer to the settings. Pure.
import type { InfrastructureVerb } from '../../../cluster/machines/infrastructure.ts';
import { neutron, pathOf, type Call } from '../api.ts';
import { owned, ownedByPart, type Inventory } from '../inventory.ts';
import { markerFor, tagOf } from '../markers.ts';
import type { Collection, Described, NeutronCollection } from '../resources.ts';

export interface Change {
  readonly verb: InfrastructureVerb;
  readonly reason: string;
  /** Undefined while the change has to wait for another change. */
  readonly call: Call | undefined;
  /** The quota of which the change uses one unit. */
  readonly quota?: string;
  /** The nodes may be unreachable until the change is made. */
  readonly blocksAccess?: boolean;
}

export interface SharedResource {
  readonly subject: string;
  readonly layer: number;
  /** The collections that its changes affect. They are read again after each round of changes. */
  readonly collections: readonly Collection[];
  reconcile(inventory: Inventory): Change[];
  removal(inventory: Inventory): Change[];
  /** The problems that no change can solve. */
  problems?(inventory: Inventory, isRemoval: boolean): string[];
}

/** One of the cluster's resources in Neutron. */
interface OwnedResource {
  readonly collection: NeutronCollection;
  readonly part: string;
  readonly title: string;
}

export const BLOCKS_ACCESS = { blocksAccess: true };

export function provide(reason: string, call: Call | undefined, more: Partial<Change> = {}): Change {
  return { verb: 'provide', reason, call, ...more };
}

export const release = (reason: string, call: Call | undefined): Change => ({ verb: 'release', reason, call });
export const when = (condition: unknown, change: Change): Change[] => (condition ? [change] : []);
export const singular = (collection: NeutronCollection): string => collection.slice(0, -1);

/** Creates the resource, and then tags it. `fields` is undefined while something that it depends on is missing. */
export function ensure(
  inventory: Inventory,
  { collection, part, title }: OwnedResource,
  fields: object | undefined,
): Change[] {
  const { cluster } = inventory.options;
  const [found, path, tag] = [owned(inventory, collection, part), pathOf(collection), tagOf(cluster)];
  if (found) {
    // A cloud without Neutron's tag extension returns no `tags` at all.
    const lacksTag = found.tags?.includes(tag) === false;
    return when(lacksTag, provide(`${title} lacks its tag`, neutron('PUT', `${path}/${found.id}/tags/${tag}`)));
  }
  const name = collection === 'floatingips' ? undefined : `${cluster}-${part}`;
  const body = { [singular(collection)]: { name, description: markerFor(cluster, part), ...fields } };
  const call = fields && neutron('POST', path, body);
  return [provide(`${title} is missing`, call, { ...BLOCKS_ACCESS, quota: singular(collection) })];
}

export function update(collection: NeutronCollection, { id }: Described, fields: object): Call {
  return neutron('PUT', `${pathOf(collection)}/${id}`, { [singular(collection)]: fields });
}

export function deletion(collection: NeutronCollection, { id }: Described): Call {
  return { ...neutron('DELETE', `${pathOf(collection)}/${id}`), mayBeBusy: true };
}

/** Deletes the cluster's resources in a collection, except one for each part that is kept. */
export function prune(
  inventory: Inventory,
  collection: NeutronCollection,
  titleOf: (part: string) => string,
  isKept: (part: string) => boolean = () => false,
): Change[] {
  return [...ownedByPart(inventory, collection)].flatMap(([part, found]) =>
    found
      .filter((one) => !isKept(part) || one !== owned(inventory, collection, part))
      .map((one) => release(`${titleOf(part)} is not needed`, deletion(collection, one))),
  );
}

export function haveSame(one: readonly unknown[], other: readonly unknown[]): boolean {
  return one.every((item) => other.includes(item)) && other.every((item) => one.includes(item));
}
