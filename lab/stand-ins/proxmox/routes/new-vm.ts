// What creating and cloning share. A new VM holds its ID and a lock at once, but its name and tags only later.
import { fail, forbidden, messageOf } from '../errors.ts';
import { configLock, storageLock, type Lock } from '../locks.ts';
import { drivesOf, isCdrom } from '../schema/devices.ts';
import { integer, text, type Values } from '../schema/parameters.ts';
import type { Task } from '../tasks.ts';
import { DiskMaker } from '../vms/disks.ts';
import { Vm } from '../vms/vm.ts';
import { startTask, type Call } from './route.ts';

export const placing = { pool: text, bwlimit: integer(0) };

export interface Making {
  type: 'create' | 'clone';
  vmid: number;
  /** The storage that gets the disks. */
  storage: string | undefined;
  failure: string;
  make: (vm: Vm, disks: DiskMaker, task: Task) => Promise<void>;
}

export function startMaking(call: Call, { type, vmid, storage: id, failure, make }: Making): string {
  const { cluster, node } = call;
  const [vm, disks] = [new Vm(vmid, node, { lock: type }), new DiskMaker(call, vmid)];
  const lock = configLock(node.name, vmid);
  const shared = node.storages.find((storage) => storage.id === id)?.settings.shared;
  const contended: Lock = id ? storageLock(node.name, id, shared) : lock;
  cluster.vms.set(vmid, vm);
  return startTask(call, {
    type: `qm${type}`,
    // A clone's task is filed under its source.
    id: String(call.vmid),
    contended: { ...contended, timedOut: `${failure} ${contended.timedOut}` },
    work: (task) =>
      cluster.locks
        .holding(lock, () => make(vm, disks, task))
        .catch((error: unknown) => fail(`${failure} ${messageOf(error)}`)),
    undo: async () => {
      await disks.undo();
      cluster.vms.delete(vmid);
    },
  });
}

export function checkAllocation({ cluster, user, parameters }: Call, vmid: number): void {
  cluster.checkQuorum();
  if (parameters.pool) fail(`pool '${parameters.pool}' does not exist`);
  if (!user.may(`/vms/${vmid}`, 'VM.Allocate')) throw forbidden();
}

export const firstStorage = (config: Values): string | undefined =>
  drivesOf(config)
    .find(([, drive]) => !isCdrom(drive))?.[1]
    .file.split(':')[0];
