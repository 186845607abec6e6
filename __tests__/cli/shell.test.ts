import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { withoutSecrets } from '../../src/cli/shell.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { afterThisTest, scratchFolder } from '../support/scratch.ts';

function open(variables = {}) {
  const folder = scratchFolder();
  const env = { PATH: process.env.PATH, XDG_RUNTIME_DIR: folder, ...variables };
  const child = spawn(process.execPath, ['--import', 'tsx', '__tests__/cli/open-shell.ts'], { env });
  afterThisTest(() => child.stdin.destroy());
  return {
    child,
    status: once(child, 'exit').then(([status]) => status),
    credentials: () => readdirSync(folder),
    /** Types a command that prints once. */
    async type(command: string) {
      child.stdin.write(`${command}\n`);
      return String((await once(child.stdout, 'data'))[0]);
    },
  };
}

test('the shell has a private kubeconfig, outlives Ctrl-C, and its exit code is passed on', async () => {
  const { child, type, status, credentials } = open();
  expect(await type('ls -l "$KUBECONFIG"')).toMatch(/^-rw------- /);
  child.kill('SIGINT');
  child.kill('SIGQUIT');
  expect(JSON.parse(await type('cat "$KUBECONFIG"'))).toMatchObject({ 'current-context': 'homelab' });
  child.stdin.end('exit 7\n');
  expect([await status, credentials()]).toEqual([7, []]);
});

test('on Talos the shell also has a private talosconfig, which is removed with it', async () => {
  const { child, type, status, credentials } = open({ GIVEN_TALOSCONFIG: '{"context":"homelab"}' });
  expect(await type('ls -l "$TALOSCONFIG"')).toMatch(/^-rw------- /);
  expect(await type('cat "$TALOSCONFIG"')).toBe('{"context":"homelab"}\n');
  child.stdin.end();
  expect([await status, credentials()]).toEqual([0, []]);
});

test("while Kubernetes is down the shell has the talosconfig, and kubectl does not fall back on the user's own cluster", async () => {
  const { type } = open({ GIVEN_TALOSCONFIG: '{}', API_IS_DOWN: 'true', KUBECONFIG: '/etc/passwd' });
  expect(await type('echo "$(cat "$TALOSCONFIG") [$(cat "$KUBECONFIG")]"')).toBe('{} []\n');
});

test.each(['SIGHUP', 'SIGTERM'] as const)('%s ends the shell and removes the credentials', async (signal) => {
  const { child, type, status, credentials } = open();
  // An interactive shell ignores SIGTERM too.
  await type('trap "" TERM; echo ready');
  expect(credentials()).toHaveLength(1);
  child.kill(signal);
  expect([await status, credentials()]).toEqual([129, []]);
});

test('a SHELL that does not exist is named, and leaves no credentials', async () => {
  const { child, status, credentials } = open({ SHELL: '/no/such/shell' });
  expect(await text(child.stderr)).toContain('error: shell: /no/such/shell cannot be opened');
  expect([await status, credentials()]).toEqual([1, []]);
});

test("the shell gets the user's variables and the plain settings, but none that may be a secret", () => {
  const redactor = new Redactor();
  redactor.add('hunter2');
  const kept = { EDITOR: 'vi', HOMELAB_K8S_SSH_USER: 'pi' };
  const secrets = {
    HOMELAB_K8S_STATE_PASSPHRASE: 'a',
    HOMELAB_K8S_SSH_KEY: 'misspelt',
    HOMELAB_K8S_MIRROR: 'https://pi:hunter2@mirror.invalid',
  };
  expect(withoutSecrets({ ...kept, ...secrets }, redactor)).toEqual(kept);
});
