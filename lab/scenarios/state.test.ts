// The state and its lock, with the real Pulumi and one host.
import { once } from 'node:events';
import {
  cpSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { expect } from '@jest/globals';
import { addressOf, eventually, execute, loseState, on, STATE, touches, useEmptyHosts } from './support/lab.ts';
import { begin, expectExit, KUBECONFIG, kubectl, kubeObject, up } from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi, pulumiFolder } from './support/pulumi.ts';
import { story } from './support/story.ts';

const STATE_FILE = '.pulumi/stacks/homelab-k8s-bootstrap/homelab.json';
const LOCKS = `.pulumi/locks/${BOOTSTRAP_STACK}`;
const LEASE = '--namespace kube-system lease/homelab-k8s';

const settings = { 'control-planes': [addressOf('h1')], timeout: '3m' };
/** An `up` takes the locks only if it has something to do, such as a new hook. */
const withHook = (run: string, timeout = '3m') => ({ ...settings, timeout, hooks: { 'before-join': [{ run }] } });
const newFolder = () => mkdtempSync(`${process.env.HOME}/state-`);
const exportState = (backend?: string) => pulumi(`stack export --show-secrets --stack ${BOOTSTRAP_STACK}`, backend);
const agentToken = async () => (await on('h1', 'cat /var/lib/rancher/k3s/server/agent-token')).split(':').at(-1);

function copyOfState(folder = newFolder()) {
  cpSync(`${STATE}/.pulumi`, `${folder}/.pulumi`, { recursive: true });
  return folder;
}

/** Pulumi and its plugins run in a workspace, which is inside the run's TMPDIR. */
function processesIn(folder: string) {
  return globSync('/proc/[0-9]*').filter((process) => {
    try {
      return readlinkSync(`${process}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
}

const test = story();

test('a refused first run leaves no stack, so a mistyped passphrase does not stick', async () => {
  await useEmptyHosts(['h1']);
  const mistyped = { HOMELAB_K8S_STATE_PASSPHRASE: 'not the passphrase', HOMELAB_K8S_SSH_USER: 'guest' };
  expect((await expectExit(3, 'up', settings, mistyped)).errors).toContain('sudo');
  expect(globSync(`${STATE}/${STATE_FILE}`)).toEqual([]);
});

test('a killed run leaves its secrets in the state and no process, and the next run clears its lock', async () => {
  const TMPDIR = newFolder();
  const killed = begin('up', settings, { TMPDIR });
  await killed.says('h1: install:');
  expect(processesIn(TMPDIR).length).toBeGreaterThanOrEqual(2);
  killed.signal('SIGKILL');
  await killed.ended;
  await eventually(async () => expect(processesIn(TMPDIR)).toEqual([]));
  const saved = await exportState();

  // This is what a kill in the middle of a save leaves.
  const state = JSON.parse(readFileSync(`${STATE}/${STATE_FILE}`, 'utf8'));
  const { latest } = state.checkpoint;
  const urn = latest.resources.at(-1).urn.replace(/homelab:index:.*/, 'homelab:index:Cluster::cluster');
  latest.pending_operations = [{ type: 'creating', resource: { urn, type: 'homelab:index:Cluster', custom: true } }];
  writeFileSync(`${STATE}/${STATE_FILE}`, JSON.stringify(state));

  expect((await up(settings)).log).toMatch(/lock: clearing the lock of .*, which has died/);
  const token = await agentToken();
  expect(saved).toContain(token);
  const stored = readFileSync(`${STATE}/${STATE_FILE}`, 'utf8');
  expect(stored).not.toContain(token);
  expect(stored).not.toContain('pending_operations');
});

test('with its state lost, up reads the secrets back and restarts nothing', async () => {
  const before = await touches(['h1']);
  loseState();
  const { report } = await up(settings);
  expect(report.changed).toBe(false);
  expect(await exportState()).toContain(await agentToken());
  expect(await touches(['h1'])).toEqual(before);

  expect(JSON.parse(await pulumi(`stack output --json --stack ${BOOTSTRAP_STACK}`))).toEqual({
    'cluster-id': report.clusterId,
    endpoint: report.endpoint,
    kubeconfig: '[secret]',
    nodes: report.nodes,
  });
  const kubeconfig = await pulumi(`stack output kubeconfig --show-secrets --stack ${BOOTSTRAP_STACK}`);
  expect(kubeconfig).toBe(readFileSync(KUBECONFIG, 'utf8').trim());
});

test("the settings can refer to a stack's outputs, and a Pulumi on PATH is used", async () => {
  const fromStack = (output: string) => ({ stack: BOOTSTRAP_STACK, output });
  const noDownloads = {
    PATH: `${pulumiFolder()}:${process.env.PATH}`,
    XDG_CACHE_HOME: newFolder(),
    HOMELAB_K8S_MIRROR: '/nonexistent',
  };
  const { report } = await expectExit(0, 'preview', { 'control-planes': [fromStack('nodes[0].address')] }, noDownloads);
  expect(report.nodes).toMatchObject([{ name: 'h1' }]);

  const misspelt = await expectExit(3, 'preview', { ...settings, 'api-vip': fromStack('endpoints') });
  expect(misspelt.errors).toMatch(/^cluster\.yaml:\d+: api-vip: .* has no output endpoints; did you mean endpoint\?/);
  const secret = await expectExit(3, 'preview', { ...settings, 'api-vip': fromStack('kubeconfig') });
  expect(secret.json + secret.log).not.toContain('client-key-data');
});

test("another run's lock, its Lease and a silent backend are waited for and named, and unlock clears the locks", async () => {
  const unlocked = copyOfState();
  const lock = { pid: 4242, username: 'runner', hostname: 'other-machine', timestamp: new Date().toISOString() };
  mkdirSync(`${STATE}/${LOCKS}`, { recursive: true });
  writeFileSync(`${STATE}/${LOCKS}/other.json`, JSON.stringify(lock));
  const renewTime = new Date().toISOString().replace('Z', '000Z');
  const spec = { holderIdentity: 'third-machine (pid 7)', leaseDurationSeconds: 600, renewTime };
  const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'homelab-k8s' }, spec };
  await kubectl('create --namespace kube-system --filename -', JSON.stringify(lease));
  const server = createServer((socket) => socket.on('error', () => undefined).resume()).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  // The three runs wait at the same time. The time-out also limits reading the state, which a busy machine slows down.
  const impatient = withHook('true', '10s');
  const [locked, leased, silent] = await Promise.all([
    expectExit(3, 'up', impatient),
    expectExit(3, 'up', impatient, { HOMELAB_K8S_STATE_BACKEND: unlocked }),
    expectExit(3, 'up', impatient, {
      HOMELAB_K8S_STATE_BACKEND: `s3://state?endpoint=${endpoint}&region=lab&use_path_style=true`,
      AWS_ACCESS_KEY_ID: 'lab',
      AWS_SECRET_ACCESS_KEY: 'lab',
      AWS_EC2_METADATA_DISABLED: 'true',
    }),
  ]);
  server.close();
  expect(locked.errors).toMatch(/^lock: .*runner@other-machine \(pid 4242\).*`unlock`/);
  expect(leased.errors).toMatch(/^lock: .*Lease: third-machine \(pid 7\).*`unlock`/);
  expect(silent.errors).toMatch(/^state-backend: cannot use the state in s3:.*no answer within/);
  expect(silent.report.phases).toMatchObject([{ name: 'Read the state' }]);

  await expectExit(0, 'unlock', settings);
  expect(readdirSync(`${STATE}/${LOCKS}`)).toEqual([]);
  expect(await kubectl(`get ${LEASE} --ignore-not-found`)).toBe('');
});

test('two runs at once take turns', async () => {
  const counting = withHook('echo ran >>/root/turns');
  await Promise.all([up(counting), up(counting)]);
  expect(await on('h1', 'cat /root/turns')).toBe('ran');
});

test('after Ctrl-C, a run saves the state and releases both locks without waiting for its step', async () => {
  const cancelled = begin('up', withHook('sleep 170; touch /root/finished'));
  await cancelled.says('h1: run-hook:');
  const [, pid] = /\(pid (\d+)\)/.exec((await kubeObject(LEASE)).spec.holderIdentity) ?? [];
  // A terminal signals the whole process group.
  process.kill(-Number(pid), 'SIGINT');
  const { status, errors } = await cancelled.ended;
  expect([status, errors]).toEqual([1, expect.stringContaining('cancelled by SIGINT')]);
  expect(await on('h1', 'ls /root')).not.toContain('finished');
  expect(readdirSync(`${STATE}/${LOCKS}`)).toEqual([]);
  expect(await kubectl(`get ${LEASE} --ignore-not-found`)).toBe('');
  const [update] = JSON.parse(await pulumi(`stack history --json --stack ${BOOTSTRAP_STACK}`));
  expect(update.result).toBe('succeeded');
});

test('a wrong passphrase stops the run, which does not start afresh', async () => {
  const { errors } = await expectExit(3, 'up', settings, { HOMELAB_K8S_STATE_PASSPHRASE: 'not the passphrase' });
  expect(errors).toMatch(/^state-passphrase: does not open the state/);
});

test('a full disk is reported and leaves the state intact, and a truncated state can be restored', async () => {
  const disk = newFolder();
  const file = `${disk}/${STATE_FILE}`;
  const onDisk = { HOMELAB_K8S_STATE_BACKEND: disk };
  await execute('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', disk]);
  try {
    copyOfState(disk);
    const before = readFileSync(file, 'utf8');
    expect(() => writeFileSync(`${disk}/filler`, Buffer.alloc(2 ** 23))).toThrow('ENOSPC');
    expect((await expectExit(3, 'destroy', settings, onDisk)).errors).toContain('no space left on device');
    expect(readFileSync(file, 'utf8')).toBe(before);

    // Pulumi leaves this when the disk fills up during a write, and the run is killed before it can repair the state.
    rmSync(`${disk}/filler`);
    truncateSync(file, 4096);
    writeFileSync(`${disk}/${LOCKS}/other.json.1.tmp`, '');
    const { errors } = await expectExit(3, 'up', settings, onDisk);
    expect(errors).toContain(`state: ${file} is cut short`);
    await execute('sh', ['-c', /`(cp .*)`/.exec(errors)?.[1] ?? 'false']);

    // This refusal comes from under the lock, so the state has opened. Nothing in the state may change.
    const contents = async () => {
      const resources: Record<string, unknown>[] = JSON.parse(await exportState(`file://${disk}`)).deployment.resources;
      return Object.fromEntries(resources.map(({ urn, outputs }) => [urn, outputs]));
    };
    const restored = await contents();
    expect((await expectExit(3, 'destroy', settings, onDisk)).errors).toMatch(/^confirm: /m);
    expect(await contents()).toEqual(restored);
  } finally {
    await execute('umount', [disk]);
  }
});
