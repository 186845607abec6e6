import { createServer } from 'node:net';
import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { main } from '../../src/cli/main.ts';
import { COMMANDS } from '../../src/settings/schema.ts';
import { listen } from '../support/loopback.ts';
import { printedBy } from '../support/printed.ts';
import { scratchFolder, setVariables, type Files } from '../support/scratch.ts';

function run(line: string, files: Files = {}) {
  const folder = scratchFolder(files);
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(folder);
  return printedBy(() => main(line.split(' '))).finally(() => cwd.mockRestore());
}

const VALIDATE = 'validate --control-planes 192.0.2.11';

beforeEach(() => setVariables({}));

test('good settings exit with 0, and show how the nodes were read', async () => {
  const { result, stdout, stderr } = await run('validate --workers w1=192.0.2.21', {
    'cluster.yaml': 'control-planes: 192.0.2.11',
  });
  expect([result, stderr.trim()]).toEqual([0, 'The settings are valid.']);
  expect(stdout).toMatch(/192.0.2.11 +control-plane.*\nw1 +worker +192.0.2.21/);
});

test('a flag overrides its variable', async () => {
  setVariables({ HOMELAB_K8S_CLUSTER_NAME: 'variable' });
  expect(JSON.parse((await run(`${VALIDATE} --cluster-name=flag --json`)).stdout).cluster).toBe('flag');
});

test('bad settings exit with 3 in under two seconds, with no connection made', async () => {
  const connected = jest.fn();
  const place = `127.0.0.1:${(await listen(createServer(connected))).port}`;
  setVariables({ HOMELAB_K8S_STATE_PASSPHRASE: 'open sesame' });
  const start = process.cpuUsage();
  const { result, stdout, stderr } = await run(`up --control-planes ${place} --mirror http://${place} --cni calico`);
  // Processor time, since a busy machine stretches the clock's.
  const { user, system } = process.cpuUsage(start);
  expect((user + system) / 1e6).toBeLessThan(2);
  expect([result, stdout, connected.mock.calls]).toEqual([3, '', []]);
  expect(stderr.trim()).toBe(
    'error: --cni: expected flannel, cilium or none, not "calico"\nRefused, with 1 problem. Nothing was changed.',
  );
});

test.each([
  [VALIDATE, 0],
  ['render --control-planes 192.0.2.11', 0],
  ['validate', 3],
  [`${VALIDATE} --bogus 1`, 3],
])('with --json, "%s" prints one object and nothing else', async (line, exitCode) => {
  const { result, stdout } = await run(`${line} --json`);
  const list = expect.any(Array);
  expect(result).toBe(exitCode);
  expect(JSON.parse(stdout)).toMatchObject({
    exitCode,
    changed: false,
    nodes: list,
    steps: list,
    findings: list,
    errors: list,
  });
});

test.each([
  ['valdate', 'did you mean validate?'],
  [`${VALIDATE} --worker 192.0.2.21`, '--worker: unknown flag; did you mean --workers?'],
  [`${VALIDATE} 192.0.2.12`, 'separate a list by commas'],
  [`${VALIDATE} --workers 192.0.2.21 --workers 192.0.2.22`, '--workers: is given more than once'],
  [`${VALIDATE} --workers`, 'argument missing'],
])('"%s" is refused with advice', async (line, advice) => {
  const { result, stderr } = await run(line);
  expect(stderr).toContain(advice);
  expect(result).toBe(3);
});

test.each([
  ['--sudo-password hunter2', 'use --sudo-password-file or HOMELAB_K8S_SUDO_PASSWORD'],
  ['--sudo-password=hunter2', 'must not be on the command line'],
  ['--sudo-password --hunter2', 'must not be on the command line'],
  ['--sudo-password-file hunter2', 'expected a file that holds the secret'],
  ['--ssh-private-key-file key', 'expected the text of a private key'],
])('"%s" is refused without repeating the secret', async (words, advice) => {
  const { result, stdout, stderr } = await run(`${VALIDATE} --json ${words}`, { key: 'hunter2' });
  expect(stderr).toContain(advice);
  expect(stdout + stderr).not.toContain('hunter2');
  expect(result).toBe(3);
});

test('--help lists the commands, and for a secret only its file', async () => {
  const { result, stdout } = await run('--help');
  for (const word of [...Object.keys(COMMANDS), '--workers <value>', '--k3s-token-file <path>']) {
    expect(stdout).toContain(word);
  }
  expect(stdout).not.toMatch(/--(k3s-token|sudo-password|ssh-private-key|[\w-]+-passphrase) /);
  expect(result).toBe(0);
});

test('--help gives the defaults', async () => {
  const help = (await run('--help')).stdout.replace(/\s+/g, ' ');
  expect(help).toMatch(/--ssh-user <value> [^-]* Default: ubuntu\. --/);
  expect(help).toMatch(/--fail-on-drift <value> [^-]* Default: true\. -/);
});

test('--version beside a command is refused', async () => {
  const { result, stdout, stderr } = await run(`${VALIDATE} --version 1.33.4`);
  expect([result, stdout]).toEqual([3, '']);
  expect(stderr).toContain('error: --version');
});

describe('render', () => {
  const file = `control-planes: cp1=192.0.2.11
workers: w1=192.0.2.21
k3s:
  control-planes: {etcd-s3-access-key: {env: ACCESS}, etcd-s3-secret-key: {file: s3}}
  registries: {file: registries.yaml}
`;

  test.each(['hunter2', `hunter2 it's "so" \\ #1`, 'hunter2: "so"', 'hunter2\nhunter3', 'hunter2\u0085\x7f\x1b'])(
    'shows the files of each node, but not the secret %j',
    async (secret) => {
      setVariables({ ACCESS: 'access-hunter', HOMELAB_K8S_K3S_TOKEN: 'token-hunter' });
      const registries = JSON.stringify({ configs: { nas: { auth: { username: 'me', password: `r-${secret}` } } } });
      const { result, stdout } = await run('render', {
        'cluster.yaml': file,
        s3: `${secret}\n`,
        'registries.yaml': registries,
      });
      expect(result).toBe(0);
      expect(stdout).toContain('==> w1: /etc/rancher/k3s/registries.yaml <==');
      for (const key of ['token', 'password', 'etcd-s3-access-key', 'etcd-s3-secret-key']) {
        expect(stdout).toMatch(new RegExp(`${key}: \\W*\\[secret\\]`));
      }
      expect(stdout).not.toContain('hunter');
    },
  );
});
