import { formatSeconds } from '../system/text.ts';
import type { Workspace } from './pulumi.ts';

// Starting Pulumi takes a while on a small runner, however short the user's time-out is.
const SHORTEST_LIMIT_MS = 60_000;
// On a full disk Pulumi retries each write for over a minute, and the state can be repaired only once it has ended.
const SHORTEST_LIMIT_IN_FOLDER_MS = 300_000;

/** Ends a Pulumi operation whose backend has stalled. The work that runs inside the operation has its own limits. */
export class Watchdog {
  private readonly limitMs: number;
  private readonly controller = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(timeoutMs: number, { stateFolder }: Workspace) {
    this.limitMs = Math.max(timeoutMs, stateFolder ? SHORTEST_LIMIT_IN_FOLDER_MS : SHORTEST_LIMIT_MS);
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
    this.timer = setTimeout(
      () => this.controller.abort(new Error(`no answer within ${formatSeconds(this.limitMs / 1000)}`)),
      this.limitMs,
    ).unref();
  }
}
