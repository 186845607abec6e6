// Which of a project's things are this cluster's. Pure.
import { groupBy } from '../../system/collections.ts';
import { refuse } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Inventory, NeutronCollection } from './inventory.ts';
import { markOn, partOf } from './marks.ts';
import type { FloatingIp, Named, Port, Server, Volume } from './resources.ts';
import { allWishes, type OpenStackOptions, type Wish } from './vm-spec.ts';

/** The part of what a cluster has only one of. */
export const SOLE = 'main';

export interface Estate extends Inventory {
  readonly options: OpenStackOptions;
  readonly project: string;
  /** The runner's, and then the others. */
  readonly publicKeys: readonly string[];
  /** By their servers' IDs. */
  readonly bootVolumes: ReadonlyMap<string, Volume | undefined>;
}

type Member<Key extends NeutronCollection> = Inventory[Key][number];

// A run asks for each node's things, so grouping them anew each time would cost the square of their number.
const groupings = new WeakMap<object, Map<string, unknown[]>>();

function grouped<T>(items: readonly T[], keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const known = groupings.get(items) ?? groupBy(items, keyOf);
  groupings.set(items, known);
  return known as Map<string, T[]>;
}

/** By their parts. */
export function ours<Key extends NeutronCollection>(estate: Estate, collection: Key): Map<string, Member<Key>[]> {
  return grouped<Member<Key>>(estate[collection], (one) => partOf(one, estate.options.cluster));
}

/** A run that lost a reply may have left two, of which the one in use counts. */
export function our<Key extends NeutronCollection>(
  estate: Estate,
  collection: Key,
  part = SOLE,
): Member<Key> | undefined {
  const found = ours(estate, collection).get(part) ?? [];
  const isInUse = (one: object): boolean => Boolean((one as Partial<Port>).device_id ?? (one as FloatingIp).port_id);
  return found.find(isInUse) ?? found.toSorted((a, b) => a.id.localeCompare(b.id))[0];
}

export function ourServers({ servers, options }: Estate): Map<string, Server[]> {
  return grouped(servers, (server) => markOn(server, options.cluster)?.key);
}

export function serverOf(estate: Estate, key: string): Server | undefined {
  const [server, ...others] = ourServers(estate).get(key) ?? [];
  if (!server || others.length === 0) return server;
  const ids = andList([server, ...others].map(({ id }) => id));
  return refuse(key, `the servers ${ids} are each marked as it. Delete the one that is not, or clear its properties.`);
}

/** The port of that part has a server: one that is leaving and takes it along, or one that is no longer the cluster's. */
export function isOccupied(estate: Estate, part: string): boolean {
  return ourServers(estate).has(part) || Boolean(our(estate, 'ports', part)?.device_id);
}

export function wishOf({ options }: Estate, key: string): Wish | undefined {
  return allWishes(options).find((wish) => wish.key === key);
}

export const addressOf = (port: Port | undefined): string | undefined => port?.fixed_ips[0]?.ip_address;

/** One that the user has put there does as well as the cluster's own. */
export function floatingIpOn({ floatingips }: Estate, port: Port | undefined): FloatingIp | undefined {
  return port && floatingips.find(({ port_id }) => port_id === port.id);
}

/** An ID counts before a name. */
export function byNameOrId<T extends Named>(candidates: readonly T[], wanted: string): T[] {
  const exact = candidates.filter(({ id }) => id === wanted);
  return exact.length > 0 ? exact : candidates.filter(({ name }) => name === wanted);
}
