import { expect, test } from '@jest/globals';
import { complaintIn } from '../../src/pulumi/pulumi.ts';
import { assertUnchanged, readState, StateMoved, TYPES } from '../../src/pulumi/state.ts';
import { workspaceWith } from '../support/workspace.ts';

/** A Pulumi CLI that gives one answer. */
function answering(answer: object | Error) {
  return workspaceWith(async () => {
    if (answer instanceof Error) throw answer;
    return JSON.stringify(answer);
  });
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

test.each(Object.values(TYPES))('a %s that another run has written or removed meanwhile is noticed', async (type) => {
  const holding = (content?: string) =>
    answering({ deployment: { resources: content ? [{ type, outputs: { format: 1, content } }] : [] } });
  const [withIt, without] = [holding('null'), holding()];
  await assertUnchanged(withIt, 'homelab', await readState(withIt, 'homelab'));
  await expect(assertUnchanged(withIt, 'homelab', await readState(without, 'homelab'))).rejects.toThrow(StateMoved);
  await expect(assertUnchanged(without, 'homelab', await readState(withIt, 'homelab'))).rejects.toThrow(StateMoved);
});

test('when Pulumi lists several errors, their causes are reported', () => {
  const printed =
    'code: 255\n stderr: error: 2 errors occurred:\n    1) mkdir a: read-only file system\n    2) Unknown\n err?: Error';
  expect(complaintIn(new Error(printed))).toBe('mkdir a: read-only file system; Unknown');
});
