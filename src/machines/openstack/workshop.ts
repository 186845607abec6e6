// Work on one server, each piece to its end.
import type { MachineWork } from '../../cluster/machines/source.ts';
import type { Run } from '../../system/run.ts';
import { PermanentError, pause, waitFor } from '../../system/wait.ts';
import { deletion } from './chores/chore.ts';
import { ours, serverOf, wishOf } from './estate.ts';
import { tagOf } from './marks.ts';
import type { Project } from './project.ts';
import { serverRequest } from './render.ts';
import type { Server, Volume } from './resources.ts';
import { changesOf, faultOf, flavorOf, isBusy, WAKERS } from './servers.ts';
import type { Wish } from './vm-spec.ts';

// With the pause of a wait, this spares a cloud's rate limit.
const POLL_MS = 500;

export class Workshop {
  private readonly run: Run;
  private readonly project: Project;

  constructor(run: Run, project: Project) {
    this.run = run;
    this.project = project;
  }

  async perform({ verb, key }: MachineWork): Promise<void> {
    const [wish, known] = [wishOf(this.project.estate, key), serverOf(this.project.estate, key)];
    if (verb === 'delete') return this.delete(key, known, wish === undefined);
    if (!wish) throw new Error('it is not listed');
    if (verb === 'create') return this.create(wish, known);

    const server = known && (await this.atRest(key, known.id, 'its server to be idle'));
    if (!server) throw new Error('its server was not found');
    if (verb === 'adjust') return this.adjust(wish, server);
    return verb === 'resize' ? this.resize(wish, server) : this.powerOn(key, server);
  }

  /** Resolves once Nova has no task for it, or to nothing if it is gone. */
  atRest(key: string, id: string, awaited: string): Promise<Server | undefined> {
    return waitFor(this.run, key, awaited, async () => {
      const server = await this.project.refreshServer(id);
      if (!server || !isBusy(server)) return server;
      await pause(this.run, POLL_MS);
      throw new Error(`it is in ${server.status}, ${server['OS-EXT-STS:task_state'] ?? 'waiting'}`);
    });
  }

  private async create(wish: Wish, stillborn: Server | undefined): Promise<void> {
    const { project } = this;
    if (stillborn) {
      if ((await project.refreshServer(stillborn.id))?.['OS-SRV-USG:launched_at']) {
        throw new Error(`the server ${stillborn.id} has started meanwhile, and was left alone`);
      }
      await this.delete(wish.key, stillborn, false);
    }
    const image = await project.images.find(project.estate, wish.image);
    if (!image) throw new Error(`there is no image ${wish.image}`);
    const body = serverRequest(project.estate, wish, image.id);
    const { server } = await project.api.call<{ server: Server }>({
      ...{ service: 'Nova', method: 'POST', path: '/servers', body },
      // Its port may still be coming loose from the server before it.
      mayBeBusy: true,
    });
    await this.reach(wish.key, server.id, 'its server to be built', ['ACTIVE']);
    await project.refresh(['ports']);
  }

  private async powerOn(key: string, { id, status }: Server): Promise<void> {
    const action = WAKERS[status];
    if (action === undefined) return;
    await this.act(id, { [action]: null });
    await this.reach(key, id, 'its server to start', ['ACTIVE']);
  }

  private async resize(wish: Wish, { id }: Server): Promise<void> {
    await this.act(id, { resize: { flavorRef: flavorOf(this.project.estate, wish)?.id } });
    // A cloud may confirm by itself. Where there is no room, Nova gives up and leaves the server as it was.
    const resized = await this.reach(wish.key, id, 'its server to be resized', ['VERIFY_RESIZE', 'ACTIVE']);
    if (changesOf(this.project.estate, wish, resized).some(({ effect }) => effect === 'reboot')) {
      throw new Error(`Nova has left it as it was. See why with \`openstack server event list ${id}\`.`);
    }
    if (resized.status === 'VERIFY_RESIZE') await this.confirm(wish.key, id);
  }

  private async confirm(key: string, id: string): Promise<void> {
    await this.act(id, { confirmResize: null });
    await waitFor(this.run, key, 'its resize to be confirmed', async () => {
      if ((await this.project.refreshServer(id))?.status === 'VERIFY_RESIZE') throw new Error('it is not yet');
    });
  }

  private async adjust(wish: Wish, server: Server): Promise<void> {
    const { api, estate } = this.project;
    for (const { mend } of changesOf(estate, wish, server)) {
      if (mend === 'confirm') await this.confirm(wish.key, server.id);
      if (mend === 'grow') await this.grow(wish, `/volumes/${estate.bootVolumes.get(server.id)?.id ?? ''}`);
      if (mend === 'tag') {
        await api.call({
          service: 'Nova',
          method: 'PUT',
          path: `/servers/${server.id}/tags/${tagOf(estate.options.cluster)}`,
        });
      }
    }
  }

  private async grow({ key, volume: size }: Wish, path: string): Promise<void> {
    const { api } = this.project;
    const body = { 'os-extend': { new_size: size } };
    await api.call({ service: 'Cinder', method: 'POST', path: `${path}/action`, body });
    await waitFor(this.run, key, 'its volume to grow', async () => {
      const { volume } = await api.get<{ volume: Volume }>('Cinder', path);
      if (volume.status === 'extending') throw new Error('it is still growing');
      if (volume.size !== size)
        throw new PermanentError(`its volume is ${volume.status}, and still has ${volume.size} GiB`);
    });
  }

  /** `forGood`: its addresses go too. */
  private async delete(key: string, server: Server | undefined, forGood: boolean): Promise<void> {
    const { project } = this;
    if (server) {
      const { id } = server;
      await project.api.call({ service: 'Nova', method: 'DELETE', path: `/servers/${id}` });
      await waitFor(this.run, key, 'its server to be gone', async () => {
        const left = await project.refreshServer(id);
        if (!left || left.status === 'DELETED') return;
        // A cloud may keep it for some days, and its port with it.
        if (left.status === 'SOFT_DELETED' && !isBusy(left)) await this.act(id, { forceDelete: null });
        await pause(this.run, POLL_MS);
        throw new Error(`it is in ${faultOf(left)}`);
      });
    }
    for (const collection of forGood ? (['floatingips', 'ports'] as const) : []) {
      for (const one of ours(project.estate, collection).get(key) ?? []) {
        await project.api.call(deletion(collection, one));
      }
    }
  }

  private async act(id: string, body: object): Promise<void> {
    await this.project.api.call({
      service: 'Nova',
      method: 'POST',
      path: `/servers/${id}/action`,
      body,
      mayBeBusy: true,
    });
  }

  private async reach(key: string, id: string, awaited: string, wanted: readonly string[]): Promise<Server> {
    const server = await this.atRest(key, id, awaited);
    if (server && wanted.includes(server.status)) return server;
    throw new Error(server ? `the server ${id} is in ${faultOf(server)}` : `the server ${id} has vanished`);
  }
}
