// Making, changing and deleting VMs. Each can be cut off at any point, and done again.
import type { DiskImage } from '../../cluster/machines/source.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { waitFor } from '../../system/wait.ts';
import type { Method, Parameters } from './api.ts';
import { changeOfDisk, undoing, type Change, type Edit } from './changes.ts';
import { driveToRemove } from './cloud-init-drive.ts';
import { designOf, plotOf, templateOf, type Estate } from './estate.ts';
import { Ids } from './ids.ts';
import { provideImage } from './images.ts';
import { readVm } from './inventory.ts';
import { hardwareFor, settingsFor, type Design } from './render.ts';
import { storagesOn } from './storage.ts';
import { carryOut } from './tasks.ts';
import { bootDiskOf, formatMarker, markerOf, pathOf, titleOf, type Marker, type Place, type Vm } from './vm.ts';
import type { Wish } from './vm-spec.ts';

const SHUTDOWN_SECONDS = 120;
const IMPOSSIBLE_DIGEST = '0'.repeat(40);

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

  /** For a VM that is to be replaced: finds out now what would fail once it is gone. */
  async prepareReplacement(estate: Estate, wish: Wish, old: Vm): Promise<void> {
    const { host, mac } = plotOf(estate, wish);
    const [place, design] = [estate.places.get(host), designOf(estate, wish, host)];
    if (!place) throw new Error(estate.down.get(host));
    if (place.realm === old.place.realm) {
      await this.validate(wish.key, old, settingsFor(design, mac, this.supplies.runnerKeys));
    }
    if (!design.profile.template) await this.imageFor(place, design);
  }

  /** Proxmox has no dry run. But it checks keys, values and privileges before the digest, which then stops the change. */
  private async validate(key: string, vm: Vm, settings: Parameters): Promise<void> {
    await this.order(key, vm, 'PUT', '/config', { ...settings, digest: IMPOSSIBLE_DIGEST }).catch((error: unknown) => {
      if (!messageOf(error).includes('checksum mismatch')) throw error;
    });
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
    if (design.profile.template ?? begun) await this.configure(design, vm, plot.mac);
    await this.apply(key, vm, changeOfDisk(design.profile, vm));
    await this.order(key, vm, 'PUT', '/config', { description: formatMarker({ ...marker, finished: true }) });
    return this.start(key, vm);
  }

  /** For a clone, and for a VM that an earlier run left unfinished. */
  private async configure(design: Design, vm: Vm, mac: string | undefined): Promise<void> {
    const { wish, profile } = design;
    const set = (settings: Parameters): Promise<void> =>
      this.inTurn(vm.place, profile.storage, () => this.order(wish.key, vm, 'POST', '/config', settings));
    // A clone inherits its template's protection, with which it could never be rebuilt or removed.
    if (vm.config.protection === '1') await set({ protection: false });
    const drive = driveToRemove(profile, vm.config);
    if (drive) await set({ delete: drive });
    const { config } = drive ? await readVm(vm.place, vm.id) : vm;
    await set(settingsFor(design, mac, this.supplies.runnerKeys, config));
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
    const template = templateOf(estate, place, design);
    if (template) {
      const target = template.place.node === place.node ? undefined : place.node;
      const clone = { ...named, newid: id, full: true, storage: profile.storage, target };
      return this.inTurn(place, profile.storage, () => this.order(wish.key, template, 'POST', '/clone', clone));
    }
    const { volume, system } = await this.imageFor(place, design);
    const parameters = {
      vmid: id,
      ...hardwareFor(profile, volume, system),
      ...settingsFor(design, mac, this.supplies.runnerKeys),
      ...named,
    };
    const order = { subject: wish.key, api: place.api, path: `/nodes/${place.node}/qemu`, parameters };
    return this.inTurn(place, profile.storage, () => carryOut(this.run, { ...order, method: 'POST' }));
  }

  /** Downloads the image, unless the storage has it. */
  private async imageFor(
    place: Place,
    { wish, profile }: Design,
  ): Promise<{ volume: string; system: DiskImage | undefined }> {
    const system = await this.supplies.diskImageFor?.(wish.key);
    const image = system ?? profile.image;
    if (!image) throw new Error(`there is no template ${profile.template ?? ''}`);
    const storage = profile['image-storage'];
    const volume = await this.inTurn(place, storage, () =>
      provideImage(this.run, this.supplies.mirror ?? '', place, { subject: wish.key, image, storage }),
    );
    return { volume, system };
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
