// Reads an OpenStack project, and caches what it has read. It changes nothing.
import { getOrCreate } from '../../system/collections.ts';
import { keyedQueue } from '../common.ts';
import { pathOf, type OpenStackApi } from './api.ts';
import { ownedByPart, ownedServers, type Inventory } from './inventory.ts';
import { markerOf } from './markers.ts';
import type { Collection, Collections, Image, Named, NeutronCollection, Server, Volume } from './resources.ts';
import { isBusy } from './servers.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

const READERS: { [Key in Collection]: (api: OpenStackApi) => Promise<Collections[Key]> } = {
  externalNetworks: (api) => api.list('Neutron', '/networks', 'networks', { 'router:external': 'true' }),
  networks: (api) => listOwn(api, 'networks'),
  subnets: (api) => listOwn(api, 'subnets'),
  routers: (api) => listOwn(api, 'routers'),
  security_groups: (api) => listOwn(api, 'security_groups'),
  ports: (api) => listOwn(api, 'ports'),
  floatingips: (api) => listOwn(api, 'floatingips'),
  servers: (api) => api.list('Nova', '/servers/detail', 'servers'),
  flavors: (api) => api.list('Nova', '/flavors/detail', 'flavors'),
  keyPairs: async (api) =>
    (await api.list<{ keypair: Named }>('Nova', '/os-keypairs', 'keypairs')).map((one) => one.keypair.name),
  serverGroups: listServerGroups,
};

export class Project {
  private readonly images = new Map<string, Promise<Image | undefined>>();
  private readonly enqueue = keyedQueue();
  private cached: Inventory | undefined;

  constructor(
    readonly api: OpenStackApi,
    private readonly given: Pick<Inventory, 'options' | 'publicKeys'>,
  ) {}

  get inventory(): Inventory {
    if (!this.cached) throw new Error('the project has not been surveyed');
    return this.cached;
  }

  async survey(): Promise<Inventory> {
    const { project } = await this.api.session();
    const collections = await this.read(Object.keys(READERS) as Collection[]);
    const listed: Inventory = { ...this.given, ...collections, project, bootVolumes: new Map() };
    const found = { ...listed, servers: [...listed.servers, ...(await this.unlistedServers(listed))] };
    const volumes = [...ownedServers(found).values()]
      .flat()
      .map(async (server) => [server.id, await this.bootVolumeOf(server)] as const);
    return (this.cached = { ...found, bootVolumes: new Map(await Promise.all(volumes)) });
  }

  async busyServers(): Promise<Server[]> {
    const servers = await READERS.servers(this.api);
    return servers.filter((server) => isBusy(server) && markerOf(server, this.given.options.cluster));
  }

  /** Refreshes are queued, so that an older result never overwrites a newer one. */
  refresh(collections: readonly Collection[]): Promise<void> {
    return this.enqueue('refresh', async () => {
      const fresh = await this.read(collections);
      this.cached = { ...this.inventory, ...fresh };
    });
  }

  /** Resolves to undefined if the server is gone. */
  async refreshServer(id: string): Promise<Server | undefined> {
    const { server } = (await this.api.find<{ server: Server }>('Nova', `/servers/${id}`)) ?? {};
    const others = this.inventory.servers.filter((other) => other.id !== id);
    this.cached = { ...this.inventory, servers: server ? [...others, server] : others };
    return server;
  }

  /** A name resolves to the image that existing servers were built from, if that is active, and else to the newest. */
  findImage(nameOrId: string): Promise<Image | undefined> {
    return getOrCreate(this.images, nameOrId, () => this.resolveImage(nameOrId));
  }

  private async resolveImage(nameOrId: string): Promise<Image | undefined> {
    const earlier = this.inventory.servers
      .filter((server) => server['OS-SRV-USG:launched_at'])
      .map((server) => markerOf(server, this.given.options.cluster))
      .find((marker) => marker?.image === nameOrId);
    const id = earlier?.imageId ?? nameOrId;
    const pinned = UUID.test(id) ? await this.api.find<Image>('Glance', `/images/${id}`) : undefined;
    if (pinned?.status === 'active') return pinned;

    const named = await this.api.list<Image>('Glance', '/images', 'images', { name: nameOrId, status: 'active' });
    return named.filter(({ name }) => name === nameOrId).sort((a, b) => b.created_at.localeCompare(a.created_at))[0];
  }

  private async read<Key extends Collection>(collections: readonly Key[]): Promise<Pick<Collections, Key>> {
    const entries = await Promise.all(collections.map(async (key) => [key, await READERS[key](this.api)] as const));
    return Object.fromEntries(entries) as unknown as Pick<Collections, Key>;
  }

  /** Nova's list omits a soft-deleted server, which can still be restored and still holds its port. */
  private async unlistedServers(inventory: Inventory): Promise<Server[]> {
    const listed = new Set(inventory.servers.map(({ id }) => id));
    const holders = [...ownedByPart(inventory, 'ports').values()]
      .flat()
      .filter(({ device_id, device_owner }) => device_owner.startsWith('compute:') && !listed.has(device_id))
      .map(({ device_id }) => this.api.find<{ server: Server }>('Nova', `/servers/${device_id}`));
    return (await Promise.all(holders)).flatMap((found) => found?.server ?? []);
  }

  private async bootVolumeOf(server: Server): Promise<Volume | undefined> {
    const attached = server.image === '' ? (server['os-extended-volumes:volumes_attached'] ?? []) : [];
    const volumes = attached
      .filter(({ delete_on_termination }) => delete_on_termination)
      .map(({ id }) => this.api.find<{ volume: Volume }>('Cinder', `/volumes/${id}`));
    return (await Promise.all(volumes)).find((one) => one?.volume.bootable === 'true')?.volume;
  }
}

/** Without the filter, Neutron also lists what other projects share, and to an administrator everything. */
async function listOwn<T>(api: OpenStackApi, collection: NeutronCollection): Promise<T[]> {
  return api.list('Neutron', pathOf(collection), collection, { project_id: (await api.session()).project });
}

/** The pages of server groups have no links, so they are read by offset. */
async function listServerGroups(api: OpenStackApi): Promise<Named[]> {
  const groups: Named[] = [];
  for (;;) {
    const page = await api.list<Named>('Nova', '/os-server-groups', 'server_groups', { offset: String(groups.length) });
    const more = page.filter(({ id }) => groups.every((group) => group.id !== id));
    if (more.length === 0) return groups;
    groups.push(...more);
  }
}
