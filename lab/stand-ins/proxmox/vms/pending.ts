// Every change is first pending. Only some changes take effect while the VM runs.
import { findVolume, type Cluster } from '../cluster.ts';
import { isCdrom, isCloudInit, isDriveKey, parseDrive } from '../schema/devices.ts';
import { without } from '../schema/parameters.ts';
import type { Vm } from './vm.ts';

const liveKeys =
  /^(description|hookscript|lock|migrate_\w+|name|onboot|protection|shares|startup|tags|vmstatestorage|tablet|cpulimit|cpuunits|ci\w+|nameserver|searchdomain|sshkeys|(ipconfig|net|unused|usb)\d+)$/;

function appliesLive(key: string, before: string | undefined, after: string | undefined): boolean {
  if (!/^(scsi|virtio)\d/.test(key)) return liveKeys.test(key);
  // A disk can be plugged in and out, but its options cannot change.
  return !before || !after || parseDrive(before).file !== parseDrive(after).file;
}

/** A detached disk stays as `unusedN` if the VM owns it. */
async function release(cluster: Cluster, vm: Vm, key: string, value: string, destroy: boolean): Promise<void> {
  const drive = parseDrive(value);
  const volume = findVolume(vm.node, drive.file);
  if (volume?.vmid !== vm.id || vm.volumes.includes(volume)) return;
  if (destroy || key.startsWith('unused') || isCloudInit(drive)) await cluster.free(vm.node, volume);
  else if (!isCdrom(drive)) {
    let index = 0;
    while (`unused${index}` in vm.config) index += 1;
    vm.config[`unused${index}`] = volume.volid;
  }
}

export async function applyPending(cluster: Cluster, vm: Vm, destroyDetached = false): Promise<void> {
  for (const [key, after] of [...vm.pending]) {
    const before = vm.config[key];
    if (after !== before && vm.running && !appliesLive(key, before, after)) continue;
    vm.pending.delete(key);
    vm.config = after === undefined ? without(vm.config, key) : { ...vm.config, [key]: after };
    if (after && isDriveKey(key)) {
      const { file } = parseDrive(after);
      const attached = Object.keys(vm.config).filter((name) => name.startsWith('unused') && vm.config[name] === file);
      vm.config = without(vm.config, ...attached);
    }
    if (before && (isDriveKey(key) || key.startsWith('unused'))) {
      await release(cluster, vm, key, before, destroyDetached && after === undefined);
    }
  }
}
