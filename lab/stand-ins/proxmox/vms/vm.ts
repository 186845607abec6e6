import { createHash } from 'node:crypto';
import { findVolume, type Node } from '../cluster.ts';
import { fail } from '../errors.ts';
import type { Guest, Machine } from '../machines.ts';
import { drivesOf, isCdrom, isDriveKey, parseDrive, type Drive } from '../schema/devices.ts';
import { parseSize, splitList } from '../schema/formats.ts';
import type { Values } from '../schema/parameters.ts';
import { parseProperties } from '../schema/property-strings.ts';
import type { Volume } from '../storage.ts';
import { now } from '../tasks.ts';

export const hasAgent = (config: Values): boolean => parseProperties(config.agent ?? '', 'enabled').enabled === '1';

/** The first disk, the first CD drive and the first network card. */
export function defaultBootOrder(config: Values): string[] {
  const drives = drivesOf(config).filter(([key]) => /^(ide|scsi|virtio|sata)/.test(key));
  const first = (cdrom: boolean): string | undefined => drives.find(([, drive]) => isCdrom(drive) === cdrom)?.[0];
  return [first(false), first(true), config.net0 && 'net0'].filter((key) => key !== undefined);
}

export class Vm {
  readonly id: number;
  node: Node;
  config: Values;
  /** The changes that wait for the next start. `undefined` marks a key that will be deleted. */
  readonly pending = new Map<string, string | undefined>();
  /** QEMU's process. It has no guest if nothing could be booted. */
  process: { machine: Machine; guest?: Guest; started: number } | undefined;

  constructor(id: number, node: Node, config: Values) {
    this.id = id;
    this.node = node;
    this.config = config;
  }

  get running(): boolean {
    return this.process?.machine.isOn() ?? false;
  }

  get isTemplate(): boolean {
    return this.config.template === '1';
  }

  get digest(): string {
    return createHash('sha1')
      .update(JSON.stringify([Object.entries(this.config).sort(), [...this.pending].sort()]))
      .digest('hex');
  }

  get nextConfig(): Values {
    const entries = Object.entries({ ...this.config, ...Object.fromEntries(this.pending) });
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
  }

  get bootDisks(): Drive[] {
    const { order } = parseProperties(this.config.boot ?? '', 'legacy');
    const legacy = this.config.bootdisk ? [this.config.bootdisk] : defaultBootOrder(this.config);
    return (order ? splitList(order) : legacy)
      .filter((key) => isDriveKey(key) && key in this.config)
      .map((key) => parseDrive(this.config[key] ?? ''))
      .filter((drive) => !isCdrom(drive));
  }

  /** The volumes that the configuration names, unused and pending ones included, whoever owns them. */
  get volumes(): Volume[] {
    const named = [...Object.entries(this.config), ...this.pending]
      .filter(([key]) => isDriveKey(key) || key.startsWith('unused'))
      .map(([, value = '']) => findVolume(this.node, parseDrive(value).file));
    return [...new Set(named)].filter((volume) => volume !== undefined);
  }

  get status(): Record<string, string | number | undefined> {
    const { name = `VM ${this.id}`, cores = '1', sockets = '1', memory = '512', tags, lock } = this.config;
    return {
      vmid: this.id,
      name,
      status: this.running ? 'running' : 'stopped',
      uptime: this.running ? now() - (this.process?.started ?? 0) : 0,
      cpus: Number(cores) * Number(sockets),
      maxmem: Number(parseProperties(memory, 'current').current) * 1024 ** 2,
      maxdisk: parseSize(this.bootDisks[0]?.size ?? '0'),
      template: this.isTemplate ? 1 : undefined,
      tags,
      lock,
    };
  }

  checkUnlocked({ skiplock }: Values = {}): void {
    if (this.config.lock && skiplock !== '1') fail(`VM is locked (${this.config.lock})`);
  }

  checkUnprotected(refusal: string): void {
    if (this.config.protection === '1') fail(`${refusal} - protection mode enabled`);
  }

  checkDigest({ digest }: Values): void {
    if (digest && digest !== this.digest) fail('checksum mismatch (file change by other user?)');
  }
}
