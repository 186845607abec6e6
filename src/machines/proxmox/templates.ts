// What would keep a template from being cloned.
import { formatSize } from '../../cluster/values.ts';
import { andList } from '../../system/text.ts';
import { templateOf, type Estate } from './estate.ts';
import { storagesIn, unmappedDevicesIn } from './keys.ts';
import type { Design } from './render.ts';
import { storagesOn } from './storage.ts';
import { bootDiskOf, titleOf, type Place } from './vm.ts';

export async function templateObstacles(estate: Estate, place: Place, design: Design): Promise<string[]> {
  const { template, storage, disk, diskIsGiven } = design.profile;
  if (!template) return [];
  const source = templateOf(estate, place, design);
  if (!source) return [`${place.name} has no template ${template}.`];

  // Proxmox clones to another node only onto a shared storage, and only if every drive is on one, even an ISO.
  const storages = source.place.node === place.node ? undefined : await storagesOn(source.place);
  const isLocal = (name: string): boolean => storages?.get(name)?.shared === false;
  const local = storagesIn(source.config).find(isLocal);
  const unshared = local
    ? `whose storage ${local} is not shared`
    : isLocal(storage) && `and the VM's storage ${storage} is not shared`;
  const devices = unmappedDevicesIn(source.config);
  const size = bootDiskOf(source.config)?.size ?? 0;
  return [
    unshared &&
      `the template is ${titleOf(source)}, ${unshared}, so it cannot be cloned to ${place.name}. ` +
        'Give each host a template of its own, or use an image.',
    devices.length > 0 &&
      `only root may clone ${titleOf(source)}, since it has ${andList(devices)}. Give it devices by a resource mapping.`,
    diskIsGiven &&
      size > disk &&
      `the template's disk has ${formatSize(size)}, and a disk never shrinks. Ask for at least that.`,
  ].filter((obstacle) => obstacle !== false);
}
