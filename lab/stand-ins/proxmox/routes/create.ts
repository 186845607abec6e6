import { randomUUID } from 'node:crypto';
import { fail } from '../errors.ts';
import { storageId, vmId } from '../schema/formats.ts';
import { each, flag, missing, required, text } from '../schema/parameters.ts';
import { vmKeys } from '../schema/vm-keys.ts';
import { now } from '../tasks.ts';
import { checkDevices, checkDrives, checkKeys, checkTags } from '../vms/permissions.ts';
import { settingsAmong } from '../vms/settings.ts';
import { defaultBootOrder } from '../vms/vm.ts';
import { checkAllocation, firstStorage, placing, startMaking, type Making } from './new-vm.ts';
import { startVm } from './power.ts';
import type { Call, Route } from './route.ts';

function create(call: Call): string {
  const { cluster, user, vmid, parameters } = call;
  const settings = settingsAmong(parameters);
  checkAllocation(call, vmid);
  if (parameters.start === '1') user.check(`/vms/${vmid}`, 'VM.PowerMgmt');
  checkDrives(call, vmid, settings);
  checkKeys(call, vmid, settings);
  checkDevices(user, settings);
  const failure = `unable to create VM ${vmid} -`;
  const holder = cluster.vms.get(vmid);
  if (holder) fail(`${failure} VM ${vmid} already exists on node '${holder.node.name}'`);

  const make: Making['make'] = async (vm, disks, task) => {
    const config = { ...settings, ...(await disks.provide(settings, task.log)) };
    checkTags(call, undefined, config.tags);
    const boot = `order=${defaultBootOrder(config).join(';')}`.replace(/^order=$/, ' ');
    vm.config = { boot, smbios1: `uuid=${randomUUID()}`, vmgenid: randomUUID(), meta: `ctime=${now()}`, ...config };
    if (parameters.start === '1') startVm(call);
  };
  return startMaking(call, { type: 'create', vmid, storage: firstStorage(settings), failure, make });
}

export const createRoute: Route = {
  method: 'POST',
  path: '/nodes/{node}/qemu',
  parameters: {
    ...vmKeys,
    ...placing,
    ...each('storage import-working-storage', storageId),
    ...each('force ha-managed live-restore unique', missing(flag)),
    archive: missing({ ...text, maxLength: 255 }),
    vmid: required(vmId),
    start: flag,
  },
  answer: create,
};
