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

export const commands = {
  ...(await import('../../../src/commands/up.ts')),
  ...(await import('../../../src/commands/rebuild.ts')),
  ...(await import('../../../src/commands/destroy.ts')),
  ...(await import('../../../src/commands/restore.ts')),
  ...(await import('../../../src/commands/preview.ts')),
  ...(await import('../../../src/commands/drift.ts')),
  ...(await import('../../../src/commands/backup.ts')),
  ...(await import('../../../src/commands/kubeconfig.ts')),
  ...(await import('../../../src/commands/unlock.ts')),
};
export const { connect, survey } = await import('../../../src/engine/inspect.ts');
export const { storeBackup } = await import('../../../src/commands/backup-store.ts');
export const { ApiError } = await import('../../../src/cluster/api/kubernetes.ts');
export const { PLAIN } = await import('../../../src/distributions/talos/factory.ts');
export const { TalosNode } = await import('../../../src/distributions/talos/node.ts');
export const { PermanentError, pause, waitFor } = await import('../../../src/system/wait.ts');

const RealDate = Date;

class VirtualDate extends Date {
  constructor(...time: [number?]) {
    super(...((time.length > 0 ? time : [now]) as [number]));
  }

  static override now = () => now;
}

/** Time passes only while `work` pauses, and `meanwhile` is what happens then. */
export async function inVirtualTime<T>(meanwhile: () => void, work: () => Promise<T>) {
  [now, onPause] = [Date.now(), meanwhile];
  globalThis.Date = VirtualDate as DateConstructor;
  try {
    return await work();
  } finally {
    globalThis.Date = RealDate;
  }
}
