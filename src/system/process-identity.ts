import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hasCode } from './errors.ts';
import { sha256 } from './text.ts';

/**
 * Identifies where this process's PIDs are valid: one PID namespace, on one boot of one machine.
 * A host name would not do, since cloned VMs and containers may share it.
 */
export const PID_SCOPE = sha256(bootAndNamespace()).slice(0, 16);

function bootAndNamespace(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8') + readlinkSync('/proc/self/ns/pid');
  } catch {
    // Without /proc, the scope is unique to this run, so the PIDs of other runs are never looked up.
    return randomUUID();
  }
}

/** Whether the process with this PID, in this PID namespace, has ended. */
export function hasExited(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container without an init process, a killed process stays a zombie.
    return /^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}
