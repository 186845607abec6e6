import { setTimeout as sleep } from 'node:timers/promises';
import { fail, messageOf } from './errors.ts';
import type { TaskFault } from './faults.ts';
import type { Lock } from './locks.ts';

export interface Job {
  type: string;
  id: string;
  /** The lock that the task would most likely wait for. */
  contended: Lock;
  work: (task: Task) => unknown;
  /** Cleans up after a failure. */
  undo?: () => Promise<void>;
}

export const now = (): number => Math.floor(Date.now() / 1000);
const hex = (value: number): string => value.toString(16).toUpperCase().padStart(8, '0');
let lastPid = 1000;

/** A worker process. It belongs to no connection, so it goes on when its client dies. */
export class Task {
  readonly summary;
  readonly log: string[] = [];
  readonly ended: Promise<void>;
  end: { status: string; endtime: number } | undefined;
  private warnings = 0;

  constructor(node: string, user: string, job: Job, fault: TaskFault | undefined) {
    const { type, id } = job;
    const [pid, pstart, starttime] = [++lastPid, Math.floor(process.uptime() * 100), now()];
    const upid = `UPID:${node}:${hex(pid)}:${hex(pstart)}:${hex(starttime)}:${type}:${id}:${user}:`;
    this.summary = { upid, node, pid, pstart, starttime, type, id, user };
    this.ended = this.run(job, fault);
  }

  get outcome(): 'ok' | 'warning' | 'error' | 'unknown' {
    if (!this.end) return 'unknown';
    if (this.end.status === 'OK') return 'ok';
    return /^WARNINGS: \d+$/.test(this.end.status) ? 'warning' : 'error';
  }

  warn(message: string): void {
    this.warnings += 1;
    this.log.push(`WARN: ${message}`);
  }

  private async suffer(fault: TaskFault, job: Job): Promise<void> {
    if (fault === 'lock-timeout') {
      this.log.push('trying to acquire lock...');
      fail(job.contended.timedOut);
    }
    if ('warning' in fault) this.warn(fault.warning);
    else if ('delay' in fault) await sleep(fault.delay);
    else if ('until' in fault) await fault.until();
    else {
      this.log.push(...(fault.log ?? []));
      fail(fault.error);
    }
  }

  private async run(job: Job, fault: TaskFault | undefined): Promise<void> {
    let status;
    try {
      if (fault) await this.suffer(fault, job);
      await job.work(this);
      status = this.warnings > 0 ? `WARNINGS: ${this.warnings}` : 'OK';
      this.log.push(`TASK ${status}`);
    } catch (error) {
      await job.undo?.();
      status = messageOf(error).replaceAll('\n', ' ');
      this.log.push(`TASK ERROR: ${status}`);
    }
    this.end = { status, endtime: now() };
  }
}
