// The project as it was last seen, kept up to date by whoever changes it.
import type { OpenStackApi } from './api.ts';
import { ours, ourServers, type Estate } from './estate.ts';
import { Images } from './images.ts';
import { bootVolumeOf, read, takeInventory, type Collection } from './inventory.ts';
import { markOn } from './marks.ts';
import type { Server } from './resources.ts';
import { isBusy } from './servers.ts';

export class Project {
  readonly api: OpenStackApi;
  readonly images: Images;
  private readonly given: Pick<Estate, 'options' | 'publicKeys'>;
  private seen: Estate | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(api: OpenStackApi, given: Pick<Estate, 'options' | 'publicKeys'>) {
    this.api = api;
    this.images = new Images(api);
    this.given = given;
  }

  get estate(): Estate {
    if (!this.seen) throw new Error('the project has not been surveyed');
    return this.seen;
  }

  async survey(): Promise<Estate> {
    const { project } = await this.api.session();
    const listed: Estate = { ...this.given, ...(await takeInventory(this.api)), project, bootVolumes: new Map() };
    const found = { ...listed, servers: [...listed.servers, ...(await this.unlistedServers(listed))] };
    const volumes = [...ourServers(found).values()]
      .flat()
      .map(async (server) => [server.id, await bootVolumeOf(this.api, server)] as const);
    return (this.seen = { ...found, bootVolumes: new Map(await Promise.all(volumes)) });
  }

  async busyServers(): Promise<Server[]> {
    const { servers } = await read(this.api, ['servers']);
    return servers.filter((server) => isBusy(server) && markOn(server, this.given.options.cluster));
  }

  /** One after another, so that an older reading never overwrites a newer one. */
  refresh(collections: readonly Collection[]): Promise<Estate> {
    const reading = this.queue.then(async () => {
      const fresh = await read(this.api, collections);
      return (this.seen = { ...this.estate, ...fresh });
    });
    this.queue = reading.catch(() => undefined);
    return reading;
  }

  /** Resolves to nothing once it is gone. */
  async refreshServer(id: string): Promise<Server | undefined> {
    const { server } = (await this.api.find<{ server: Server }>('Nova', `/servers/${id}`)) ?? {};
    const others = this.estate.servers.filter((other) => other.id !== id);
    this.seen = { ...this.estate, servers: server ? [...others, server] : others };
    return server;
  }

  /** Nova's list leaves out one that is deleted but can still be restored, which holds on to its port. */
  private async unlistedServers(estate: Estate): Promise<Server[]> {
    const listed = new Set(estate.servers.map(({ id }) => id));
    const holders = [...ours(estate, 'ports').values()]
      .flat()
      .filter(({ device_id, device_owner }) => device_owner.startsWith('compute:') && !listed.has(device_id))
      .map(({ device_id }) => this.api.find<{ server: Server }>('Nova', `/servers/${device_id}`));
    return (await Promise.all(holders)).flatMap((found) => found?.server ?? []);
  }
}
