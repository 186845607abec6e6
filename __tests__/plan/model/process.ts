// The process that runs one command: what it has done, and how it is killed or cancelled.
import { setMaxListeners } from 'node:events';
import type { Event } from '../../../src/engine/events.ts';
import { Progress } from '../../../src/system/progress.ts';
import { Redactor } from '../../../src/system/redaction.ts';
import type { Run } from '../../../src/system/run.ts';
import { sleep } from './virtual-time.ts';

/** Each is a number of actions, or an action such as "restart cp1". */
export interface Interruptions {
  /** The process dies, so it saves nothing more. */
  killAfter?: number | string;
  /** The run gets a signal, and stops in order. */
  cancelAfter?: number | string;
}

export class Process {
  readonly actions: string[] = [];
  readonly events: Event[] = [];
  readonly emit = (event: Event) => void this.events.push(event);
  readonly run: Run;
  isKilled = false;
  private readonly controller = new AbortController();

  constructor(private readonly interruptions: Interruptions = {}) {
    const [redactor, { signal }] = [new Redactor(), this.controller];
    setMaxListeners(0, signal);
    this.run = { progress: new Progress(this.emit, redactor), redactor, signal, sleep, timeoutMs: 300 };
  }

  record(action: string) {
    const now = [action, this.actions.push(action)];
    const { killAfter = 0, cancelAfter = 0 } = this.interruptions;
    if (now.includes(killAfter)) this.kill();
    if (now.includes(cancelAfter)) this.cancel();
  }

  kill() {
    this.isKilled = true;
    this.controller.abort(new Error('killed'));
  }

  cancel() {
    this.controller.abort(new Error('cancelled by SIGINT'));
  }

  assertAlive() {
    if (this.isKilled) throw new Error('killed');
  }
}
