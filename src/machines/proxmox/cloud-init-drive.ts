// Where a new VM gets its cloud-init drive. Pure.
// On q35, IDE drives hang on an AHCI controller, for which cloud kernels have no driver, or load it too late.
import type { Parameters } from './api.ts';
import { bootDiskOf, DISK_KEY, type Config } from './vm.ts';
import type { FullProfile } from './vm-spec.ts';

/** In descending order, because the CSI driver fills scsi1 to scsi29 in ascending order. */
const SCSI_SLOTS = Array.from({ length: 30 }, (_, index) => `scsi${30 - index}`);

function slotOfDrive(config: Config): string | undefined {
  return Object.keys(config).find((key) => DISK_KEY.test(key) && config[key]?.includes('cloudinit'));
}

function needsScsi({ machine, bios }: Parameters): boolean {
  return String(machine).includes('q35') || bios === 'ovmf';
}

/** The slot of an IDE drive that a clone has inherited, if `config` changes its machine so that the drive must move. */
export function driveToRemove({ config = {} }: FullProfile, inherited: Config): string | undefined {
  const slot = slotOfDrive(inherited);
  return slot?.startsWith('ide') && needsScsi(config) ? slot : undefined;
}

/** The keys that add the drive, unless the VM has one. `inherited` is empty for a VM that is made from an image. */
export function cloudInitDriveFor({ storage, config }: FullProfile, inherited: Config): Parameters {
  if (slotOfDrive(inherited)) return {};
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
