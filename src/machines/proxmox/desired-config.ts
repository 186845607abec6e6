// The desired configuration of a VM. Pure.
import type { DiskImage } from '../../cluster/machines/source.ts';
import { familyOf } from '../../system/address.ts';
import { unique } from '../../system/collections.ts';
import type { Parameters } from './api.ts';
import type { FullProfile, VmSpec } from './vm-spec.ts';
import { bootDiskOf, DISK_KEY, tagOf, tagsIn, type Config } from './vm.ts';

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
    // The firmware starts without Secure Boot keys, so that the image can enrol its own.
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
    // Proxmox expects sshkeys to be URL-encoded, in addition to the form's own encoding.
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

/** In descending order, because the CSI driver fills scsi1 to scsi29 in ascending order. */
const SCSI_SLOTS = Array.from({ length: 30 }, (_, index) => `scsi${30 - index}`);

function cloudInitSlot(config: Config): string | undefined {
  return Object.keys(config).find((key) => DISK_KEY.test(key) && config[key]?.includes('cloudinit'));
}

/** On q35, IDE drives use an AHCI controller, for which cloud kernels have no driver, or load it too late. */
function needsScsi({ machine, bios }: Parameters): boolean {
  return String(machine).includes('q35') || bios === 'ovmf';
}

/** The slot of an IDE drive that a clone has inherited, if `config` changes its machine so that the drive must move. */
export function driveToRemove({ config = {} }: FullProfile, inherited: Config): string | undefined {
  const slot = cloudInitSlot(inherited);
  return slot?.startsWith('ide') && needsScsi(config) ? slot : undefined;
}

/** The keys that add a cloud-init drive, unless the VM has one. `inherited` is empty for a new VM from an image. */
function cloudInitDriveFor({ storage, config }: FullProfile, inherited: Config): Parameters {
  if (cloudInitSlot(inherited)) return {};
  const all = { ...inherited, ...config };
  const drive = `${storage}:cloudinit`;
  const slot = SCSI_SLOTS.find((key) => !(key in all));
  // A system that boots from SCSI loads that driver early enough. Other templates may not.
  const bootsFromScsi = bootDiskOf(inherited)?.key.startsWith('scsi') ?? true;
  if (!slot || !(bootsFromScsi || needsScsi(all))) return { ide2: drive };
  // Cloud kernels have no driver for Proxmox's default SCSI controller.
  const hasController = bootsFromScsi || inherited.scsihw?.startsWith('virtio');
  return { [slot]: drive, ...(!hasController && { scsihw: 'virtio-scsi-pci' }) };
}
