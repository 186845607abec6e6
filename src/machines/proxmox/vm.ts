// A VM's configuration as Proxmox writes it, and the marker by which this tool recognises its own VMs.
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

/** A Proxmox node, and the API through which it is reached. */
export interface PveNode {
  readonly api: ProxmoxApi;
  readonly node: string;
  /** Its key in proxmox.hosts, or else the node's own name. */
  readonly name: string;
  /** Nodes with the same scope share their VM IDs. For a cluster, it lists the names of the nodes, with commas. */
  readonly idScope: string;
  /** Proxmox reports it only to a token with Sys.Audit. */
  readonly cpus: number | undefined;
}

export interface Vm {
  readonly pve: PveNode;
  readonly id: number;
  readonly running: boolean;
  readonly uptime: number;
  readonly config: Config;
  /** The changes that take effect at the next start. */
  readonly pending: Config;
}

export const pathOf = ({ pve, id }: Pick<Vm, 'pve' | 'id'>): string => `/nodes/${pve.node}/qemu/${id}`;
export const titleOf = ({ pve, id }: Pick<Vm, 'pve' | 'id'>): string => `VM ${id} on ${pve.name}`;
export const tagOf = (cluster: string): string => `homelab-k8s.${cluster}`;
export const tagsIn = (tags = ''): string[] => tags.split(/[;,\s]+/).filter(Boolean);

/** Parses text such as "virtio=MAC,bridge=vmbr0". A value without a name gets the key "". */
export function propertiesOf(text = ''): Record<string, string | undefined> {
  const parts = text.split(',').filter(Boolean);
  return Object.fromEntries(
    parts.map((part) => (/^([\w-]+)=(.*)$/.exec(part)?.slice(1) as [string, string] | undefined) ?? ['', part]),
  );
}

/** Proxmox reuses IDs, but not UUIDs. */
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
  const bootOrder = propertiesOf(config.boot).order?.split(';') ?? [];
  const key = [...bootOrder, 'scsi0', 'virtio0', 'sata0', 'ide0'].find(isDisk);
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
  /** The host whose settings the VM was created with, even if it has migrated since. */
  host: z.string(),
  finished: z.boolean(),
});

export type Marker = z.infer<typeof marker>;

/** The marker goes in the VM's notes, because the call that clones a VM can set notes but not tags. */
export function formatMarker(content: Marker): string {
  return `Made by homelab-k8s, which knows it by the next line.\n\n${JSON.stringify({ format: MARKER_FORMAT, ...content })}`;
}

/** Undefined if the VM does not belong to this cluster. */
export function markerOf(vm: Vm, cluster: string): Marker | undefined {
  const { description = '', tags, name } = vm.config;
  const line = structured(/^\{"format":\d+,"cluster":.*\}/m.exec(description)?.[0]);
  if (z.object({ format: z.number().gt(MARKER_FORMAT), cluster: z.literal(cluster) }).safeParse(line).success) {
    refuse(titleOf(vm), 'a newer release of homelab-k8s made it. Use that release.');
  }
  const isTagged = name !== undefined && tagsIn(tags).includes(tagOf(cluster));
  const found =
    marker.safeParse(line).data ??
    (isTagged ? { cluster, name, id: vm.id, host: vm.pve.name, finished: true } : undefined);
  return found?.cluster === cluster && found.id === vm.id && vm.config.template !== '1' ? found : undefined;
}
