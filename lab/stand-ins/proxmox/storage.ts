import { randomBytes } from 'node:crypto';
import { fail } from './errors.ts';
import type { System } from './images.ts';
import { GiB } from './schema/formats.ts';
import { now } from './tasks.ts';

export interface StorageSettings {
  /** `lvm` reserves a disk's whole size, the others only what is written. */
  type: 'dir' | 'nfs' | 'lvm' | 'lvmthin';
  content: string[];
  total: number;
  /** The whole cluster shares the storage. Otherwise each node has its own. */
  shared?: boolean;
}

export const defaultStorages: Record<string, StorageSettings> = {
  local: { type: 'dir', content: ['backup', 'import', 'iso', 'vztmpl'], total: 100 * GiB },
  'local-lvm': { type: 'lvmthin', content: ['images', 'rootdir'], total: 800 * GiB },
};

export interface Volume {
  volid: string;
  /** Identifies the data, which outlives a change of name or node. */
  readonly data: string;
  content: string;
  format: string;
  size: number;
  written: number;
  ctime: number;
  /** The owner, whose ID is in the volume's name. */
  vmid?: number;
  system?: System;
  /** A download's bytes. */
  file?: Buffer;
}

export interface NewDisk extends Partial<Pick<Volume, 'format' | 'system' | 'written'>> {
  vmid: number;
  size: number;
  name?: string;
}

export class Storage {
  readonly id: string;
  readonly settings: StorageSettings;
  readonly volumes = new Set<Volume>();

  constructor(id: string, settings: StorageSettings) {
    this.id = id;
    this.settings = structuredClone(settings);
  }

  /** Where the files of a file-based storage are. */
  get path(): string | undefined {
    return { dir: '/var/lib/vz', nfs: `/mnt/pve/${this.id}`, lvm: undefined, lvmthin: undefined }[this.settings.type];
  }

  get used(): number {
    return [...this.volumes].reduce((sum, volume) => sum + this.spaceFor(volume), 0);
  }

  find(volid: string): Volume | undefined {
    return [...this.volumes].find((volume) => volume.volid === volid);
  }

  add(details: Omit<Volume, 'data' | 'ctime'>): Volume {
    const volume = { ...details, data: randomBytes(5).toString('hex'), ctime: now() };
    this.ensureRoom(this.spaceFor(volume));
    this.volumes.add(volume);
    return volume;
  }

  addDisk({ name, format = 'raw', written = 0, ...disk }: NewDisk): Volume {
    if (!this.path && format !== 'raw') fail(`unsupported format '${format}'`);
    const volid = this.diskId(disk.vmid, name ?? this.freeName(disk.vmid), format);
    if (this.find(volid)) fail(`volume '${volid}' already exists`);
    return this.add({ ...disk, volid, content: 'images', format, written });
  }

  grow(volume: Volume, size: number): void {
    this.ensureRoom(this.spaceFor({ ...volume, size }) - this.spaceFor(volume));
    volume.size = size;
  }

  private diskId(vmid: number, name: string, format: string): string {
    return this.path ? `${this.id}:${vmid}/${name}.${format}` : `${this.id}:${name}`;
  }

  private freeName(vmid: number): string {
    const taken = [...this.volumes].map(({ volid }) => new RegExp(`-${vmid}-disk-(\\d+)`).exec(volid)?.[1]);
    let index = 0;
    while (taken.includes(String(index))) index += 1;
    return `vm-${vmid}-disk-${index}`;
  }

  private spaceFor(volume: Volume): number {
    return this.settings.type === 'lvm' ? volume.size : volume.written;
  }

  private ensureRoom(bytes: number): void {
    if (this.used + bytes <= this.settings.total) return;
    fail(
      this.settings.type === 'lvm'
        ? `Volume group "${this.id}" has insufficient free space`
        : 'No space left on device',
    );
  }
}
