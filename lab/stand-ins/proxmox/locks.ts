import { setTimeout as sleep } from 'node:timers/promises';
import { fail } from './errors.ts';

export interface Lock {
  /** Identifies the lock. */
  name: string;
  /** The error message after a time-out. */
  timedOut: string;
  shared?: boolean;
}

export const fileLock = (node: string, file: string): Lock => ({
  name: `${node}:${file}`,
  timedOut: `can't lock file '${file}' - got timeout`,
});

export const configLock = (node: string, vmid: number | string): Lock =>
  fileLock(node, `/var/lock/qemu-server/lock-${vmid}.conf`);

export const storageLock = (node: string, storage: string, shared = false): Lock =>
  shared
    ? { name: storage, timedOut: `cfs-lock 'storage-${storage}' error: got lock request timeout` }
    : fileLock(node, `/var/lock/pve-manager/pve-storage-${storage}`);

export class Locks {
  private readonly held = new Set<Lock>();
  private readonly timing: { lockTimeout: number };

  constructor(timing: { lockTimeout: number }) {
    this.timing = timing;
  }

  async holding<T>(wanted: Lock, work: () => T | Promise<T>): Promise<T> {
    const deadline = Date.now() + this.timing.lockTimeout;
    while ([...this.held].some((lock) => lock.name === wanted.name && !(lock.shared && wanted.shared))) {
      if (Date.now() > deadline) fail(wanted.timedOut);
      await sleep(5);
    }
    const lock = { ...wanted };
    this.held.add(lock);
    try {
      return await work();
    } finally {
      this.held.delete(lock);
    }
  }
}
