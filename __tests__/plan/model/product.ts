// The parts of the product that wait, loaded so that a pause costs no time. Import them from here alone.
import { jest } from '@jest/globals';
import { setImmediate } from 'node:timers/promises';

let now = 0;
let onPause = () => undefined as unknown;

jest.unstable_mockModule('node:timers/promises', () => ({
  async setTimeout(ms: number) {
    const end = now + ms;
    await setImmediate();
    now = Math.max(now, end);
    onPause();
  },
}));

export const { ApiError } = await import('../../../src/cluster/api/kubernetes.ts');
export const { assess, converge } = await import('../../../src/cluster/converge.ts');
export const { Lease } = await import('../../../src/cluster/lease.ts');
export const { takeSurvey } = await import('../../../src/cluster/survey.ts');

/** Time passes only while `work` pauses, and `meanwhile` is what happens then. */
export async function inVirtualTime<T>(meanwhile: () => void, work: () => Promise<T>) {
  const realNow = Date.now;
  [now, onPause, Date.now] = [realNow(), meanwhile, () => now];
  try {
    return await work();
  } finally {
    Date.now = realNow;
  }
}
