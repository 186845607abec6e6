import type { OpenStackApi } from './api.ts';
import { ourServers, type Estate } from './estate.ts';
import { markOn } from './marks.ts';
import type { Image } from './resources.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** A name stands for the image that it gave the cluster's other servers, while that exists, and else for the newest. */
export class Images {
  private readonly api: OpenStackApi;
  private readonly resolved = new Map<string, Promise<Image | undefined>>();

  constructor(api: OpenStackApi) {
    this.api = api;
  }

  find(estate: Estate, nameOrId: string): Promise<Image | undefined> {
    const finding = this.resolved.get(nameOrId) ?? this.resolve(estate, nameOrId);
    this.resolved.set(nameOrId, finding);
    return finding;
  }

  private async resolve(estate: Estate, nameOrId: string): Promise<Image | undefined> {
    const earlier = [...ourServers(estate).values()]
      .flat()
      .filter((server) => server['OS-SRV-USG:launched_at'])
      .map((server) => markOn(server, estate.options.cluster))
      .find((mark) => mark?.image === nameOrId);
    const id = earlier?.imageId ?? nameOrId;
    const pinned = UUID.test(id) ? await this.api.find<Image>('Glance', `/images/${id}`) : undefined;
    if (pinned?.status === 'active') return pinned;

    const named = await this.api.list<Image>('Glance', '/images', 'images', { name: nameOrId, status: 'active' });
    return named.filter(({ name }) => name === nameOrId).sort((a, b) => b.created_at.localeCompare(a.created_at))[0];
  }
}
