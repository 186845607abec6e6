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

// The model's configurations are JSON, which is YAML too, and many times quicker to read.
const documents = await import('../../../src/distributions/talos/documents.ts');
jest.unstable_mockModule('../../../src/distributions/talos/documents.ts', () => ({
  ...documents,
  parseDocuments: (text: string) => [JSON.parse(text)],
  formatDocuments: ([document]: object[]) => JSON.stringify(document),
}));

// A modelled node has no talosctl to ask, and hands over its APIs itself.
jest.unstable_mockModule('../../../src/distributions/talos/access.ts', () => ({
  accessThrough: async (api: { access(): unknown }) => api.access(),
}));

export const { ApiError } = await import('../../../src/cluster/api/kubernetes.ts');
export const { assess, converge } = await import('../../../src/cluster/converge.ts');
export const { Lease } = await import('../../../src/cluster/lease.ts');
export const { takeSurvey } = await import('../../../src/cluster/survey.ts');
export const { PLAIN } = await import('../../../src/distributions/talos/factory.ts');
export const { TalosNode } = await import('../../../src/distributions/talos/node.ts');
export const { PermanentError, pause, waitFor } = await import('../../../src/system/wait.ts');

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
