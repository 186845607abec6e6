// The life of a Talos cluster on three machines that start in maintenance mode. The tests build on one another.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect } from '@jest/globals';
import { parse, stringify } from 'yaml';
import {
  addressOf,
  contentsOf,
  CONTROL_PLANES,
  eventually,
  execute,
  loseState,
  STATE,
  useEmptyHosts,
  VIP,
} from './support/lab.ts';
import {
  clusterId,
  confirming,
  expectDrift,
  expectExit,
  expectNoDrift,
  kubectl,
  kubeObject,
  readyNodes,
} from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { story } from './support/story.ts';
import {
  bootTalos,
  expectMaintenance,
  onTalos,
  patchOnTalos,
  readOnTalos,
  talosctl,
  TALOSCONFIG,
  WITHOUT_SSH,
} from './support/talos.ts';

const chapter = story();
const folder = mkdtempSync(`${process.env.HOME}/talos-`);
const [h1, h2, h3] = CONTROL_PLANES.map(addressOf);
const node = (host: string, talos = {}) => ({ name: host, address: addressOf(host), talos });
const SECOND_DISK = { 'install-disk': '/dev/sdb' };
const NEEDS_REBOOT = { machine: { env: { TZ: 'UTC' } } };

function inlineConfigMap(data: object) {
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mine' }, data };
  return { cluster: { inlineManifests: [{ name: 'mine', contents: JSON.stringify(configMap) }] } };
}

const settings = {
  distribution: 'talos',
  'control-planes': [node('h1'), node('h2'), node('h3', SECOND_DISK)],
  'api-vip': VIP,
  'talos-version': 'v1.12.6',
  talos: {
    'kubernetes-version': '1.33.4',
    patches: [inlineConfigMap({ changed: 'old', dropped: 'old', edited: 'old' })],
  } as Record<string, unknown>,
  backups: { to: `${folder}/backups` },
  timeout: '3m',
};

let id: string;
let secrets: string;

const run = (status: number, command: string, confirm = '', env = {}, more = {}) =>
  expectExit(status, command, { ...settings, ...more }, confirming(confirm, { ...WITHOUT_SSH, ...env }));
const up = (confirm = '') => run(0, 'up', confirm);
const only = (steps: string[], verbs: string) => steps.filter((step) => verbs.split(' ').includes(step.split(' ')[0]));
const onEach = (addresses: string[], ...args: string[]) => Promise.all(addresses.map((one) => onTalos(one, ...args)));
const bootIds = (...addresses: string[]) => onEach(addresses, 'read', '/proc/sys/kernel/random/boot_id');
const configOf = (address: string) => onTalos(address, 'get', 'machineconfigs', '--output=yaml');
const etcdMembers = async (address: string) => (await onTalos(address, 'etcd', 'members')).match(/\bh\d\b/g)?.sort();
const write = (name: string) => kubectl(`create configmap ${name}`);
const written = async () => (await kubectl('get configmaps --output name')).match(/\b(early|late)\b/g);

beforeAll(async () => {
  await useEmptyHosts([]);
  await Promise.all([bootTalos(['h1', 'h2']), bootTalos(['h3'], '--two-disks')]);
});

chapter('a machine with two disks and a patch that Talos refuses are both reported', async () => {
  const nodes = [node('h1'), node('h2', { patches: [{ machine: { sysctl: { a: 'b' } } }] }), node('h3')];
  const { errors } = await run(3, 'preview', '', {}, { 'control-planes': nodes });
  expect(errors).toMatch(/^h3: talos.install-disk must name the disk to erase. It has \/dev\/sda .* and \/dev\/sdb/m);
  expect(errors).toMatch(/^h2: Talos refuses its own talos.patches\[0\]: .*machine.sysctl/m);
});

chapter('up installs Talos and founds a cluster, and no secret is logged or stored in clear', async () => {
  const { log, json } = await up();
  expect(await readyNodes()).toEqual(CONTROL_PLANES);
  expect(await kubectl('config view')).toContain(`server: https://${VIP}:6443`);
  id = await clusterId();

  const outputs = JSON.parse(await pulumi(`stack output --json --show-secrets --stack ${BOOTSTRAP_STACK}`));
  secrets = outputs['talos-secrets'];
  writeFileSync(TALOSCONFIG, outputs.talosconfig);
  expect(await etcdMembers(h2)).toEqual(CONTROL_PLANES);
  expect(await readOnTalos(h3, 'systemdisks')).toMatchObject({ 'system-disk': { devPath: '/dev/sdb' } });

  const { certs, trustdinfo } = parse(secrets);
  const everything = log + json + contentsOf(STATE);
  expect([certs.os.key, certs.k8s.key, trustdinfo.token].filter((secret) => everything.includes(secret))).toEqual([]);
});

chapter('a second up changes nothing, and shell has talosctl', async () => {
  const snapshot = () => Promise.all([bootIds(h1, h2, h3), onEach([h1, h2, h3], 'get', 'machineconfigs')]);
  const before = await snapshot();
  expect((await up()).report).toMatchObject({ changed: false, steps: [] });
  expect(await snapshot()).toEqual(before);

  writeFileSync(`${folder}/cluster.yaml`, stringify(settings));
  const printed = await execute('homelab-k8s', ['shell', '--config', `${folder}/cluster.yaml`], {
    input: 'command -v talosctl; talosctl get hostname',
    env: { ...WITHOUT_SSH, SHELL: 'sh' },
  });
  expect(printed).toMatch(/homelab-k8s\/talosctl\/[^]*\bh1\b/);
});

chapter(
  'the stand-in passes talosctl health, and refuses a privileged pod and a change that needs a reboot',
  async () => {
    expect(await onTalos(h1, 'health', '--wait-timeout=3m')).toContain('all k8s nodes to report schedulable: OK');
    await expect(kubectl('run risky --image=localhost/busybox:lab --privileged')).rejects.toThrow(
      'violates PodSecurity "baseline:latest"',
    );
    expect(await patchOnTalos(h3, [NEEDS_REBOOT], '--dry-run')).toMatch(/with a reboot[^]*\n\+ +TZ: UTC/);
    await expect(patchOnTalos(h3, [NEEDS_REBOOT], '--mode=no-reboot')).rejects.toThrow('in immediate mode');
  },
);

chapter('drift names changed keys without their values, whether they take a reboot, and a failed volume', async () => {
  const provisioning = { diskSelector: { match: '!system_disk' }, minSize: '10GiB' };
  const volume = { apiVersion: 'v1alpha1', kind: 'UserVolumeConfig', name: 'data', provisioning };
  await patchOnTalos(h2, [{ machine: { nodeLabels: { room: 'attic-4711' } } }, volume]);
  await eventually(async () => expect(await kubectl('get nodes -l room -o name')).toBe('node/h2'));

  const nodes = [node('h1'), node('h2'), node('h3', { patches: [NEEDS_REBOOT] })];
  const { log, json } = await expectDrift({ ...settings, 'control-planes': nodes }, WITHOUT_SSH, [
    /^hosts up h2: .*machine.nodeLabels.room.*which takes no reboot$/,
    /^hosts manual h2: the volume u-data is not mounted at \/var\/mnt\/data \(failed: no disks matched selector/,
    /^hosts up h3: .*machine.env.TZ, which takes a reboot$/,
  ]);
  expect(log + json).not.toContain('attic-4711');
});

chapter('up heals a wiped first control plane, and reverts the manual patch without a reboot', async () => {
  const before = await bootIds(h2, h3);
  await bootTalos(['h1']);
  expect(only((await up()).steps, 'found forget join')).toEqual(['forget h1', 'join h1']);
  expect([await readyNodes(), await etcdMembers(h1), await clusterId()]).toEqual([CONTROL_PLANES, CONTROL_PLANES, id]);
  expect(await configOf(h2)).not.toContain('attic-4711');
  expect(await bootIds(h2, h3)).toEqual(before);
});

chapter('the stand-in leaves etcd on a graceful reset, and refuses to upgrade one of two members', async () => {
  await write('early');
  const reset = ['reset', '--reboot', '--system-labels-to-wipe=STATE,EPHEMERAL', '--timeout=3m'];
  await talosctl(['--endpoints', h2, '--nodes', h3, ...reset], TALOSCONFIG);
  await expectMaintenance(h3);
  expect(await etcdMembers(h2)).toEqual(['h1', 'h2']);
  await expect(onTalos(h2, 'upgrade', '--image=ghcr.io/siderolabs/installer:v1.12.7')).rejects.toThrow(
    'insufficient to maintain quorum',
  );
});

chapter('after the quorum is lost, restore brings the cluster back from the last control plane', async () => {
  await bootTalos(['h1']);
  settings['control-planes'] = [node('h2')];
  await run(0, 'restore', 'homelab', { HOMELAB_K8S_SNAPSHOT: 'h2' });
  expect([await written(), await etcdMembers(h2), await clusterId()]).toEqual([['early'], ['h2'], id]);
  expect(await configOf(h2)).not.toContain('force-new-cluster');
});

chapter('one up upgrades Talos and Kubernetes, adds an extension, and updates the objects of manifests', async () => {
  await kubectl('patch configmap/mine --patch {"data":{"edited":"by-hand"}}');
  const proxy = { cluster: { proxy: { extraArgs: { 'metrics-bind-address': '0.0.0.0:10249' } } } };
  settings['talos-version'] = 'v1.12.7';
  settings.talos = {
    'kubernetes-version': '1.34.3',
    extensions: ['intel-ucode'],
    patches: [NEEDS_REBOOT, proxy, inlineConfigMap({ changed: 'new', edited: 'old' })],
  };
  const { steps } = await up('h1,h3');
  expect(only(steps, 'reboot upgrade refresh')).toEqual(['reboot h2', 'upgrade h2', 'refresh homelab']);

  expect(await readOnTalos(h2, 'versions')).toEqual({ version: { version: 'v1.12.7' } });
  expect(await onTalos(h2, 'get', 'extensions')).toMatch(/intel-ucode[^]*schematic/);
  expect((await kubectl('get nodes')).match(/v1\.\S+/g)).toEqual(['v1.34.3']);
  const kubeProxy = await kubectl('get daemonset/kube-proxy --namespace kube-system --output yaml');
  expect(kubeProxy).toContain('kube-proxy:v1.34.3');
  expect(kubeProxy).toContain('--metrics-bind-address=0.0.0.0:10249');
  expect((await kubeObject('configmap/mine')).data).toEqual({ changed: 'new', edited: 'by-hand' });
  await eventually(() => expectNoDrift(settings, WITHOUT_SSH));
});

chapter('with the state lost, a backup alone opens the node and restores the cluster', async () => {
  const [{ location }] = (await run(0, 'backup')).report.backups;
  expect(readFileSync(location).includes(parse(secrets).trustdinfo.token)).toBe(false);
  await write('late');
  loseState();
  await run(0, 'restore', 'homelab', { HOMELAB_K8S_SNAPSHOT: location });
  expect([await written(), await readyNodes(), await clusterId()]).toEqual([['early'], ['h2'], id]);
});

chapter('destroy returns the node to maintenance mode, and Talos stays on its disk', async () => {
  await run(0, 'destroy', 'homelab');
  await expectMaintenance(h2);

  // An installed Talos ignores the install disk.
  const file = `${folder}/other/controlplane.yaml`;
  const flags = ['--install-disk=/dev/none', '--kubernetes-version=1.34.3', `--output=${folder}/other`];
  await talosctl(['gen', 'config', 'other', `https://${h2}:6443`, ...flags]);
  await talosctl(['apply-config', '--insecure', '--nodes', h2, '--file', file]);
  const version = await eventually(() => talosctl(['-e', h2, '-n', h2, 'version'], `${folder}/other/talosconfig`));
  expect(version).toMatch(/Server:[^]*Tag: +v1\.12\.7/);
  await expect(onTalos(h2, 'version')).rejects.toThrow(/certificate/);
});
