// The bootstrap stack's program, run on Pulumi's mocks. lab/scenarios/state.test.ts runs it on the real Pulumi.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, jest, test } from '@jest/globals';
import { isSecret, output, runtime } from '@pulumi/pulumi';
import type { Transaction } from '../../src/engine/state.ts';
import { scratchFolder } from '../support/scratch.ts';
import { exportedSecret, stackWith } from '../support/pulumi-stack.ts';
import { storeOn } from './store.ts';

const FILE = '.pulumi/stacks/project/homelab.json';
const CREDENTIALS = { secrets: { token: 'new' }, hostKeys: {}, preservedSecrets: [] };

const resource = (type: string, content: string, format = 1) => ({
  urn: type,
  type: `homelab:index:${type}`,
  outputs: { format, content: exportedSecret(content) },
});
const root = { urn: 'root', type: 'pulumi:pulumi:Stack', outputs: { endpoint: 'old', nodes: exportedSecret('old') } };
const EXISTING = { resources: [root, resource('Secrets', '{"token":"old"}'), resource('Machines', '{ }')] };

let backend: {
  deployment?: object;
  /** The name of the resource whose write fills the disk. */
  fullAt?: string;
  declared: Record<string, unknown>;
  outputs: Record<string, [value: unknown, isSecret: boolean]>;
  calls: string[];
  folder: string;
};
beforeEach(() => {
  backend = { deployment: EXISTING, declared: {}, outputs: {}, calls: [], folder: scratchFolder({ [FILE]: '{}' }) };
});

async function up({ program }: { program: () => Promise<Record<string, unknown>> }) {
  let failWrite: (error: Error) => void = () => undefined;
  const failed = new Promise<never>((_resolve, reject) => (failWrite = reject));
  await runtime.setMocks({
    call: () => ({}),
    newResource({ name, inputs }) {
      expect(runtime.isRpcSecret(inputs.content)).toBe(true);
      backend.declared[name] = runtime.unwrapRpcSecret(inputs.content);
      if (backend.calls.includes('full')) return { id: undefined, state: {} };
      writeFileSync(join(backend.folder, FILE), name === backend.fullAt ? '{"cu' : JSON.stringify(backend.declared));
      if (name !== backend.fullAt) return { id: name, state: inputs };
      backend.calls.push('full');
      failWrite(new Error('error: no space left on device'));
      return { id: undefined, state: {} };
    },
  });
  for (const [key, value] of Object.entries(await Promise.race([program(), failed]))) {
    backend.outputs[key] = [
      await new Promise((resolve) => output(value).apply(resolve)),
      await isSecret(output(value)),
    ];
  }
  await runtime.waitForRPCs();
}

class StackNotFoundError extends Error {}
const stack = {
  name: 'homelab',
  up,
  exportStack: async () => ({ deployment: backend.deployment }),
  refresh: async () => backend.calls.push('refresh'),
  workspace: { removeStack: async () => backend.calls.push('remove') },
};
jest.unstable_mockModule('@pulumi/pulumi/automation/index.js', () => ({
  LocalWorkspace: { create: async () => ({}) },
  PulumiCommand: { get: async () => ({}) },
  StackNotFoundError,
  Stack: {
    select: async () => (backend.deployment ? stack : Promise.reject(new StackNotFoundError())),
    create: async () => stack,
  },
}));

const transact = <T>(work: (transaction: Transaction) => Promise<T>) =>
  storeOn(stackWith(async () => '', backend.folder)).transact(work);

test('each save is written before it resolves, under the stored names, and credentials are secret outputs', async () => {
  const result = await transact(async ({ state, saveCredentials, saveCluster }) => {
    await saveCredentials(CREDENTIALS);
    expect(backend.declared).toEqual({ secrets: '{"token":"new"}', 'host-keys': '{}', keepsakes: '[]' });
    await saveCluster({ machines: {}, outputs: { kubeconfig: 'key', endpoint: 'new', 'admin-host': undefined } });
    expect(backend.declared).toMatchObject({ cluster: 'null', machines: '{}', facilities: 'null' });
    return state.secrets;
  });
  expect(result).toEqual({ token: 'old' });
  expect(backend.outputs).toEqual({ kubeconfig: ['key', true], endpoint: ['new', false] });
  expect(backend.calls).toEqual([]);
});

test('when the work throws, its error is rethrown, and what it has not saved stays as it was', async () => {
  const error = new Error('a node failed');
  const failing = transact(async ({ saveCredentials }) => {
    await saveCredentials(CREDENTIALS);
    throw error;
  });
  await expect(failing).rejects.toBe(error);
  expect(backend.declared).toEqual({ secrets: '{"token":"new"}', 'host-keys': '{}', keepsakes: '[]', machines: '{ }' });
  expect(backend.outputs).toEqual({ endpoint: ['old', false], nodes: ['old', true] });
});

test('a state that cannot be read is refused before the work begins', async () => {
  backend.deployment = { resources: [resource('Secrets', '{}', 2)] };
  const work = jest.fn(async () => undefined);
  await expect(transact(work)).rejects.toThrow(/^state-backend: .*a newer release/);
  expect([work.mock.calls, backend.declared]).toEqual([[], {}]);
});

test.each([
  ['a new stack that stays empty is removed', undefined, async () => undefined, ['remove']],
  ['a stack that was empty before stays', {}, async () => undefined, []],
  ['a new stack with secrets stays', undefined, (given: Transaction) => given.saveCredentials(CREDENTIALS), []],
  ['a new stack that another run has filled stays', undefined, async () => void (backend.deployment = EXISTING), []],
  ["a killed run's pending operations are cleared", { pending_operations: [{}] }, async () => undefined, ['refresh']],
])('%s', async (_title, deployment, work, calls) => {
  backend.deployment = deployment;
  await transact(work);
  expect(backend.calls).toEqual(calls);
});

test('a disk that fills up while the secrets are saved refuses the run', async () => {
  backend.fullAt = 'secrets';
  await expect(transact(({ saveCredentials }) => saveCredentials(CREDENTIALS))).rejects.toThrow(
    /^state-backend: .*no space left on device/,
  );
  expect(readFileSync(join(backend.folder, FILE), 'utf8')).toBe('{}');
});

test('a disk that fills up later leaves a state that holds the secrets', async () => {
  backend.fullAt = 'cluster';
  const saving = transact(async ({ saveCredentials, saveCluster }) => {
    await saveCredentials(CREDENTIALS);
    await saveCluster({ machines: {}, outputs: {} });
  });
  await expect(saving).rejects.toThrow('the state could not be saved: no space left on device');
  expect(JSON.parse(readFileSync(join(backend.folder, FILE), 'utf8')).secrets).toBe('{"token":"new"}');
});
