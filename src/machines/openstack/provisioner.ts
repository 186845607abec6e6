// Creates, changes and deletes servers, and waits until each operation has finished.
import { stringify } from 'yaml';
import type { MachineWork } from '../../cluster/machines/source.ts';
import type { Run } from '../../system/run.ts';
import { PermanentError, pause, waitFor } from '../../system/wait.ts';
import { nova } from './api.ts';
import { deletion } from './changes/change.ts';
import { ownedServerGroups, wantedKeyPairs } from './changes/compute.ts';
import { owned, ownedByPart, serverOf, specOf, type Inventory } from './inventory.ts';
import { metadataFor, tagOf } from './markers.ts';
import type { Project } from './project.ts';
import type { Server, Volume } from './resources.ts';
import { changesOf, faultOf, flavorOf, isBusy, START_ACTIONS } from './servers.ts';
import { ADMIN_HOST, type VmSpec } from './vm-spec.ts';

// An extra pause between polls, to stay within a cloud's rate limit.
const POLL_MS = 500;

export class Provisioner {
  constructor(
    private readonly run: Run,
    private readonly project: Project,
  ) {}

  async perform({ verb, key }: MachineWork): Promise<void> {
    const [spec, known] = [specOf(this.project.inventory, key), serverOf(this.project.inventory, key)];
    if (verb === 'delete') return this.delete(key, known, spec === undefined);
    if (!spec) throw new Error('it is not listed');
    if (verb === 'create') return this.create(spec, known);

    const server = known && (await this.awaitIdle(key, known.id, 'its server to be idle'));
    if (!server) throw new Error('its server was not found');
    if (verb === 'adjust') return this.adjust(spec, server);
    return verb === 'resize' ? this.resize(spec, server) : this.powerOn(key, server);
  }

  /** Resolves to the server once Nova has no task for it, or to undefined if it is gone. */
  awaitIdle(key: string, id: string, awaited: string): Promise<Server | undefined> {
    return waitFor(this.run, key, awaited, async () => {
      const server = await this.project.refreshServer(id);
      if (!server || !isBusy(server)) return server;
      await pause(this.run, POLL_MS);
      throw new Error(`it is in ${server.status}, ${server['OS-EXT-STS:task_state'] ?? 'waiting'}`);
    });
  }

  private async create(spec: VmSpec, failed: Server | undefined): Promise<void> {
    const { project } = this;
    if (failed) {
      if ((await project.refreshServer(failed.id))?.['OS-SRV-USG:launched_at']) {
        throw new Error(`the server ${failed.id} has started meanwhile, and was left alone`);
      }
      await this.delete(spec.key, failed, false);
    }
    const image = await project.findImage(spec.image);
    if (!image) throw new Error(`there is no image ${spec.image}`);
    const call = nova('POST', '/servers', serverRequest(project.inventory, spec, image.id));
    // The port may still be detaching from the previous server.
    const { server } = await project.api.call<{ server: Server }>({ ...call, mayBeBusy: true });
    await this.awaitStatus(spec.key, server.id, 'its server to be built', ['ACTIVE']);
    await project.refresh(['ports']);
  }

  private async powerOn(key: string, { id, status }: Server): Promise<void> {
    const action = START_ACTIONS[status];
    if (action === undefined) return;
    await this.serverAction(id, { [action]: null });
    await this.awaitStatus(key, id, 'its server to start', ['ACTIVE']);
  }

  private async resize(spec: VmSpec, { id }: Server): Promise<void> {
    await this.serverAction(id, { resize: { flavorRef: flavorOf(this.project.inventory, spec)?.id } });
    // A cloud may confirm by itself. Where there is no room, Nova gives up and leaves the server as it was.
    const resized = await this.awaitStatus(spec.key, id, 'its server to be resized', ['VERIFY_RESIZE', 'ACTIVE']);
    if (changesOf(this.project.inventory, spec, resized).some(({ effect }) => effect === 'reboot')) {
      throw new Error(`Nova has left it as it was. See why with \`openstack server event list ${id}\`.`);
    }
    if (resized.status === 'VERIFY_RESIZE') await this.confirm(spec.key, id);
  }

  private async confirm(key: string, id: string): Promise<void> {
    await this.serverAction(id, { confirmResize: null });
    await waitFor(this.run, key, 'its resize to be confirmed', async () => {
      if ((await this.project.refreshServer(id))?.status === 'VERIFY_RESIZE') throw new Error('it is unconfirmed');
    });
  }

  private async adjust(spec: VmSpec, server: Server): Promise<void> {
    const { api, inventory } = this.project;
    for (const { repair } of changesOf(inventory, spec, server)) {
      if (repair === 'confirm') await this.confirm(spec.key, server.id);
      if (repair === 'grow') await this.grow(spec, `/volumes/${inventory.bootVolumes.get(server.id)?.id ?? ''}`);
      if (repair === 'tag') {
        await api.call(nova('PUT', `/servers/${server.id}/tags/${tagOf(inventory.options.cluster)}`));
      }
    }
  }

  private async grow({ key, volume: size }: VmSpec, path: string): Promise<void> {
    const { api } = this.project;
    const body = { 'os-extend': { new_size: size } };
    await api.call({ service: 'Cinder', method: 'POST', path: `${path}/action`, body });
    await waitFor(this.run, key, 'its volume to grow', async () => {
      const { volume } = await api.get<{ volume: Volume }>('Cinder', path);
      if (volume.status === 'extending') throw new Error('it is still growing');
      if (volume.size === size) return;
      throw new PermanentError(`its volume is ${volume.status}, and still has ${volume.size} GiB`);
    });
  }

  /** With `withAddresses`, the server's port and floating IP are deleted too. */
  private async delete(key: string, server: Server | undefined, withAddresses: boolean): Promise<void> {
    const { project } = this;
    if (server) {
      const { id } = server;
      await project.api.call(nova('DELETE', `/servers/${id}`));
      await waitFor(this.run, key, 'its server to be gone', async () => {
        const left = await project.refreshServer(id);
        if (!left || left.status === 'DELETED') return;
        // A cloud may keep a deleted server, and its port, for some days.
        if (left.status === 'SOFT_DELETED' && !isBusy(left)) await this.serverAction(id, { forceDelete: null });
        await pause(this.run, POLL_MS);
        throw new Error(`it is in ${faultOf(left)}`);
      });
    }
    for (const collection of withAddresses ? (['floatingips', 'ports'] as const) : []) {
      for (const one of ownedByPart(project.inventory, collection).get(key) ?? []) {
        await project.api.call(deletion(collection, one));
      }
    }
  }

  private async serverAction(id: string, body: object): Promise<void> {
    await this.project.api.call({ ...nova('POST', `/servers/${id}/action`, body), mayBeBusy: true });
  }

  private async awaitStatus(key: string, id: string, awaited: string, wanted: readonly string[]): Promise<Server> {
    const server = await this.awaitIdle(key, id, awaited);
    if (server && wanted.includes(server.status)) return server;
    throw new Error(server ? `the server ${id} is in ${faultOf(server)}` : `the server ${id} has vanished`);
  }
}

export function serverRequest(inventory: Inventory, spec: VmSpec, imageId: string): object {
  const { cluster, systemPort } = inventory.options;
  const { key, role, volume } = spec;
  const [[keyName], [group]] = [wantedKeyPairs(inventory).keys(), ownedServerGroups(inventory)];
  const bootVolume = {
    boot_index: 0,
    source_type: 'image',
    uuid: imageId,
    destination_type: 'volume',
    volume_size: volume,
    delete_on_termination: true,
  };
  return {
    server: {
      name: role === ADMIN_HOST ? `${cluster}-admin` : key,
      flavorRef: flavorOf(inventory, spec)?.id,
      ...(volume === undefined ? { imageRef: imageId } : { block_device_mapping_v2: [bootVolume] }),
      networks: [{ port: owned(inventory, 'ports', key)?.id }],
      metadata: metadataFor(cluster, spec, imageId),
      tags: [tagOf(cluster)],
      // Without user data, Talos waits in maintenance mode, so its secrets never reach the metadata service.
      ...(systemPort === undefined && { key_name: keyName, user_data: userData(spec, inventory.publicKeys) }),
    },
    ...(role === 'control-plane' && group && { 'os:scheduler_hints': { group: group.id } }),
  };
}

/** Images differ in their default user, so cloud-init creates the user in the settings. */
function userData({ user }: VmSpec, keys: readonly string[]): string {
  const account = { name: user, shell: '/bin/bash', sudo: 'ALL=(ALL) NOPASSWD:ALL', ssh_authorized_keys: keys };
  const config = user === 'root' ? { disable_root: false, ssh_authorized_keys: keys } : { users: [account] };
  // cloud-init reads YAML 1.1, in which a user named "no" would be false.
  return Buffer.from(`#cloud-config\n${stringify(config, { version: '1.1', lineWidth: 0 })}`).toString('base64');
}
