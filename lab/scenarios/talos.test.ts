// A Talos cluster on machines that wait in maintenance mode, from nothing to nothing. The tests build on one another.
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { parse, stringify } from 'yaml';
import {
  addressOf,
  contentsOf,
  CONTROL_PLANES,
  eventually,
  execute,
  HOSTS,
  lab,
  loseState,
  STATE,
  VIP,
  wipeEverything,
} from './support/lab.ts';
import {
  begin,
  clusterId,
  confirming,
  expectDrift,
  expectExit,
  expectNoDrift,
  killAt,
  kubectl,
  kubeObject,
  readyNodes,
} from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { story } from './support/story.ts';
import { bootTalos, expectMaintenance, onTalos, readOnTalos, TALOSCONFIG, WITHOUT_SSH } from './support/talos.ts';

const chapter = story();
const folder = mkdtempSync(`${process.env.HOME}/talos-`);
const node = (host: string, talos = {}) => ({ name: host, address: addressOf(host), talos });
const SECOND_DISK = { 'install-disk': '/dev/sdb' };
const settings = {
  distribution: 'talos',
  'control-planes': CONTROL_PLANES.map((host) => node(host)),
  workers: [node('h4'), node('h5', SECOND_DISK)],
  'api-vip': VIP,
  'talos-version': 'v1.12.6',
  talos: { 'kubernetes-version': '1.33.4' } as Record<string, unknown>,
  backups: { to: `${folder}/backups` },
  timeout: '3m',
};

let id: string;
let secrets: string;

const run = (status: number, command: string, confirm = '', env = {}, more = {}) =>
  expectExit(status, command, { ...settings, ...more }, confirming(confirm, { ...WITHOUT_SSH, ...env }));
const up = (confirm = '') => run(0, 'up', confirm);
const only = (steps: string[], verbs: string) => steps.filter((step) => verbs.split(' ').includes(step.split(' ')[0]));
const onEach = (hosts: string[], ...args: string[]) =>
  Promise.all(hosts.map((host) => onTalos(addressOf(host), ...args)));
const bootIds = (hosts = HOSTS) => onEach(hosts, 'read', '/proc/sys/kernel/random/boot_id');
const touches = async () => [await bootIds(), await onEach(HOSTS, 'get', 'machineconfigs')];
const etcdMembers = async (host: string) =>
  (await onTalos(addressOf(host), 'etcd', 'members')).match(/\bh\d\b/g)?.sort();
const write = (name: string) => kubectl(`create configmap ${name}`);
const written = async () => (await kubectl('get configmaps --output name')).match(/\b(early|late)\b/g);

beforeAll(async () => {
  await wipeEverything();
  await Promise.all([bootTalos(HOSTS.slice(0, 4)), bootTalos(['h5'], '--two-disks')]);
});

afterAll(wipeEverything);

chapter('a disk is never guessed, and a patch that Talos refuses is named, before any node is touched', async () => {
  const workers = [node('h4', { patches: [{ machine: { sysctl: { a: 'b' } } }] }), node('h5')];
  const { errors } = await run(3, 'up', '', {}, { workers });
  expect(errors).toMatch(/^h5: talos.install-disk must name the disk to erase. It has \/dev\/sda .* and \/dev\/sdb/m);
  expect(errors).toMatch(/^h4: Talos refuses its own talos.patches\[0\]: .*machine.sysctl/m);
  await Promise.all(HOSTS.map((host) => expectMaintenance(addressOf(host))));
});

chapter('after a run that was killed while the first node was installing, up gives 3+2 Ready nodes', async () => {
  const isConfigured = () => eventually(() => lab(['ssh', 'h1', 'test -e /system/state/config.yaml']));
  await killAt('h1: found:', begin('up', settings, WITHOUT_SSH), isConfigured);
  await eventually(() => lab(['ssh', 'h1', 'test -e /run/talos/log/kubelet.log']));

  const { log, json } = await up();
  expect(await readyNodes()).toEqual(HOSTS);
  id = await clusterId();

  const outputs = JSON.parse(await pulumi(`stack output --json --show-secrets --stack ${BOOTSTRAP_STACK}`));
  secrets = outputs['talos-secrets'];
  writeFileSync(TALOSCONFIG, outputs.talosconfig);
  expect(await etcdMembers('h2')).toEqual(CONTROL_PLANES);
  expect(await readOnTalos(addressOf('h5'), 'systemdisks')).toMatchObject({ 'system-disk': { devPath: '/dev/sdb' } });
  expect((await kubeObject('node/h1')).spec.taints).toMatchObject([{ key: 'node-role.kubernetes.io/control-plane' }]);

  const { certs, trustdinfo } = parse(secrets);
  const everything = log + json + contentsOf(STATE);
  expect([certs.os.key, certs.k8s.key, trustdinfo.token].filter((secret) => everything.includes(secret))).toEqual([]);
});

chapter('a second up changes nothing, there is no drift, and shell has talosctl', async () => {
  const before = await touches();
  expect((await up()).report).toMatchObject({ changed: false, steps: [] });
  await expectNoDrift(settings, WITHOUT_SSH);
  expect(await touches()).toEqual(before);

  writeFileSync(`${folder}/cluster.yaml`, stringify(settings));
  const printed = await execute('homelab-k8s', ['shell', '--config', `${folder}/cluster.yaml`], {
    input: 'command -v talosctl; talosctl get hostname',
    env: { ...WITHOUT_SSH, SHELL: 'sh' },
  });
  expect(printed).toMatch(/homelab-k8s\/talosctl\/[^]*\bh1\b/);
});

chapter('without its secrets a node is refused and never reset, and with them the state is not missed', async () => {
  const before = await touches();
  loseState();
  expect((await run(3, 'up', 'homelab')).errors).toMatch(/h1.*this cluster's secrets do not open it/);
  const talos = { ...settings.talos, secrets: { env: 'SECRETS' } };
  expect((await run(0, 'up', '', { SECRETS: secrets }, { talos })).steps).toEqual([]);
  expect(await touches()).toEqual(before);
});

chapter('the first control plane is wiped, and up heals the same cluster', async () => {
  await bootTalos(['h1']);
  expect(only((await up()).steps, 'found forget join')).toEqual(['forget h1', 'join h1']);
  expect([await readyNodes(), await etcdMembers('h1'), await clusterId()]).toEqual([HOSTS, CONTROL_PLANES, id]);
});

chapter(
  'a patch says whether it reboots, and only then does; one made by hand is drift, without its value',
  async () => {
    const byHand = JSON.stringify({ machine: { nodeLabels: { room: 'attic-4711' } } });
    await onTalos(addressOf('h2'), 'patch', 'machineconfig', '--patch', byHand);
    const drift = await expectDrift(settings, WITHOUT_SSH, [
      /^hosts up h2: .*machine.nodeLabels.room, which takes no reboot$/,
    ]);
    expect(drift.log + drift.json).not.toContain('attic-4711');

    settings.talos.workers = { patches: [{ machine: { sysctls: { 'vm.max_map_count': '262144' } } }] };
    settings.workers[1] = node('h5', { ...SECOND_DISK, patches: [{ machine: { env: { TZ: 'UTC' } } }] });
    const { report } = await run(0, 'preview');
    const reasons = report.steps
      .map(({ subject, reason }: Record<string, string>) => `${subject}: ${reason}`)
      .join('\n');
    expect(reasons).toMatch(/h4.*machine.sysctls.vm.max_map_count, which takes no reboot/);
    expect(reasons).toMatch(/h5.*machine.env.TZ, .*which takes a reboot/);

    const before = await bootIds();
    expect(only((await up()).steps, 'drain reboot uncordon')).toEqual(['drain h5', 'reboot h5', 'uncordon h5']);
    expect((await bootIds()).map((now, index) => now === before[index])).toEqual([true, true, true, true, false]);
  },
);

chapter('a worker and a control plane are removed with consent, out of etcd and into maintenance mode', async () => {
  settings.workers.pop();
  settings['control-planes'].pop();
  expect((await run(3, 'up')).errors).toMatch(/confirm: h3, ?h5$/);
  await up('h3,h5');
  expect([await readyNodes(), await etcdMembers('h1')]).toEqual([
    ['h1', 'h2', 'h4'],
    ['h1', 'h2'],
  ]);
  await Promise.all(['h3', 'h5'].map((host) => expectMaintenance(addressOf(host))));
  await lab(['power-off', 'h5']);

  settings['control-planes'].push(node('h3'));
  await up();
  expect(await etcdMembers('h3')).toEqual(CONTROL_PLANES);
});

const FOUR = HOSTS.slice(0, 4);

chapter('Talos is upgraded and given an extension node by node, after a backup', async () => {
  settings['talos-version'] = 'v1.12.7';
  settings.talos.extensions = ['intel-ucode'];
  expect(only((await up()).steps, 'backup reboot')).toEqual([
    'backup homelab',
    ...FOUR.map((host) => `reboot ${host}`),
  ]);
  for (const host of FOUR) {
    expect(await readOnTalos(addressOf(host), 'versions')).toEqual({ version: { version: 'v1.12.7' } });
    expect(await onTalos(addressOf(host), 'get', 'extensions')).toContain('intel-ucode');
  }
});

chapter('a backup is restored in place', async () => {
  await write('early');
  const [{ location }] = (await run(0, 'backup')).report.backups;
  expect(readFileSync(location).includes(parse(secrets).trustdinfo.token)).toBe(false);
  cpSync(location, `${folder}/kept.backup`);
  await write('late');

  const env = { HOMELAB_K8S_SNAPSHOT: 'latest' };
  expect((await run(3, 'restore', '', env)).errors).toContain('all that h1 keeps on its system disk');
  await run(0, 'restore', 'homelab', env);
  expect([await written(), await readyNodes(), await etcdMembers('h3'), await clusterId()]).toEqual([
    ['early'],
    FOUR,
    CONTROL_PLANES,
    id,
  ]);
});

chapter('with two control planes wiped, the cluster comes back from the third', async () => {
  await write('late');
  await bootTalos(['h1', 'h3']);
  expect((await run(3, 'up')).errors).toMatch(/quorum/);
  await run(0, 'restore', 'homelab', { HOMELAB_K8S_SNAPSHOT: 'h2' });
  expect([await written(), await etcdMembers('h1')]).toEqual([['early', 'late'], CONTROL_PLANES]);
  expect(await onTalos(addressOf('h2'), 'get', 'machineconfigs', '--output=yaml')).not.toContain('force-new-cluster');
});

chapter('after destroy, and with the state lost too, the backup alone brings the cluster back', async () => {
  const withoutH3 = { 'control-planes': [node('h1'), node('h2'), { ...node('h3'), away: true }] };
  expect((await run(0, 'destroy', 'homelab', {}, withoutH3)).findings).toContain(
    'state: is kept, as the only way into h3',
  );
  await run(0, 'destroy', 'homelab');
  await Promise.all(FOUR.map((host) => expectMaintenance(addressOf(host))));
  loseState();

  settings['control-planes'].splice(1);
  await run(0, 'restore', 'homelab', { HOMELAB_K8S_SNAPSHOT: `${folder}/kept.backup` });
  await up('h2,h3');
  expect([await written(), await readyNodes(), await clusterId()]).toEqual([['early'], ['h1', 'h4'], id]);
});

chapter('Kubernetes is upgraded, and kube-proxy with it', async () => {
  settings.talos['kubernetes-version'] = '1.34.3';
  expect(only((await up()).steps, 'upgrade refresh')).toEqual(['upgrade h1', 'upgrade h4', 'refresh homelab']);
  expect((await kubectl('get nodes')).match(/v1\.\S+/g)).toEqual(['v1.34.3', 'v1.34.3']);
  expect(await kubectl('get daemonset/kube-proxy --namespace kube-system --output wide')).toContain(
    'kube-proxy:v1.34.3',
  );
  await eventually(() => expectNoDrift(settings, WITHOUT_SSH));
});

chapter('rebuilding all makes another cluster, which the old secrets do not open', async () => {
  await run(0, 'rebuild', 'homelab', { HOMELAB_K8S_NODES: 'all' });
  expect(await readyNodes()).toEqual(['h1', 'h4']);
  expect(await clusterId()).not.toBe(id);
  await expect(onTalos(addressOf('h1'), 'version')).rejects.toThrow(/certificate/);
});
