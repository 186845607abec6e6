// Reads what a project has. It changes nothing.
import type { OpenStackApi } from './api.ts';
import type * as resources from './resources.ts';

export interface Inventory {
  readonly externalNetworks: readonly resources.Named[];
  readonly networks: readonly resources.Network[];
  readonly subnets: readonly resources.Subnet[];
  readonly routers: readonly resources.Router[];
  readonly security_groups: readonly resources.SecurityGroup[];
  readonly ports: readonly resources.Port[];
  readonly floatingips: readonly resources.FloatingIp[];
  readonly servers: readonly resources.Server[];
  readonly flavors: readonly resources.Flavor[];
  readonly keyPairs: readonly string[];
  readonly serverGroups: readonly resources.Named[];
}

export type Collection = keyof Inventory;
export type NeutronCollection = 'networks' | 'subnets' | 'routers' | 'security_groups' | 'ports' | 'floatingips';

export const pathOf = (collection: NeutronCollection): string => `/${collection.replace('_', '-')}`;

/** Neutron would also list what other projects share, and to an administrator everything. */
function ownOf<T>(collection: NeutronCollection): (api: OpenStackApi) => Promise<T[]> {
  return async (api) =>
    api.list('Neutron', pathOf(collection), collection, { project_id: (await api.session()).project });
}

const READERS: { [Key in Collection]: (api: OpenStackApi) => Promise<Inventory[Key]> } = {
  externalNetworks: (api) => api.list('Neutron', '/networks', 'networks', { 'router:external': 'true' }),
  networks: ownOf('networks'),
  subnets: ownOf('subnets'),
  routers: ownOf('routers'),
  security_groups: ownOf('security_groups'),
  ports: ownOf('ports'),
  floatingips: ownOf('floatingips'),
  servers: (api) => api.list('Nova', '/servers/detail', 'servers'),
  flavors: (api) => api.list('Nova', '/flavors/detail', 'flavors'),
  keyPairs: async (api) =>
    (await api.list<{ keypair: resources.Named }>('Nova', '/os-keypairs', 'keypairs')).map((one) => one.keypair.name),
  serverGroups: listServerGroups,
};

/** Their pages have no links. */
async function listServerGroups(api: OpenStackApi): Promise<resources.Named[]> {
  const groups: resources.Named[] = [];
  for (;;) {
    const offset = String(groups.length);
    const page = await api.list<resources.Named>('Nova', '/os-server-groups', 'server_groups', { offset });
    const more = page.filter(({ id }) => groups.every((group) => group.id !== id));
    if (more.length === 0) return groups;
    groups.push(...more);
  }
}

export async function read<Key extends Collection>(
  api: OpenStackApi,
  collections: readonly Key[],
): Promise<Pick<Inventory, Key>> {
  const entries = await Promise.all(collections.map(async (key) => [key, await READERS[key](api)] as const));
  return Object.fromEntries(entries) as unknown as Pick<Inventory, Key>;
}

export function takeInventory(api: OpenStackApi): Promise<Inventory> {
  return read(api, Object.keys(READERS) as Collection[]);
}

/** Of the volumes that go with a server, the one that it boots from. */
export async function bootVolumeOf(api: OpenStackApi, server: resources.Server): Promise<resources.Volume | undefined> {
  const attached = server.image === '' ? (server['os-extended-volumes:volumes_attached'] ?? []) : [];
  const found = await Promise.all(
    attached
      .filter(({ delete_on_termination }) => delete_on_termination)
      .map(({ id }) => api.find<{ volume: resources.Volume }>('Cinder', `/volumes/${id}`)),
  );
  return found.find((one) => one?.volume.bootable === 'true')?.volume;
}
