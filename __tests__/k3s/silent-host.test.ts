import { Duplex } from 'node:stream';
import { afterEach, expect, jest, test } from '@jest/globals';
import { K3s } from '../../src/distributions/k3s/k3s.ts';
import { logIn } from '../../src/system/ssh/connect.ts';
import { recordedRun } from '../support/run.ts';
import { nodeSettingsFor } from './host.ts';

afterEach(() => void jest.useRealTimers());

test('a host that accepts the connection and then says nothing counts as not answering', async () => {
  const { cluster, options, node } = nodeSettingsFor();
  const silent = new Duplex({ read: () => undefined, write: (_chunk, _encoding, done) => done() });
  const login = { identity: { type: 'agent', agent: '' }, hostKeys: { algorithmsFor: () => ['ssh-ed25519'] } };
  const ssh = { run: () => logIn(silent, node, login as never) };
  jest.useFakeTimers();

  const observation = new K3s(cluster, options, { run: recordedRun(), ssh } as never).observe(node);
  await jest.advanceTimersByTimeAsync(20_000);
  expect(await observation).toEqual({ absence: { kind: 'silent', cause: 'no answer within 20 s' } });
});
