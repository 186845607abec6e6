import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRecord } from './collections.ts';
import { messageOf, Refusal } from './errors.ts';
import type { Run } from './run.ts';
import { formatSeconds } from './text.ts';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1000;
const SHORT_TIMEOUT_MS = 60_000;

/** Thrown by a check to end its wait at once, because waiting longer cannot help. */
export class PermanentError extends Error {}

/** A refusal whose cause may pass, such as a host that is still booting or a lock that another run holds. */
export class TemporaryRefusal extends Refusal {}

/** Limits waits to a minute, for things that this run has not started and cannot influence. */
export function withShortTimeout(run: Run): Run {
  return { ...run, timeoutMs: Math.min(run.timeoutMs, SHORT_TIMEOUT_MS) };
}

/** Repeats `attempt` for up to a minute, while it throws a TemporaryRefusal. */
export async function retryWhileRefused<T>(run: Run, attempt: () => Promise<T>): Promise<T> {
  const { timeoutMs } = withShortTimeout(run);
  const deadline = Date.now() + timeoutMs;
  for (let first = true; ; first = false) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TemporaryRefusal) || Date.now() >= deadline) throw error;
      for (const { subject, message } of first ? error.problems : []) {
        run.progress.say(subject, `${message.split('. ')[0] ?? ''}; waiting up to ${formatSeconds(timeoutMs / 1000)}`);
      }
    }
    await pause(run, LONGEST_PAUSE_MS);
  }
}

export async function pause(run: Run, ms: number): Promise<void> {
  await (run.sleep ?? sleep)(ms, undefined, { signal: run.signal }).catch(() => run.signal.throwIfAborted());
}

/**
 * Repeats `check` until it stops throwing. The time-out's message ends with the last error. An error can set a
 * shorter limit in its `retryForMs`.
 */
export async function waitFor<T>(run: Run, subject: string, awaited: string, check: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + run.timeoutMs;
  return run.progress.during(subject, `waiting for ${awaited}`, async () => {
    let giveUpAt = Infinity;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 1.3, LONGEST_PAUSE_MS)) {
      try {
        return await check();
      } catch (error) {
        run.signal.throwIfAborted();
        if (error instanceof PermanentError) throw error;
        const limitMs = retryLimitOf(error);
        giveUpAt = limitMs === Infinity ? Infinity : Math.min(giveUpAt, Date.now() + limitMs);
        if (Date.now() >= giveUpAt) {
          throw new Error(`gave up waiting for ${awaited}: ${messageOf(error)}`, { cause: error });
        }
        if (Date.now() >= deadline) {
          const limit = formatSeconds(run.timeoutMs / 1000);
          throw new Error(`waited ${limit} for ${awaited}: ${messageOf(error)}`, { cause: error });
        }
      }
      await pause(run, pauseMs);
    }
  });
}

function retryLimitOf(error: unknown): number {
  if (!isRecord(error)) return Infinity;
  // `fetch` reports a network failure as a TypeError too, but with a cause.
  const isBug = error.name === 'ReferenceError' || (error.name === 'TypeError' && error.cause === undefined);
  if (isBug) return 0;
  return typeof error.retryForMs === 'number' ? error.retryForMs : Infinity;
}

/** Settles as `work` does, unless the time is up or the run is cancelled first. The caller then ends the work. */
export async function within<T>(ms: number, signal: AbortSignal | undefined, work: Promise<T>): Promise<T> {
  let giveUp: (reason: unknown) => void = () => undefined;
  const abandoned = new Promise<never>((_resolve, reject) => (giveUp = reject));
  const timer = setTimeout(() => giveUp(noAnswer(ms)), ms);
  const cancel = (): void => giveUp(signal?.reason);
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  try {
    return await Promise.race([work, abandoned]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

/** Settles as `opening` does, and closes the socket if that fails. */
export function closingOnFailure<T>(socket: Duplex, opening: Promise<T>): Promise<T> {
  return opening.catch((error: unknown) => {
    socket.on('error', () => undefined).destroy();
    throw error;
  });
}

/** A time limit that starts again at each sign of life, and that can be paused. */
export class Watchdog {
  private onExpiry: (() => void) | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly limitMs: number) {}

  /** When the time is up, `stop` must make `work` fail. */
  async watch<T>(work: () => Promise<T>, stop: () => void): Promise<T> {
    let expiry: Error | undefined;
    this.onExpiry = () => {
      expiry = noAnswer(this.limitMs);
      stop();
    };
    this.restart();
    try {
      return await work();
    } catch (error) {
      throw expiry ?? error;
    } finally {
      this.onExpiry = undefined;
      this.pause();
    }
  }

  restart(): void {
    this.pause();
    if (this.onExpiry) this.timer = setTimeout(this.onExpiry, this.limitMs);
  }

  pause(): void {
    clearTimeout(this.timer);
  }
}

export function noAnswer(ms: number): Error {
  return new Error(`no answer within ${formatSeconds(ms / 1000)}`);
}
