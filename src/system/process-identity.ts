import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { hasCode } from './errors.ts';

/** The process that holds a lock. */
export interface ProcessIdentity {
  readonly host: string;
  readonly pid: number;
}

export function thisProcess(): ProcessIdentity {
  return { host: hostname(), pid: process.pid };
}

/** True only when it is certain: of a process on another machine, nothing is known. */
export function hasDied({ host, pid }: ProcessIdentity): boolean {
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
  return isZombie(pid);
}

// In a container without an init process, nobody reaps a killed run.
function isZombie(pid: number): boolean {
  try {
    return /^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
