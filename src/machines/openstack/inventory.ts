// Finds the resources that this cluster owns among those of a project. Pure.
import { groupBy } from '../../system/collections.ts';
import { refuse } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { markerOf, partOf } from './markers.ts';
import type { Collections, FloatingIp, Named, NeutronCollection, Port, Server, Volume } from './resources.ts';
import { allSpecs, type OpenStackOptions, type VmSpec } from './vm-spec.ts';

/** The part name of a resource of which a cluster has only one. */
export const MAIN = 'main';

export interface Inventory extends Collections {
  readonly options: OpenStackOptions;
  readonly project: string;
  /** The runner's keys come first. */
  readonly publicKeys: readonly string[];
  /** By their servers' IDs. */
  readonly bootVolumes: ReadonlyMap<string, Volume | undefined>;
}

type Member<Key extends NeutronCollection> = Collections[Key][number];

// A run looks up the resources of every node, so grouping them again for each lookup would take quadratic time.
const groupings = new WeakMap<object, Map<string, unknown[]>>();

function grouped<T>(items: readonly T[], keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const known = groupings.get(items) ?? groupBy(items, keyOf);
  groupings.set(items, known);
  return known as Map<string, T[]>;
}

/** The cluster's resources in a collection, by their part names. */
export function ownedByPart<Key extends NeutronCollection>(
  inventory: Inventory,
  collection: Key,
): Map<string, Member<Key>[]> {
  return grouped<Member<Key>>(inventory[collection], (one) => partOf(one, inventory.options.cluster));
}

/** A run that lost a reply may have left a duplicate. The resource that is in use wins. */
export function owned<Key extends NeutronCollection>(
  inventory: Inventory,
  collection: Key,
  part = MAIN,
): Member<Key> | undefined {
  const found = ownedByPart(inventory, collection).get(part) ?? [];
  const isInUse = (one: object): boolean => Boolean((one as Partial<Port>).device_id ?? (one as FloatingIp).port_id);
  return found.find(isInUse) ?? found.toSorted((a, b) => a.id.localeCompare(b.id))[0];
}

export function ownedServers({ servers, options }: Inventory): Map<string, Server[]> {
  return grouped(servers, (server) => markerOf(server, options.cluster)?.key);
}

export function serverOf(inventory: Inventory, key: string): Server | undefined {
  const [server, ...others] = ownedServers(inventory).get(key) ?? [];
  if (!server || others.length === 0) return server;
  const ids = andList([server, ...others].map(({ id }) => id));
  return refuse(key, `the servers ${ids} are each marked as it. Delete the one that is not, or clear its properties.`);
}

/** Whether a server uses the part's port: one that is about to be removed with it, or one that is not the cluster's. */
export function isOccupied(inventory: Inventory, part: string): boolean {
  return ownedServers(inventory).has(part) || Boolean(owned(inventory, 'ports', part)?.device_id);
}

export function specOf({ options }: Inventory, key: string): VmSpec | undefined {
  return allSpecs(options).find((spec) => spec.key === key);
}

export const addressOf = (port: Port | undefined): string | undefined => port?.fixed_ips[0]?.ip_address;

/** This includes a floating IP that the user has attached. */
export function floatingIpOn({ floatingips }: Inventory, port: Port | undefined): FloatingIp | undefined {
  return port && floatingips.find(({ port_id }) => port_id === port.id);
}

/** An ID takes precedence over a name. */
export function byNameOrId<T extends Named>(candidates: readonly T[], wanted: string): T[] {
  const exact = candidates.filter(({ id }) => id === wanted);
  return exact.length > 0 ? exact : candidates.filter(({ name }) => name === wanted);
}
