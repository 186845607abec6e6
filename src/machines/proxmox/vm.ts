// A VM's configuration as Proxmox writes it, and how this tool knows its own.
import { z } from 'zod';
import { ROLES } from '../../cluster/spec.ts';
import { canonical } from '../../system/address.ts';
import { refuse } from '../../system/errors.ts';
import { structured } from '../../system/fields.ts';
import type { ProxmoxApi } from './api.ts';

const MARKER_FORMAT = 1;
const MIB_PER_UNIT: Readonly<Record<string, number>> = { '': 1024 ** -2, K: 1 / 1024, M: 1, G: 1024, T: 1024 ** 2 };

/** The owner of the CSI driver's volumes. Deleting a VM with this ID would free them. */
export const CSI_ID = 9999;

export const DISK_KEY = /^(scsi|virtio|sata|ide|efidisk|tpmstate)\d+$/;

export type Config = Readonly<Record<string, string | undefined>>;

/** A Proxmox node, and the API that leads to it. */
export interface Place {
  readonly api: ProxmoxApi;
  readonly node: string;
  /** The host of the settings that it is, or else its own name. */
  readonly name: string;
  /** The same for nodes that share their VM IDs. */
  readonly realm: string;
  /** Proxmox tells it only to a token with Sys.Audit. */
  readonly cpus: number | undefined;
}

export interface Vm {
  readonly place: Place;
  readonly id: number;
  readonly running: boolean;
  readonly uptime: number;
  /** What it runs with, and what it will have from its next start. */
  readonly config: Config;
  readonly pending: Config;
}

export const pathOf = ({ place, id }: Pick<Vm, 'place' | 'id'>): string => `/nodes/${place.node}/qemu/${id}`;
export const titleOf = ({ place, id }: Pick<Vm, 'place' | 'id'>): string => `VM ${id} on ${place.name}`;
export const tagOf = (cluster: string): string => `homelab-k8s.${cluster}`;
export const tagsIn = (tags = ''): string[] => tags.split(/[;,\s]+/).filter(Boolean);

/** Of "virtio=MAC,bridge=vmbr0". A value without a name is under the empty one. */
export function propertiesOf(text = ''): Record<string, string | undefined> {
  const parts = text.split(',').filter(Boolean);
  return Object.fromEntries(
    parts.map((part) => (/^([\w-]+)=(.*)$/.exec(part)?.slice(1) as [string, string] | undefined) ?? ['', part]),
  );
}

/** Proxmox uses an ID again, but not a UUID. */
export function identityOf({ id, config }: Vm): string {
  return propertiesOf(config.smbios1).uuid ?? `VM ${id}`;
}

export function macIn(card: string | undefined): string | undefined {
  return /=((?:[0-9a-f]{2}:){5}[0-9a-f]{2})/i.exec(card ?? '')?.[1]?.toLowerCase();
}

export function staticAddressOf({ ipconfig0 }: Config): string | undefined {
  const address = /\bip6?=([^,/]+)\//.exec(ipconfig0 ?? '')?.[1];
  return address && canonical(address);
}

/** The size is in MiB. */
export function bootDiskOf(config: Config): { key: string; size: number; storage: string } | undefined {
  const isDisk = (key: string): boolean => DISK_KEY.test(key) && !/^$|media=cdrom/.test(config[key] ?? '');
  const key = [...(propertiesOf(config.boot).order?.split(';') ?? []), 'scsi0', 'virtio0', 'sata0', 'ide0'].find(
    isDisk,
  );
  if (key === undefined) return undefined;
  const [, amount = 0, unit = ''] = /size=([\d.]+)([KMGT]?)/.exec(config[key] ?? '') ?? [];
  return {
    key,
    size: Math.ceil(Number(amount) * (MIB_PER_UNIT[unit] ?? 0)),
    storage: config[key]?.split(':')[0] ?? '',
  };
}

const marker = z.object({
  cluster: z.string(),
  name: z.string(),
  role: z.enum(ROLES).optional(),
  /** A clone inherits tags and notes, but not the ID. */
  id: z.number(),
  /** The host whose settings it was made with, wherever it has migrated since. */
  host: z.string(),
  finished: z.boolean(),
});

export type Marker = z.infer<typeof marker>;

/** In the VM's notes, which unlike its tags can be set by the very call that clones it. */
export function formatMarker(content: Marker): string {
  return `Made by homelab-k8s, which knows it by the next line.\n\n${JSON.stringify({ format: MARKER_FORMAT, ...content })}`;
}

/** Nothing, if it is not this cluster's. */
export function markerOf(vm: Vm, cluster: string): Marker | undefined {
  const { description = '', tags, name } = vm.config;
  const line = structured(/^\{"format":\d+,"cluster":.*\}/m.exec(description)?.[0]);
  if (z.object({ format: z.number().gt(MARKER_FORMAT), cluster: z.literal(cluster) }).safeParse(line).success) {
    refuse(titleOf(vm), 'a newer release of homelab-k8s made it. Use that release.');
  }
  const isTagged = name !== undefined && tagsIn(tags).includes(tagOf(cluster));
  const found =
    marker.safeParse(line).data ??
    (isTagged ? { cluster, name, id: vm.id, host: vm.place.name, finished: true } : undefined);
  return found?.cluster === cluster && found.id === vm.id && vm.config.template !== '1' ? found : undefined;
}
