// What the keys of a VM's configuration refer to outside the VM. Pure.
import { unique } from '../../system/collections.ts';
import type { Parameters } from './api.ts';
import { DISK_KEY, propertiesOf } from './vm.ts';

const ROOT_ONLY_KEY = /^(args|hookscript|affinity|hugepages)$/;

function matching(keys: Parameters, pattern: RegExp): [string, ReturnType<typeof propertiesOf>][] {
  return Object.entries(keys).flatMap(([key, value]) =>
    value !== undefined && pattern.test(key) ? [[key, propertiesOf(String(value))]] : [],
  );
}

export function networksIn(keys: Parameters): { bridge: string; vlan: string | undefined }[] {
  return matching(keys, /^net\d+$/).flatMap(([, { bridge, tag }]) => (bridge ? [{ bridge, vlan: tag }] : []));
}

/** The storages of existing and new disks. */
export function storagesIn(keys: Parameters): string[] {
  return unique(volumesIn(keys).flatMap((volume) => /^([\w.-]+):/.exec(volume)?.[1] ?? []));
}

/** The storages that are asked for a new disk, as in `local-lvm:8`. */
export function newDiskStoragesIn(keys: Parameters): string[] {
  return unique(volumesIn(keys).flatMap((volume) => /^([\w.-]+):[\d.]+$/.exec(volume)?.[1] ?? []));
}

function volumesIn(keys: Parameters): string[] {
  return matching(keys, DISK_KEY).map(([, drive]) => drive[''] ?? drive.file ?? '');
}

/** The access control paths of the resource mappings. */
export function mappingsIn(keys: Parameters): string[] {
  return [
    ...matching(keys, /^(hostpci|usb)\d+$/).flatMap(([key, { mapping }]) =>
      mapping ? `/mapping/${key.startsWith('usb') ? 'usb' : 'pci'}/${mapping}` : [],
    ),
    ...matching(keys, /^virtiofs\d+$/).map(([, share]) => `/mapping/dir/${share[''] ?? share.dirid ?? ''}`),
    ...matching(keys, /^rng0$/).flatMap(([, rng]) =>
      (rng[''] ?? rng.source) === '/dev/hwrng' ? '/mapping/hwrng' : [],
    ),
  ];
}

/** The PCI and USB devices that are given by their address on the host, which only root may use. */
export function unmappedDevicesIn(keys: Parameters): string[] {
  return matching(keys, /^(hostpci|usb)\d+$/).flatMap(([key, device]) => {
    const address = device[''] ?? device.host;
    return address && address.toLowerCase() !== 'spice' ? key : [];
  });
}

export function rootOnlyKeysIn(keys: Parameters): string[] {
  return [...matching(keys, ROOT_ONLY_KEY).map(([key]) => key), ...unmappedDevicesIn(keys)];
}
