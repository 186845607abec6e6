// Making, changing and deleting VMs. Each can be cut off at any point, and done again.
import type { DiskImage } from '../../cluster/machines/source.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { waitFor } from '../../system/wait.ts';
import type { Method, Parameters } from './api.ts';
import { changeOfDisk, undoing, type Change, type Edit } from './changes.ts';
import { designOf, plotOf, type Estate } from './estate.ts';
import { Ids } from './ids.ts';
import { provideImage } from './images.ts';
import { readVm } from './inventory.ts';
import { hardwareFor, settingsFor, type Design } from './render.ts';
import { storagesOn } from './storage.ts';
import { carryOut } from './tasks.ts';
import { bootDiskOf, formatMarker, markerOf, pathOf, titleOf, type Marker, type Place, type Vm } from './vm.ts';
import type { Wish } from './wishes.ts';

const SHUTDOWN_SECONDS = 120;

export interface Supplies {
  readonly mirror: string | undefined;
  /** The public halves of the keys that the runner logs in with. */
  readonly runnerKeys: readonly string[];
  readonly diskImageFor?: (key: string) => Promise<DiskImage | undefined>;
}

export class Workshop {
  private readonly run: Run;
  private readonly supplies: Supplies;
  private readonly ids = new Ids();
  private readonly queues = new Map<string, Promise<unknown>>();

  constructor(run: Run, supplies: Supplies) {
    this.run = run;
    this.supplies = supplies;
  }

  async create(estate: Estate, wish: Wish): Promise<Vm> {
    const { cluster } = estate.options;
    const { key, node } = wish;
    const plot = plotOf(estate, wish);
    const begun = estate.found.get(key);
    const place = begun?.place ?? estate.places.get(plot.host);
    if (!place) throw new Error(estate.down.get(plot.host));
    const design = designOf(estate, wish, plot.host);
    const id = begun?.id ?? (await this.ids.choose(estate, place, wish, plot.id));
    const marker: Marker = { cluster, name: key, role: node.role, id, host: plot.host, finished: false };
    if (!begun) await this.begin(estate, design, { place, id }, marker, plot.mac);

    const vm = await readVm(place, id);
    if (markerOf(vm, cluster)?.name !== key) throw new Error(`VM ${id} has been taken by somebody else`);
    const { storage, template } = design.profile;
    if (template ?? begun) {
      const settings = settingsFor(design, plot.mac, this.supplies.runnerKeys, vm.config);
      await this.inTurn(place, storage, () => this.order(key, vm, 'POST', '/config', settings));
    }
    await this.apply(key, vm, changeOfDisk(design.profile, vm));
    await this.order(key, vm, 'PUT', '/config', { description: formatMarker({ ...marker, finished: true }) });
    return this.start(key, vm);
  }

  /** A run that died may have left it with a size that cannot start, and that the settings have since taken back. */
  async powerOn(key: string, vm: Vm, changes: readonly Change[]): Promise<Vm> {
    try {
      return await this.start(key, vm);
    } catch (error) {
      if (changes.length === 0) throw error;
      await this.apply(key, vm, changes);
      return this.start(key, vm);
    }
  }

  async resize(key: string, vm: Vm, changes: readonly Change[]): Promise<Vm> {
    // Set first, so that what Proxmox refuses leaves the machine running.
    await this.apply(key, vm, changes);
    await this.shutDown(key, vm);
    try {
      return await this.start(key, vm);
    } catch (error) {
      const outcome = await this.apply(key, vm, [undoing(changes, vm)])
        .then(() => this.start(key, vm))
        .then(
          () => 'It was started again as it was before.',
          (second: unknown) => `Nor does it start as it was before: ${messageOf(second)}`,
        );
      throw new Error(`${messageOf(error)}\n${outcome}`, { cause: error });
    }
  }

  private async start(key: string, vm: Vm): Promise<Vm> {
    if (!(await readVm(vm.place, vm.id)).running) await this.order(key, vm, 'POST', '/status/start');
    return readVm(vm.place, vm.id);
  }

  private async shutDown(key: string, vm: Vm): Promise<void> {
    if (!(await readVm(vm.place, vm.id)).running) return;
    await this.order(key, vm, 'POST', '/status/shutdown', { timeout: SHUTDOWN_SECONDS, forceStop: true });
    // For a VM under Proxmox's HA manager, the task only files the request.
    await waitFor(this.run, key, `${titleOf(vm)} to stop`, async () => {
      if ((await readVm(vm.place, vm.id)).running) throw new Error('it is still running');
    });
  }

  async apply(key: string, vm: Vm, changes: readonly Edit[]): Promise<void> {
    const settings = changes.reduce<Parameters>((all, { set }) => ({ ...all, ...set }), {});
    if (Object.keys(settings).length > 0) await this.order(key, vm, 'POST', '/config', settings);
    for (const { grow } of changes) {
      if (grow) await this.onItsStorage(vm, () => this.order(key, vm, 'PUT', '/resize', grow));
    }
  }

  /** Proxmox frees only the volumes that the VM owns, and those of the CSI driver belong to another ID. */
  async delete(key: string, vm: Vm): Promise<void> {
    await this.shutDown(key, vm);
    await this.onItsStorage(vm, () => this.order(key, vm, 'DELETE', '', { purge: true }));
    this.ids.release(vm);
  }

  private async begin(
    estate: Estate,
    design: Design,
    { place, id }: Pick<Vm, 'place' | 'id'>,
    marker: Marker,
    mac?: string,
  ): Promise<void> {
    const { wish, profile } = design;
    const named = { name: wish.key, description: formatMarker(marker) };
    const template = estate.vms.find((vm) => vm.id === profile.template && vm.place.realm === place.realm);
    if (template) {
      const target = template.place.node === place.node ? undefined : place.node;
      const clone = { ...named, newid: id, full: true, storage: profile.storage, target };
      return this.inTurn(place, profile.storage, () => this.order(wish.key, template, 'POST', '/clone', clone));
    }
    const system = await this.supplies.diskImageFor?.(wish.key);
    const image = system ?? profile.image;
    if (!image) throw new Error(`there is no template ${profile.template ?? ''}`);
    const storage = profile['image-storage'];
    const volume = await this.inTurn(place, storage, () =>
      provideImage(this.run, this.supplies.mirror ?? '', place, { subject: wish.key, image, storage }),
    );
    const parameters = {
      vmid: id,
      ...hardwareFor(profile, volume, system),
      ...settingsFor(design, mac, this.supplies.runnerKeys),
      ...named,
    };
    const order = { subject: wish.key, api: place.api, path: `/nodes/${place.node}/qemu`, parameters };
    return this.inTurn(place, profile.storage, () => carryOut(this.run, { ...order, method: 'POST' }));
  }

  private order(subject: string, vm: Vm, method: Method, below: string, parameters?: Parameters): Promise<void> {
    return carryOut(this.run, { subject, api: vm.place.api, method, path: pathOf(vm) + below, parameters });
  }

  private onItsStorage(vm: Vm, work: () => Promise<void>): Promise<void> {
    return this.inTurn(vm.place, bootDiskOf(vm.config)?.storage ?? '', work);
  }

  /** A storage has one lock, for which Proxmox waits only ten seconds. */
  private async inTurn<T>(place: Place, storage: string, work: () => Promise<T>): Promise<T> {
    const isShared = (await storagesOn(place)).get(storage)?.shared;
    const name = [place.realm, isShared ? '' : place.node, storage].join('/');
    const turn = (this.queues.get(name) ?? Promise.resolve()).then(work, work);
    this.queues.set(name, turn);
    return turn;
  }
}
