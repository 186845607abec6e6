import type { Run } from '../system/run.ts';
import { formatSeconds } from '../system/text.ts';

/** Ends a Pulumi operation whose backend has stalled. The work that runs inside the operation has its own limits. */
export class Watchdog {
  private readonly run: Run;
  private readonly controller = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(run: Run) {
    this.run = run;
  }

  async watch<T>(operation: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { signal } = this.controller;
    const stalled = new Promise<never>((_resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason as Error));
    });
    this.arm();
    try {
      return await Promise.race([operation(signal), stalled]);
    } finally {
      clearTimeout(this.timer);
    }
  }

  async excusing<T>(work: () => Promise<T>): Promise<T> {
    clearTimeout(this.timer);
    try {
      return await work();
    } finally {
      this.arm();
    }
  }

  /** Starts the time anew, as after a sign of life. */
  arm(): void {
    clearTimeout(this.timer);
    // Starting Pulumi takes a while on a small runner, however short the user's time-out is.
    const ms = Math.max(this.run.timeoutMs, 60_000);
    this.timer = setTimeout(
      () => this.controller.abort(new Error(`no answer within ${formatSeconds(ms / 1000)}`)),
      ms,
    ).unref();
  }
}
