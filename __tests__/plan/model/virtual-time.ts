// A clock that stands still while the product works, and jumps ahead when it pauses.
import { setImmediate } from 'node:timers/promises';

const RealDate = Date;
let now = 0;
let onPause = () => undefined as unknown;

class VirtualDate extends Date {
  constructor(...time: [number?]) {
    super(...((time.length > 0 ? time : [now]) as [number]));
  }

  static override now = () => now;
}

/** For `Run.sleep`. Pauses that begin together overlap, as they do in real time. */
export async function sleep(ms: number, _value: undefined, { signal }: { signal: AbortSignal }) {
  const end = now + ms;
  await setImmediate();
  signal.throwIfAborted();
  now = Math.max(now, end);
  onPause();
}

/** `meanwhile` is what happens during each pause of `work`. */
export async function inVirtualTime<T>(meanwhile: () => void, work: () => Promise<T>) {
  [now, onPause] = [Date.now(), meanwhile];
  globalThis.Date = VirtualDate as DateConstructor;
  try {
    return await work();
  } finally {
    globalThis.Date = RealDate;
  }
}
