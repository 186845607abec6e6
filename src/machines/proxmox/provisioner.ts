// Creates, changes and deletes VMs. Each operation can be interrupted at any point and repeated.
import { extname } from 'node:path/posix';
import type { DiskImage } from '../../cluster/machines/source.ts';
import type { MachineContext } from '../../definitions/machine-source.ts';
import { isUrl, locate } from '../../system/downloads/source.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { sha256 } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import { keyedQueue } from '../common.ts';
import type { Method, Parameters } from './api.ts';
import { changeOfDisk, settingsIn, revertOf, type Change, type Edit } from './changes.ts';
import { driveToRemove, hardwareFor, settingsFor, type DesiredVm } from './desired-config.ts';
import { desiredVmOf, templateOf, type Inventory } from './inventory.ts';
import { isFree, readVm, storagesOn } from './queries.ts';
import type { Profile } from './settings.ts';
import { callAndWait } from './tasks.ts';
import {
  bootDiskOf,
  CSI_ID,
  formatMarker,
  markerOf,
  pathOf,
  titleOf,
  type Marker,
  type PveNode,
  type Vm,
} from './vm.ts';
import type { VmSpec } from './vm-spec.ts';

const SHUTDOWN_SECONDS = 120;
const IMPOSSIBLE_DIGEST = '0'.repeat(40);

type Image = NonNullable<Profile['image']>;

export interface ProvisionerOptions extends Pick<MachineContext, 'mirror' | 'runnerKeys'> {
  readonly diskImageFor?: (key: string) => Promise<DiskImage | undefined>;
}

export class Provisioner {
  /** The IDs that this run has chosen. Proxmox does not reserve an ID until a VM has it. */
  private readonly claimedIds = new Set<string>();
  private readonly enqueue = keyedQueue();

  constructor(
    private readonly run: Run,
    private readonly options: ProvisionerOptions,
  ) {}

  /** Checks that the replacement of `old` can be created, before `old` is deleted. */
  async prepareReplacement(inventory: Inventory, spec: VmSpec, old: Vm): Promise<void> {
    const desired = desiredVmOf(inventory, spec);
    const pve = pveNodeFor(inventory, desired);
    if (pve.idScope === old.pve.idScope) {
      // Proxmox has no dry run. It checks keys, values and privileges first, and then a wrong digest stops the change.
      const settings = { ...settingsFor(desired, this.options.runnerKeys), digest: IMPOSSIBLE_DIGEST };
      await this.callVm(spec.key, old, 'PUT', '/config', settings).catch((error: unknown) => {
        if (!messageOf(error).includes('checksum mismatch')) throw error;
      });
    }
    if (!desired.profile.template) await this.imageFor(pve, desired);
  }

  async create(inventory: Inventory, spec: VmSpec): Promise<Vm> {
    const { key, node } = spec;
    const [desired, unfinished] = [desiredVmOf(inventory, spec), inventory.found.get(key)];
    const { cluster, host, profile } = desired;
    const pve = unfinished?.pve ?? pveNodeFor(inventory, desired);
    const id = unfinished?.id ?? spec.id ?? (await this.chooseId(inventory, pve, desired));
    const marker: Marker = { cluster, name: key, role: node.role, id, host, finished: false };
    if (!unfinished) await this.makeVm(pve, desired, marker, templateOf(inventory, pve, desired));

    const vm = await readVm(pve, id);
    if (markerOf(vm, cluster)?.name !== key) throw new Error(`VM ${id} has been taken by somebody else`);
    if (profile.template ?? unfinished) await this.configure(desired, vm);
    await this.apply(key, vm, changeOfDisk(profile, vm));
    await this.callVm(key, vm, 'PUT', '/config', { description: formatMarker({ ...marker, finished: true }) });
    return this.start(key, vm);
  }

  private async chooseId(inventory: Inventory, pve: PveNode, { spec, id: preferred }: DesiredVm): Promise<number> {
    const reserved = inventory.options.vmSpecs
      .filter((other) => other !== spec)
      .map((other) => desiredVmOf(inventory, other))
      .filter(({ host }) => inventory.pveNodes.get(host)?.idScope === pve.idScope)
      .map(({ id }) => id);
    const claim = async (id: number): Promise<boolean> => {
      const name = `${pve.idScope}/${id}`;
      if (this.claimedIds.has(name) || reserved.includes(id) || id === CSI_ID) return false;
      this.claimedIds.add(name);
      return isFree(pve, id);
    };
    if (preferred !== undefined && (await claim(preferred))) return preferred;
    let id = Number(await pve.api.get<string>('/cluster/nextid'));
    while (!(await claim(id))) id += 1;
    return id;
  }

  /** Applies the settings to a clone, or to a VM that an earlier run left unfinished. */
  private async configure(desired: DesiredVm, vm: Vm): Promise<void> {
    const { spec, profile } = desired;
    const set = (settings: Parameters): Promise<void> =>
      this.onStorage(vm.pve, profile.storage, () => this.callVm(spec.key, vm, 'POST', '/config', settings));
    // A clone inherits its template's protection, with which it could never be rebuilt or removed.
    if (vm.config.protection === '1') await set({ protection: false });
    const drive = driveToRemove(profile, vm.config);
    if (drive) await set({ delete: drive });
    const { config } = drive ? await readVm(vm.pve, vm.id) : vm;
    await set(settingsFor(desired, this.options.runnerKeys, config));
  }

  /** After an interrupted resize, the VM may be too large to start. It then gets the size in the settings. */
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
    // The change comes before the shutdown, so that the VM keeps running if Proxmox refuses it.
    await this.apply(key, vm, changes);
    await this.shutDown(key, vm);
    try {
      return await this.start(key, vm);
    } catch (error) {
      const outcome = await this.apply(key, vm, [revertOf(changes, vm)])
        .then(() => this.start(key, vm))
        .then(
          () => 'It was started again as it was before.',
          (second: unknown) => `It does not start with its old settings either: ${messageOf(second)}`,
        );
      throw new Error(`${messageOf(error)}\n${outcome}`, { cause: error });
    }
  }

  private async start(key: string, vm: Vm): Promise<Vm> {
    if (!(await readVm(vm.pve, vm.id)).running) await this.callVm(key, vm, 'POST', '/status/start');
    return readVm(vm.pve, vm.id);
  }

  private async shutDown(key: string, vm: Vm): Promise<void> {
    if (!(await readVm(vm.pve, vm.id)).running) return;
    await this.callVm(key, vm, 'POST', '/status/shutdown', { timeout: SHUTDOWN_SECONDS, forceStop: true });
    // For a VM under Proxmox's HA manager, the task ends before the VM has stopped.
    await waitFor(this.run, key, `${titleOf(vm)} to stop`, async () => {
      if ((await readVm(vm.pve, vm.id)).running) throw new Error('it is still running');
    });
  }

  async apply(key: string, vm: Vm, changes: readonly Edit[]): Promise<void> {
    const settings = settingsIn(changes);
    if (Object.keys(settings).length > 0) await this.callVm(key, vm, 'POST', '/config', settings);
    for (const { grow } of changes) {
      if (grow) await this.onBootStorage(vm, () => this.callVm(key, vm, 'PUT', '/resize', grow));
    }
  }

  /** Proxmox frees only the volumes that the VM owns, and those of the CSI driver belong to another ID. */
  async delete(key: string, vm: Vm): Promise<void> {
    await this.shutDown(key, vm);
    await this.onBootStorage(vm, () => this.callVm(key, vm, 'DELETE', '', { purge: true }));
    this.claimedIds.delete(`${vm.pve.idScope}/${vm.id}`);
  }

  /** Clones the template, or creates the VM from an image. */
  private async makeVm(pve: PveNode, desired: DesiredVm, marker: Marker, template: Vm | undefined): Promise<void> {
    const { name, id } = marker;
    const { storage } = desired.profile;
    const named = { name, description: formatMarker(marker) };
    if (template) {
      const target = template.pve.node === pve.node ? undefined : pve.node;
      const clone = { ...named, newid: id, full: true, storage, target };
      return this.onStorage(pve, storage, () => this.callVm(name, template, 'POST', '/clone', clone));
    }
    const { volume, system } = await this.imageFor(pve, desired);
    const hardware = hardwareFor(desired.profile, volume, system);
    const parameters = { vmid: id, ...hardware, ...settingsFor(desired, this.options.runnerKeys), ...named };
    const request = { api: pve.api, method: 'POST', path: `/nodes/${pve.node}/qemu`, parameters } as const;
    return this.onStorage(pve, storage, () => callAndWait(this.run, name, request));
  }

  private async imageFor(pve: PveNode, { spec, profile }: DesiredVm): Promise<{ volume: string; system?: DiskImage }> {
    const system = await this.options.diskImageFor?.(spec.key);
    const image = system ?? profile.image;
    if (!image) throw new Error(`there is no template ${profile.template ?? ''}`);
    const storage = profile['image-storage'];
    return { system, volume: await this.onStorage(pve, storage, () => this.download(spec.key, pve, storage, image)) };
  }

  /** Does nothing if the storage has the image. The file is named after its digest or URL, so images never collide. */
  private async download(
    subject: string,
    { api, node, name }: PveNode,
    storage: string,
    image: Image,
  ): Promise<string> {
    const { url } = image;
    const checksum = image.sha256 ?? image.sha512;
    const extension = ['.raw', '.vmdk'].find((one) => one === extname(new URL(url).pathname)) ?? '.qcow2';
    const filename = `homelab-k8s-${(checksum ?? sha256(url)).slice(0, 16)}${extension}`;
    const [path, volume] = [`/nodes/${node}/storage/${storage}`, `${storage}:import/${filename}`];
    const present = await api.get<{ volid: string }[]>(`${path}/content`, { content: 'import' });
    if (present.some(({ volid }) => volid === volume)) return volume;

    const { mirror = '' } = this.options;
    const source = isUrl(mirror) && !url.startsWith(mirror) ? locate(url, mirror) : url;
    const check = checksum && { checksum, 'checksum-algorithm': image.sha256 ? 'sha256' : 'sha512' };
    this.run.progress.say(name, `downloading ${url}`);
    const parameters = { url: source, content: 'import', filename, ...check };
    await callAndWait(this.run, subject, { api, method: 'POST', path: `${path}/download-url`, parameters });
    return volume;
  }

  private callVm(subject: string, vm: Vm, method: Method, below: string, parameters?: Parameters): Promise<void> {
    return callAndWait(this.run, subject, { api: vm.pve.api, method, path: pathOf(vm) + below, parameters });
  }

  private onBootStorage(vm: Vm, work: () => Promise<void>): Promise<void> {
    return this.onStorage(vm.pve, bootDiskOf(vm.config)?.storage ?? '', work);
  }

  /** Queues the work on each storage, because Proxmox waits only ten seconds for the storage's lock. */
  private async onStorage<T>(pve: PveNode, storage: string, work: () => Promise<T>): Promise<T> {
    const isShared = (await storagesOn(pve)).get(storage)?.shared;
    return this.enqueue([pve.idScope, isShared ? '' : pve.node, storage].join('/'), work);
  }
}

function pveNodeFor({ pveNodes, down }: Inventory, { host }: DesiredVm): PveNode {
  const pve = pveNodes.get(host);
  if (!pve) throw new Error(down.get(host));
  return pve;
}
