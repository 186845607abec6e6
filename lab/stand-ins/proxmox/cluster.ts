// What the nodes of a cluster share. A host on its own is a cluster of one.
import { setTimeout as sleep } from 'node:timers/promises';
import type { User } from './access.ts';
import { fail } from './errors.ts';
import { Faults } from './faults.ts';
import { Locks, storageLock } from './locks.ts';
import type { Machines } from './machines.ts';
import type { Storage, Volume } from './storage.ts';
import type { Task } from './tasks.ts';
import type { Vm } from './vms/vm.ts';

/** In milliseconds. */
export interface Timing {
  /** How long anything waits for a lock; 10 s in Proxmox. */
  lockTimeout: number;
  /** How long making or freeing a disk keeps its storage locked. */
  diskWork: number;
  /** How old the names and states in /cluster/resources may be; 10 s in Proxmox. */
  statistics: number;
}

export interface Node {
  name: string;
  address: string;
  fingerprint: string;
  state: 'up' | 'without API' | 'off';
  cpus: number;
  memory: number;
  bridges: string[];
  storages: Storage[];
  tasks: Task[];
}

export const storageOn = (node: Node, id: string): Storage =>
  node.storages.find((storage) => storage.id === id) ?? fail(`storage '${id}' does not exist`);

export const storageOf = (node: Node, volid: string): Storage => storageOn(node, volid.replace(/:.*/, ''));

export const findVolume = (node: Node, volid: string): Volume | undefined =>
  node.storages.map((storage) => storage.find(volid)).find(Boolean);

export class Cluster {
  readonly nodes: Node[] = [];
  readonly vms = new Map<number, Vm>();
  readonly tokens: User[] = [];
  /** The zone of each SDN VNet. */
  readonly vnets = new Map<string, string>();
  /** The datacenter's tag options. With `allowed`, the user tag access is `list`; without it, `free`. */
  readonly tagPolicy: { registered: string[]; allowed?: string[] } = { registered: [] };
  readonly faults = new Faults();
  readonly locks: Locks;
  readonly timing: Timing;
  readonly machines: Machines;
  /** A host that never joined or created a cluster has no cluster name. */
  readonly name: string | undefined;
  statistics = { taken: 0, vms: new Map<number, object>() };

  constructor(name: string | undefined, timing: Timing, machines: Machines) {
    this.name = name;
    this.timing = timing;
    this.machines = machines;
    this.locks = new Locks(timing);
  }

  get quorate(): boolean {
    return this.nodes.filter((node) => node.state !== 'off').length * 2 > this.nodes.length;
  }

  checkQuorum(): void {
    if (!this.quorate) fail('cluster not ready - no quorum?');
  }

  /** The path whose privileges cover a bridge or a VNet. */
  networkPath(bridge: string): string {
    return `/sdn/zones/${this.vnets.get(bridge) ?? 'localnetwork'}/${bridge}`;
  }

  vmsOn(node: Node): Vm[] {
    return [...this.vms.values()].filter((vm) => vm.node === node);
  }

  /** A VM on another node gives the same error as a VM that does not exist. */
  vmOn(node: Node, vmid: number): Vm {
    const vm = this.vms.get(vmid);
    return vm?.node === node
      ? vm
      : fail(`Configuration file 'nodes/${node.name}/qemu-server/${vmid}.conf' does not exist`);
  }

  diskWork<T>(node: Node, storage: Storage, work: () => T): Promise<T> {
    return this.locks.holding(storageLock(node.name, storage.id, storage.settings.shared), async () => {
      await sleep(this.timing.diskWork);
      return work();
    });
  }

  async free(node: Node, volume: Volume): Promise<void> {
    const storage = storageOf(node, volume.volid);
    await this.diskWork(node, storage, () => storage.volumes.delete(volume));
    await this.machines.erase(volume.data);
  }
}
