import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { beforeEach, expect, jest, test } from '@jest/globals';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { writeNewFiles } from '../../src/cli/init/files.ts';
import { ask } from '../../src/cli/init/questions.ts';
import { main } from '../../src/cli/main.ts';
import { printedBy } from '../support/printed.ts';
import { afterThisTest, scratchFolder, setVariables } from '../support/scratch.ts';

const NODES = ['--control-planes', '192.0.2.11, cp2=pi@192.0.2.12:2222 192.0.2.13'];
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(readFileSync('cluster.schema.json', 'utf8')));

beforeEach(() => {
  setVariables({});
  const argv = jest.replaceProperty(process, 'argv', ['node', resolve('dist/homelab-k8s.js')]);
  const { isTTY } = process.stdin;
  process.stdin.isTTY = false;
  afterThisTest(() => [argv.restore(), (process.stdin.isTTY = isTTY)]);
});

function filesIn(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

async function run(words: string[], folder = scratchFolder()) {
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(folder);
  const printed = await printedBy(() => main(words)).finally(() => cwd.mockRestore());
  return { ...printed, folder, files: filesIn(folder) };
}

test('init writes valid settings with only what was given, the example workflows, and says which secrets to set', async () => {
  const { result, files, stdout, folder } = await run(['init', ...NODES, '--longhorn', 'yes', '--cluster-name', '007']);
  const { 'cluster.yaml': settings, ...workflows } = files;
  expect(result).toBe(0);
  expect(settings).toMatch(/^# yaml-language-server: \$schema=https:\S+\/org\/homelab-k8s\/v1\/cluster.schema.json\n/);
  expect(parse(settings)).toEqual({
    'cluster-name': '007',
    'control-planes': ['192.0.2.11', 'cp2=pi@192.0.2.12:2222', '192.0.2.13'],
    longhorn: true,
  });
  expect(fitsSchema(parse(settings))).toBe(true);
  expect((await run(['validate'], folder)).result).toBe(0);
  expect(Object.values(workflows)).toEqual(Object.values(filesIn('examples/workflows')));
  expect(stdout).toBe('gh secret set SSH_KEY < ~/.ssh/id_ed25519\ngh secret set STATE_PASSPHRASE\n');
});

test('a secret is written nowhere: each step takes it from GitHub, and a command puts it there', async () => {
  setVariables({ HOMELAB_K8S_K3S_TOKEN: 'hunter2-token', HOMELAB_K8S_SSH_USER: 'debian' });
  const secret = join(scratchFolder({ "it's mine": 'hunter2' }), "it's mine");
  const flags = ['--sudo-password-file', secret, '--mirror', 'https://me:hunter2@mirror.example', '--json'];
  const { stdout, stderr, files } = await run(['init', ...NODES, ...flags]);
  expect(JSON.stringify([stdout, stderr, files])).not.toContain('hunter2');
  expect(parse(files['cluster.yaml'])).toHaveProperty('ssh-user', 'debian');
  expect(JSON.parse(stdout)).toMatchObject({ command: 'init', exitCode: 0, changed: true, files: { length: 5 } });
  expect(JSON.parse(stdout).secretCommands).toContain(
    `gh secret set SUDO_PASSWORD < '${secret.replace("'", "'\\''")}'`,
  );
  for (const step of parse(files['.github/workflows/drift.yml']).jobs.repair.steps.slice(1)) {
    expect(step.with).toMatchObject({
      'sudo-password': '${{ secrets.SUDO_PASSWORD }}',
      'k3s-token': '${{ secrets.K3S_TOKEN }}',
      mirror: '${{ secrets.MIRROR }}',
    });
  }
});

test('Talos on Proxmox needs the Proxmox token, and no SSH key', async () => {
  setVariables({ HOMELAB_K8S_PROXMOX_API_TOKEN: 'me@pve!k8s=11111111-1111-1111-1111-111111111111' });
  const flags = ['--control-planes', '192.0.2.11', '--distribution', 'talos', '--state-backend', '/mnt/nas/state'];
  const { stdout, files } = await run(['init', ...flags]);
  expect(stdout).toBe('gh secret set STATE_PASSPHRASE\ngh secret set PROXMOX_API_TOKEN\n');
  expect(JSON.stringify(files)).not.toMatch(/ssh/i);
  expect(parse(files['.github/workflows/backup.yml']).jobs.backup.steps[1].with).toEqual({
    command: 'backup',
    'state-passphrase': '${{ secrets.STATE_PASSPHRASE }}',
    'proxmox-api-token': '${{ secrets.PROXMOX_API_TOKEN }}',
  });
});

test('a fork and another runner go into every workflow', async () => {
  const { files } = await run(['init', ...NODES, '--action', 'me/k8s@main', '--runner', 'attic']);
  expect(JSON.stringify(files)).not.toMatch(/org\/homelab-k8s|self-hosted/);
  expect(parse(files['.github/workflows/backup.yml']).jobs.backup).toMatchObject({
    'runs-on': 'attic',
    steps: [{}, { uses: 'me/k8s@main' }],
  });
});

test.each([
  [[], 'control-planes: '],
  [[...NODES, '--cni', 'calico'], '--cni: expected'],
  [[...NODES, '--wokers', 'w1'], 'did you mean --workers?'],
  [[...NODES, '--confirm', 'w1'], '--confirm: is not for init'],
  [[...NODES, '--runner', '${{ x }}'], '--runner: expected'],
  [[...NODES, '--action', 'me/k8s'], '--action: expected'],
  [[...NODES, '--state-backend', 'state'], 'is emptied between jobs'],
  [['--control-planes', '192.0.2.11', '--distribution', 'talos'], 'state-backend: is required on Talos'],
  [[...NODES, '--workers', '[{address: w1, k3s: {vpn-auth: hunter2}}]'], 'vpn-auth'],
])('%j is refused, and nothing is written', async (flags, message) => {
  const { result, stderr, folder } = await run(['init', ...flags]);
  expect([result, readdirSync(folder)]).toEqual([3, []]);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('hunter2');
});

test('init overwrites nothing, not through a dangling link either, and then writes nothing else', async () => {
  const folder = scratchFolder({ '.github/workflows/drift.yml': 'mine' });
  symlinkSync('elsewhere', join(folder, 'cluster.yaml'));
  const { stdout, files } = await run(['--json', 'init', ...NODES], folder);
  expect(files).toEqual({ '.github/workflows/drift.yml': 'mine' });
  expect(JSON.parse(stdout)).toMatchObject({
    exitCode: 3,
    changed: false,
    errors: [{ subject: 'cluster.yaml' }, { subject: '.github/workflows/drift.yml' }],
  });
});

test('a failed write removes the files written before it', () => {
  const folder = scratchFolder({ taken: 'mine' });
  const files = ['new/file', 'taken'].map((path) => ({ path, content: '' }));
  expect(() => writeNewFiles(folder, files)).toThrow('EEXIST');
  expect([readdirSync(folder), filesIn(folder)]).toEqual([['taken'], { taken: 'mine' }]);
});

test('init asks for what no flag gave, again after a wrong answer, and leaves out what was skipped', async () => {
  const screen = new PassThrough();
  const typed = ['', '', '192.0.2.11', 'none', 'ten', '192.0.2.10', '', 'y', '', '', ''].map((line) => `${line}\n`);
  expect(
    await ask([{ name: 'cluster-name', text: 'attic' }], '/checkout', Readable.from([typed.join('')]), screen),
  ).toEqual([
    { name: 'control-planes', text: '192.0.2.11' },
    { name: 'api-vip', text: '192.0.2.10' },
    { name: 'longhorn', text: 'yes' },
  ]);
  expect(String(screen.read())).toMatch(/^The distribution.*The control planes[^]*expected .*"ten"/);
});

test('for Talos init asks for no SSH user, and asks for a state backend until it is outside the checkout', async () => {
  const screen = new PassThrough();
  const typed = ['', 'talos', '192.0.2.11', '', '', '', 'state', '/mnt/nas/state', '', '', '', ''];
  expect(await ask([], '/checkout', Readable.from([`${typed.join('\n')}\n`]), screen)).toEqual([
    { name: 'distribution', text: 'talos' },
    { name: 'control-planes', text: '192.0.2.11' },
    { name: 'state-backend', text: '/mnt/nas/state' },
  ]);
  expect(String(screen.read())).toMatch(/is required on Talos[^]*is emptied between jobs/);
});

test('the end of input ends the questions', async () => {
  await expect(ask([], '/checkout', Readable.from(['attic\n']), new PassThrough())).rejects.toThrow('was not answered');
});
