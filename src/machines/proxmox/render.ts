// What a VM's configuration is to be. Pure.
import type { DiskImage } from '../../cluster/machines/source.ts';
import { familyOf } from '../../system/address.ts';
import { unique } from '../../system/collections.ts';
import type { Parameters } from './api.ts';
import { cloudInitDriveFor } from './cloud-init-drive.ts';
import { DISK_KEY, tagOf, tagsIn, type Config } from './vm.ts';
import type { FullProfile, Wish } from './vm-spec.ts';

export interface Design {
  readonly cluster: string;
  readonly wish: Wish;
  readonly profile: FullProfile;
}

export function hardwareFor({ storage }: FullProfile, imageVolume: string, system: DiskImage | undefined): Parameters {
  return {
    ostype: 'l26',
    // Proxmox's default is too old for today's systems, and "host" would keep it from migrating.
    cpu: 'x86-64-v2-AES',
    scsihw: 'virtio-scsi-pci',
    scsi0: `${storage}:0,import-from=${imageVolume},discard=on,ssd=1`,
    boot: 'order=scsi0',
    // Some cloud images do not boot without one.
    serial0: 'socket',
    // Talos cannot follow a memory that changes while it runs.
    ...(system && { balloon: 0 }),
    // With no keys in its firmware, the image enrols its own.
    ...(system?.secureBoot && {
      machine: 'q35',
      bios: 'ovmf',
      efidisk0: `${storage}:1,efitype=4m,pre-enrolled-keys=0`,
    }),
  };
}

/** All but the system's disk. `inherited` is what a clone has from its template. */
export function settingsFor(
  design: Design,
  mac: string | undefined,
  runnerKeys: readonly string[],
  inherited: Config = {},
): Parameters {
  const { cluster, wish, profile } = design;
  const { tags = '', ...own } = profile.config ?? {};
  const keys = unique([...runnerKeys, ...(profile['public-keys'] ?? []).flat()]);
  // The model and the MAC address come first.
  const cardOptions = (inherited.net0?.split(',').slice(1) ?? []).filter((option) => !option.startsWith('link_down='));
  const all = {
    ...keptInStep(design),
    sockets: 1,
    tags: unique([tagOf(cluster), ...tagsIn(String(tags)), ...tagsIn(inherited.tags)]).join(';'),
    net0: cardFor(profile, [mac ? `virtio=${mac.toUpperCase()}` : 'virtio', ...cardOptions].join()),
    // Proxmox decodes the keys once more than any other value.
    ...(!profile.ownSystem && {
      ciuser: wish.node.user,
      ciupgrade: false,
      sshkeys: encodeURIComponent(keys.join('\n')),
    }),
    ipconfig0: addressFor(design),
    nameserver: profile.nameservers?.join(' '),
    ...own,
  };
  const withoutInheritedDisks = Object.entries(all).filter(([key]) => !(DISK_KEY.test(key) && inherited[key]));
  return { ...cloudInitDriveFor(profile, inherited), ...Object.fromEntries(withoutInheritedDisks) };
}

export function keptInStep({ wish, profile }: Design): Parameters {
  const { cores, memory, agent = wish.node.leased || profile.ownSystem, 'start-on-boot': onboot } = profile;
  return { cores, memory, onboot, agent };
}

export function cardFor({ bridge, vlan }: FullProfile, card: string): string {
  const others = card.split(',').filter((part) => !/^(bridge|tag)=/.test(part));
  return [...others, `bridge=${bridge}`, ...(vlan ? [`tag=${vlan}`] : [])].join();
}

function addressFor({ wish: { node }, profile: { subnet = '', gateway = '' } }: Design): string {
  if (node.leased) return 'ip=dhcp';
  const family = familyOf(node.address) === 'IPv6' ? '6' : '';
  return `ip${family}=${node.address}/${subnet.split('/')[1] ?? ''},gw${family}=${gateway}`;
}
