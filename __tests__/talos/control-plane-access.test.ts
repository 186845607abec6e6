import { expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { accessThrough } from '../../src/distributions/talos/control-plane-access.ts';
import type { NodeApi } from '../../src/distributions/talos/node-api.ts';
import { recordedRun } from '../support/run.ts';

const accessWith = (kubeconfig: object) =>
  accessThrough({ address: '127.0.0.1', text: async () => stringify(kubeconfig) } as unknown as NodeApi, recordedRun());

test("a control plane's credentials come from the kubeconfig that Talos prints", async () => {
  const { credentials } = await accessWith({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'homelab', cluster: { 'certificate-authority-data': btoa('the CA') } }],
    users: [
      { name: 'admin', user: { 'client-certificate-data': btoa('the cert'), 'client-key-data': btoa('the key') } },
    ],
  });
  expect(credentials).toEqual({ ca: 'the CA', cert: 'the cert', key: 'the key' });
});

test('an answer that is no kubeconfig is an error', async () => {
  await expect(accessWith({})).rejects.toThrow('Talos gave no kubeconfig');
});
