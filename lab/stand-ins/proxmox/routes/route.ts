import type { User } from '../access.ts';
import type { Cluster, Node } from '../cluster.ts';
import { configLock } from '../locks.ts';
import type { Parameters, Values } from '../schema/parameters.ts';
import { Task, type Job } from '../tasks.ts';
import type { Vm } from '../vms/vm.ts';

export interface Context {
  cluster: Cluster;
  /** The node in the path, or else the one that was asked. */
  node: Node;
  user: User;
}

export interface Call extends Context {
  /** Includes the parameters in the path. */
  parameters: Values;
  vmid: number;
}

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  /** An ACL path, and privileges of which the caller needs one there. */
  needs?: [string, ...string[]];
  /** The parameters other than those in the path. */
  parameters?: Parameters;
  answer: (call: Call) => unknown;
}

/** Part of a list. Its `total` goes beside `data`. */
export class Page {
  readonly data: unknown[];
  readonly total: number;

  constructor(items: unknown[], start: number, limit: number) {
    this.data = items.slice(start, start + limit);
    this.total = items.length;
  }
}

export const vmPath = '/nodes/{node}/qemu/{vmid}';
export const vmOf = ({ cluster, node, vmid }: Call): Vm => cluster.vmOn(node, vmid);

/** Returns the task's ID. */
export function startTask({ cluster, node, user }: Context, job: Job): string {
  const task = new Task(node.name, user.id, job, cluster.faults.forTask(job.type, job.id));
  node.tasks.push(task);
  return task.summary.upid;
}

/** A task that keeps the VM's configuration file locked while it works. */
export function startVmTask(call: Call, type: string, work: (vm: Vm, task: Task) => unknown): string {
  const lock = configLock(call.node.name, call.vmid);
  return startTask(call, {
    type,
    id: String(call.vmid),
    contended: lock,
    work: (task) => call.cluster.locks.holding(lock, () => work(vmOf(call), task)),
  });
}
