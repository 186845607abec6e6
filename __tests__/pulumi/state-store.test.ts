import { expect, test } from '@jest/globals';
import { EMPTY_STATE } from '../../src/engine/state.ts';
import { pulumiErrorIn } from '../../src/pulumi/workspace.ts';
import { recordedRun } from '../support/run.ts';
import { exportedSecret, stackWith } from '../support/pulumi-stack.ts';
import { storeOn } from './store.ts';

const NO_STACK = new Error("no stack named 'homelab' found");

/** A store whose Pulumi CLI gives one answer to every command, and records the commands. */
function answering(answer: object | Error) {
  const [commands, run]: [string[], ReturnType<typeof recordedRun>] = [[], recordedRun()];
  const exec = async (...args: string[]) => {
    commands.push(args.join(' '));
    if (answer instanceof Error) throw answer;
    return JSON.stringify(answer);
  };
  return { store: storeOn(stackWith(exec, undefined, run)), commands, log: run.lines };
}

function exported(format: number) {
  const resource = (type: string, content: object) => ({
    urn: type,
    type: `homelab:index:${type}`,
    custom: true,
    outputs: { format, content: exportedSecret(JSON.stringify(content)) },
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
    resource('Secrets', { token: 'a', agentToken: 'b' }),
    resource('HostKeys', { '192.0.2.11': 'ssh-ed25519 AAAA' }),
    resource('Cluster', { clusterId: 'id', authority: 'ca', nodes: [node] }),
  ];
  return { version: 3, deployment: { resources } };
}

test('a state of format 1 is read completely', async () => {
  expect(await answering(exported(1)).store.read()).toMatchObject({
    secrets: { token: 'a', agentToken: 'b' },
    hostKeys: { '192.0.2.11': 'ssh-ed25519 AAAA' },
    record: { clusterId: 'id', authority: 'ca', nodes: [{ name: 'cp1' }] },
  });
});

test('a state that a newer release wrote is refused', async () => {
  await expect(answering(exported(2)).store.read()).rejects.toThrow('a newer release');
});

test('only "no such stack" means that there is no state', async () => {
  expect(await answering(NO_STACK).store.read()).toEqual(EMPTY_STATE);
  await expect(answering(new Error('connection refused')).store.read()).rejects.toThrow(/^state-backend: cannot use/);
  await expect(answering(new Error('incorrect passphrase')).store.read()).rejects.toThrow(/^state-passphrase: /);
});

test.each([
  [exported(1), 'found'],
  [NO_STACK, 'there is none yet'],
])('the log says once whether there is a state (%#)', async (answer, words) => {
  const { store, log } = answering(answer);
  await store.read();
  await store.read();
  expect(log).toEqual([`state: ${words} for homelab in BACKEND`]);
});

test('remove and unlock act on both stacks, and only on stacks that exist', async () => {
  const changesBy = async (answer: object) => {
    const { store, commands } = answering(answer);
    await store.unlock();
    return [await store.remove(), commands.filter((command) => !command.startsWith('stack export'))];
  };
  const [cancel, remove] = ['cancel --yes --stack homelab', 'stack rm --force --yes --stack homelab'];
  expect(await changesBy(exported(1))).toEqual([true, [cancel, cancel, remove, remove]]);
  expect(await changesBy(NO_STACK)).toEqual([false, []]);
});

test.each([
  [
    'code: 255\n stderr: error: 2 errors occurred:\n    1) mkdir a: read-only file system\n    2) Unknown\n err?: Error',
    'mkdir a: read-only file system; Unknown',
  ],
  [
    'code: -2\n stdout: \n stderr: Command was killed with SIGKILL (Forced termination): pulumi up\nUpdating (homelab):',
    'Pulumi was killed with SIGKILL',
  ],
])("an error is reported without Pulumi's transcript (%#)", (printed, reported) => {
  expect(pulumiErrorIn(new Error(printed))).toBe(reported);
});
