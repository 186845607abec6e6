// The desired configuration of a VM. Pure.
import type { DiskImage } from '../../cluster/machines/source.ts';
import { familyOf } from '../../system/address.ts';
import { unique } from '../../system/collections.ts';
import type { Parameters } from './api.ts';
import { cloudInitDriveFor } from './cloud-init-drive.ts';
import { DISK_KEY, tagOf, tagsIn, type Config } from './vm.ts';
import type { FullProfile, VmSpec } from './vm-spec.ts';

export interface DesiredVm {
  readonly cluster: string;
  readonly spec: VmSpec;
  readonly profile: FullProfile;
  /** Where a new VM goes. A replacement keeps the old VM's host, ID and MAC address as far as the settings allow. */
  readonly host: string;
  readonly id: number | undefined;
  readonly mac: string | undefined;
}

export function hardwareFor({ storage }: FullProfile, imageVolume: string, system: DiskImage | undefined): Parameters {
  return {
    ostype: 'l26',
    // Proxmox's default is too old for current systems, and "host" would prevent migration.
    cpu: 'x86-64-v2-AES',
    scsihw: 'virtio-scsi-pci',
    scsi0: `${storage}:0,import-from=${imageVolume},discard=on,ssd=1`,
    boot: 'order=scsi0',
    // Some cloud images do not boot without a serial port.
    serial0: 'socket',
    // Talos does not support memory ballooning.
    ...(system && { balloon: 0 }),
    // With no keys in its firmware, the image enrols its own.
    ...(system?.secureBoot && {
      machine: 'q35',
      bios: 'ovmf',
      efidisk0: `${storage}:1,efitype=4m,pre-enrolled-keys=0`,
    }),
  };
}

/** Everything except the system disk. `inherited` is the configuration that a clone has from its template. */
export function settingsFor(desired: DesiredVm, runnerKeys: readonly string[], inherited: Config = {}): Parameters {
  const { cluster, spec, profile, mac } = desired;
  const { tags = '', ...own } = profile.config ?? {};
  const keys = unique([...runnerKeys, ...(profile['public-keys'] ?? []).flat()]);
  // The model and the MAC address come first.
  const cardOptions = (inherited.net0?.split(',').slice(1) ?? []).filter((option) => !option.startsWith('link_down='));
  const all = {
    ...managedKeys(desired),
    sockets: 1,
    tags: unique([tagOf(cluster), ...tagsIn(String(tags)), ...tagsIn(inherited.tags)]).join(';'),
    net0: cardFor(profile, [mac ? `virtio=${mac.toUpperCase()}` : 'virtio', ...cardOptions].join()),
    // Proxmox decodes the keys once more than any other value.
    ...(!profile.ownSystem && {
      ciuser: spec.node.user,
      ciupgrade: false,
      sshkeys: encodeURIComponent(keys.join('\n')),
    }),
    ipconfig0: addressFor(desired),
    nameserver: profile.nameservers?.join(' '),
    ...own,
  };
  const withoutInheritedDisks = Object.entries(all).filter(([key]) => !(DISK_KEY.test(key) && inherited[key]));
  return { ...cloudInitDriveFor(profile, inherited), ...Object.fromEntries(withoutInheritedDisks) };
}

/** The keys that every run compares with the settings. */
export function managedKeys({ spec, profile }: DesiredVm): Parameters {
  const { cores, memory, agent = spec.node.leased || profile.ownSystem, 'start-on-boot': onboot } = profile;
  return { cores, memory, onboot, agent };
}

export function cardFor({ bridge, vlan }: FullProfile, card: string): string {
  const others = card.split(',').filter((part) => !/^(bridge|tag)=/.test(part));
  return [...others, `bridge=${bridge}`, ...(vlan ? [`tag=${vlan}`] : [])].join();
}

function addressFor({ spec: { node }, profile: { subnet = '', gateway = '' } }: DesiredVm): string {
  if (node.leased) return 'ip=dhcp';
  const family = familyOf(node.address) === 'IPv6' ? '6' : '';
  return `ip${family}=${node.address}/${subnet.split('/')[1] ?? ''},gw${family}=${gateway}`;
}
