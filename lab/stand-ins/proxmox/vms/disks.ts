// Turns the drives that a caller asks for into volumes.
import { findVolume, storageOf, storageOn } from '../cluster.ts';
import { fail } from '../errors.ts';
import { inspectImage } from '../images.ts';
import type { Context } from '../routes/route.ts';
import { drivesOf, isCloudInit, printDrive, type Drive } from '../schema/devices.ts';
import { GiB, printSize } from '../schema/formats.ts';
import { without, type Values } from '../schema/parameters.ts';
import type { NewDisk, Storage, Volume } from '../storage.ts';

const smallDisk = 4 * 1024 ** 2;

export function ownerOf(volid: string): number | undefined {
  const [, owner] = /:(?:\d+\/)?(?:vm|base)-(\d+)-/.exec(volid) ?? [];
  return owner ? Number(owner) : undefined;
}

export const contentOf = (volid: string): string => /:(iso|import|vztmpl)\//.exec(volid)?.[1] ?? 'images';

/** `local-lvm:8` asks for 8 GiB. */
export function newDiskSize({ file }: Drive): number | undefined {
  const [, size] = /^[^:]+:(\d+(?:\.\d+)?)$/.exec(file) ?? [];
  return size ? Math.floor(Number(size) * GiB) : undefined;
}

function copyOf({ file, size, written, system }: Volume): Omit<NewDisk, 'vmid'> {
  if (!file) return { size, written, system };
  const image = inspectImage(file);
  return { size: image.virtualSize, written: image.virtualSize, system: image.system };
}

/** Makes one VM's disks, and can free them again after a failure. */
export class DiskMaker {
  private readonly context: Context;
  private readonly vmid: number;
  private readonly made: Volume[] = [];

  constructor(context: Context, vmid: number) {
    this.context = context;
    this.vmid = vmid;
  }

  /** The drives among the settings, as the configuration will hold them. */
  async provide(settings: Values, log: string[] = [], present: Values = {}): Promise<Values> {
    const provided: Values = {};
    for (const [key, drive] of drivesOf(settings)) {
      const rival = drivesOf({ ...present, ...provided }).find(([other, found]) => other !== key && isCloudInit(found));
      if (rival && isCloudInit(drive)) fail(`${key} - cloud-init drive is already attached at '${rival[0]}'`);
      const before = this.made.length;
      const value = printDrive(await this.provideOne(key, drive));
      if (this.made.length > before) log.push(`${key}: successfully created disk '${value}'`);
      provided[key] = value;
    }
    return provided;
  }

  async clone(drive: Drive, { storage, format }: Values, full: boolean): Promise<Drive> {
    const { node } = this.context;
    const target = storage ? storageOn(node, storage) : storageOf(node, drive.file);
    if (isCloudInit(drive)) return { ...(await this.cloudInit(target, drive)), size: printSize(smallDisk) };
    const source = this.existing(drive.file);
    const disk = { ...copyOf(source), ...(full ? {} : { written: 0 }), format: target.path ? format : undefined };
    return this.allocate(target, drive, disk);
  }

  async undo(): Promise<void> {
    // As in Proxmox, a disk that cannot be freed stays behind.
    for (const volume of this.made) await this.context.cluster.free(this.context.node, volume).catch(() => undefined);
  }

  private async provideOne(key: string, drive: Drive): Promise<Values> {
    if (drive.file === 'none' || drive.file === 'cdrom') return without(drive, 'size');
    const storage = storageOf(this.context.node, drive.file);
    if (drive.file.endsWith(':cloudinit')) return without(await this.cloudInit(storage, drive), 'size');
    const size = newDiskSize(drive);
    if (size === undefined) return { ...drive, size: printSize(this.existing(drive.file).size) };
    const source = drive['import-from'];
    const disk = source ? copyOf(this.existing(source)) : { size: /^(efi|tpm)/.test(key) ? smallDisk : size };
    return this.allocate(storage, drive, { ...disk, format: drive.format });
  }

  private cloudInit(storage: Storage, drive: Drive): Promise<Drive> {
    const disk = { name: `vm-${this.vmid}-cloudinit`, size: smallDisk, format: storage.path ? 'qcow2' : 'raw' };
    return this.allocate(storage, { ...drive, media: 'cdrom' }, disk);
  }

  private existing(volid: string): Volume {
    return findVolume(this.context.node, volid) ?? fail(`volume '${volid}' does not exist`);
  }

  private async allocate(storage: Storage, drive: Drive, disk: Omit<NewDisk, 'vmid'>): Promise<Drive> {
    const { cluster, node } = this.context;
    const volume = await cluster.diskWork(node, storage, () => storage.addDisk({ ...disk, vmid: this.vmid }));
    this.made.push(volume);
    return { ...without(drive, 'import-from', 'format'), file: volume.volid, size: printSize(volume.size) };
  }
}
