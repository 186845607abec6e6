import { expect, test } from '@jest/globals';
import { whenUnlocked } from '../../src/stacks/lock.ts';
import { readState } from '../../src/stacks/state.ts';
import { thisProcess } from '../../src/system/process-identity.ts';
import { recordedRun } from '../support/run.ts';

/** A Pulumi CLI that gives one answer. */
function answering(answer: object | Error, asked: string[] = []) {
  return {
    folder: '',
    bin: undefined,
    environment: { PULUMI_BACKEND_URL: 's3://state' },
    ask: async (command: string) => {
      asked.push(command);
      if (answer instanceof Error) throw answer;
      return JSON.stringify(answer);
    },
  };
}

function exported(format: number) {
  const secret = (content: object) => ({
    '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
    plaintext: JSON.stringify(JSON.stringify(content)),
  });
  const node = {
    name: 'cp1',
    role: 'control-plane',
    address: '192.0.2.11',
    port: 22,
    user: 'root',
    nodeIp: '192.0.2.11',
  };
  const resources = [
    { type: 'homelab:index:Secrets', outputs: { format, content: secret({ token: 'a', agentToken: 'b' }) } },
    { type: 'homelab:index:HostKeys', outputs: { format, content: secret({ '192.0.2.11': 'ssh-ed25519 AAAA' }) } },
    {
      type: 'homelab:index:Cluster',
      outputs: { format, content: secret({ clusterId: 'id', authority: 'ca', nodes: [node] }) },
    },
  ];
  return { version: 3, deployment: { resources } };
}

test('state of format 1 opens whole', async () => {
  expect(await readState(answering(exported(1)), 'homelab')).toMatchObject({
    secrets: { token: 'a', agentToken: 'b' },
    pins: { '192.0.2.11': 'ssh-ed25519 AAAA' },
    record: { clusterId: 'id', authority: 'ca', nodes: [{ name: 'cp1' }] },
  });
});

test('state that a newer release wrote is refused', async () => {
  await expect(readState(answering(exported(2)), 'homelab')).rejects.toThrow('a newer release');
});

test('situation 40: only "no such stack" means that there is no state', async () => {
  expect(await readState(answering(new Error("no stack named 'homelab' found")), 'homelab')).toMatchObject({
    exists: false,
  });
  await expect(readState(answering(new Error('connection refused')), 'homelab')).rejects.toThrow(
    /^state-backend: cannot use/,
  );
  await expect(readState(answering(new Error('incorrect passphrase')), 'homelab')).rejects.toThrow(
    /^state-passphrase: /,
  );
});

test.each([
  ['a live process on this machine', thisProcess().host, process.pid, []],
  ['a process on another machine', 'elsewhere', 2 ** 22 + 1, []],
  ['a dead process on this machine', thisProcess().host, 2 ** 22 + 1, ['cancel']],
])('situation 39: the lock of %s', async (_name, host, pid, cleared) => {
  const asked: string[] = [];
  const operation = async () => {
    if (asked.includes('cancel')) return 'done';
    throw new Error(
      `the stack is currently locked by 1 lock(s).\n  a.json: created by me@${host} (pid ${pid}) at 2026-01-01T00:00:00Z`,
    );
  };
  const result = await whenUnlocked(recordedRun({ timeoutMs: 0 }), answering({}, asked), 'homelab', operation).catch(
    String,
  );
  expect(asked).toEqual(cleared);
  expect(result).toMatch(cleared.length > 0 ? 'done' : new RegExp(`me@${host} \\(pid ${pid}\\).*\`unlock\``));
});
