// Turns settings into complete machine configurations, and has the real talosctl validate them. No host is needed.
/* eslint-disable no-restricted-imports -- These tests call the product's code, and no stand-in takes part. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { NETWORK, PROXMOX, renderingsOf, TOKEN } from '../../__tests__/talos/fixtures.ts';
import { recordedRun } from '../../__tests__/support/run.ts';
import { formatDocuments, parseDocuments, valueAt } from '../../src/distributions/talos/config-documents.ts';
import { ConfigGenerator } from '../../src/distributions/talos/config-generator.ts';
import { markerIn, restoreMarkIn } from '../../src/distributions/talos/annotations.ts';
import { patchDocuments, type PatchInput } from '../../src/distributions/talos/config-patches.ts';
import type { Bundle } from '../../src/distributions/talos/secrets.ts';
import { Talosctl } from '../../src/distributions/talos/talosctl.ts';
import { adoptionDifferences } from '../../src/distributions/talos/differences.ts';
import { DIALECT, PINNED_KUBERNETES, PINNED_TALOS } from '../../src/distributions/talos/versions.ts';

const VIP = { 'api-vip': '192.0.2.10' };
const VMS = {
  'control-planes': [{ name: 'cp', count: 1, address: '192.0.2.11' }],
  workers: [{ name: 'worker', count: 1, address: 'dhcp' }],
  proxmox: PROXMOX,
};
const IPV6 = { 'control-planes': ['cp=2001:db8::11'], workers: ['worker=2001:db8::21'], 'api-vip': '2001:db8::10' };

const talosctl = new Talosctl(recordedRun(), execFileSync('which', ['talosctl'], { encoding: 'utf8' }).trim());
const generatorOf = (bundle: string) => new ConfigGenerator(async () => talosctl, bundle);
let generator: ConfigGenerator;

beforeAll(async () => {
  const bundle = await talosctl.text(['gen', 'secrets', '--talos-version', DIALECT, '--output-file', '-']);
  generator = generatorOf(bundle);
});

async function validated(rendering: PatchInput) {
  const config = await generator.config(rendering);
  const mode = rendering.platform === 'metal' ? 'metal' : 'cloud';
  await talosctl.call(['validate', '--strict', '--mode', mode, '--config', 'config'], { files: { config } });
  return parseDocuments(config);
}

/** Each node's configuration as one tree, with further documents under the key KIND or KIND/NAME. */
async function configsOf(settings: object, files = {}) {
  const configs = await Promise.all(renderingsOf(settings, files).map(validated));
  return configs.map((documents) => valueAt(documents) as Record<string, Record<string, unknown>>);
}

const refusalOf = (settings: object) =>
  generator.config(renderingsOf(settings)[0]).then(
    () => 'accepted',
    (error: Error) => error.message,
  );

test('by default a node has its name, disk and marker, and asks DHCP for its address', async () => {
  const [cp, worker] = await configsOf({});
  expect(cp).toMatchObject({
    machine: { type: 'controlplane', install: { disk: '/dev/sda' } },
    cluster: { controlPlane: { endpoint: 'https://192.0.2.11:6443' }, network: { podSubnets: ['10.42.0.0/16'] } },
    HostnameConfig: { hostname: 'cp' },
  });
  expect(markerIn([worker])).toMatchObject({ cluster: 'homelab', name: 'worker' });
  expect(Object.keys(worker).filter((key) => /^[A-Z]/.test(key))).toEqual(['HostnameConfig']);
});

const STATIC = (address: string, gateway: string) => ({
  'LinkConfig/net0': { addresses: [{ address }], routes: [{ gateway }] },
});

test.each<[string, object, object, object]>([
  [
    'static addresses',
    { talos: { network: { ...NETWORK, nameservers: ['192.0.2.53'] } } },
    STATIC('192.0.2.11/24', '192.0.2.1'),
    { ...STATIC('192.0.2.21/24', '192.0.2.1'), ResolverConfig: { nameservers: [{ address: '192.0.2.53' }] } },
  ],
  [
    'a VIP beside DHCP',
    VIP,
    { 'Layer2VIPConfig/192.0.2.10': { link: 'net0' } },
    { cluster: { controlPlane: { endpoint: 'https://192.0.2.10:6443' } } },
  ],
  [
    'a VIP beside static addresses',
    { ...VIP, talos: { network: NETWORK } },
    { 'Layer2VIPConfig/192.0.2.10': { link: 'net0' }, ...STATIC('192.0.2.11/24', '192.0.2.1') },
    STATIC('192.0.2.21/24', '192.0.2.1'),
  ],
  [
    'api-names',
    { 'api-names': ['k8s.example.org'] },
    { cluster: { apiServer: { certSANs: expect.arrayContaining(['k8s.example.org', '192.0.2.11']) } } },
    { cluster: { controlPlane: { endpoint: 'https://k8s.example.org:6443' } } },
  ],
  [
    'a DNS name and a node-ip',
    { 'control-planes': [{ name: 'cp', address: 'cp.example.org', 'node-ip': '192.0.2.77' }] },
    { machine: { certSANs: ['cp.example.org'] }, cluster: { etcd: { advertisedSubnets: ['192.0.2.77/32'] } } },
    {},
  ],
  [
    'IPv6',
    { ...IPV6, talos: { network: { subnet: '2001:db8::/64', gateway: '2001:db8::1' } } },
    { 'Layer2VIPConfig/2001:db8::10': { link: 'net0' }, cluster: { network: { podSubnets: ['fd00:42::/56'] } } },
    {
      ...STATIC('2001:db8::21/64', '2001:db8::1'),
      cluster: { controlPlane: { endpoint: 'https://[2001:db8::10]:6443' } },
    },
  ],
  [
    'dual stack',
    {
      ...VIP,
      'pod-cidr': ['10.42.0.0/16', 'fd00:42::/56'],
      'control-planes': [{ address: '192.0.2.11', 'node-ip': '192.0.2.77' }],
    },
    {
      machine: { kubelet: { nodeIP: { validSubnets: ['192.0.2.77/32', '::/0'] } } },
      cluster: { network: { serviceSubnets: ['10.43.0.0/16', 'fd00:43::/112'] } },
    },
    { cluster: { network: { podSubnets: ['10.42.0.0/16', 'fd00:42::/56'] } } },
  ],
  [
    'VMs',
    { ...VIP, ...VMS },
    { 'Layer2VIPConfig/192.0.2.10': { link: 'net0' } },
    { machine: { install: { image: expect.stringContaining('/nocloud-installer/') } } },
  ],
  [
    'the cloud controller and CSI',
    { ...VMS, proxmox: { ...PROXMOX, 'cloud-controller': { token: TOKEN }, csi: { token: TOKEN } } },
    { cluster: { externalCloudProvider: { enabled: true } } },
    { cluster: { externalCloudProvider: { enabled: true } } },
  ],
  [
    'Cilium in place of kube-proxy',
    { cni: 'cilium', cilium: { 'replace-kube-proxy': true, hubble: true } },
    { cluster: { network: { cni: { name: 'none' } }, proxy: { disabled: true } } },
    { machine: { features: { kubePrism: { enabled: true, port: 7445 } } } },
  ],
  ...['cilium', 'none'].map((cni): [string, object, object, object] => [
    `cni: ${cni}, with kube-proxy`,
    { cni },
    { cluster: { network: { cni: { name: 'none' } }, proxy: expect.not.objectContaining({ disabled: true }) } },
    {},
  ]),
  [
    'every add-on',
    {
      longhorn: true,
      'local-path': true,
      nfs: '192.0.2.5:/srv',
      'cert-manager': true,
      'tun-device': true,
      'load-balancer-pool': '192.0.2.50-192.0.2.60',
      'ingress-vip': '192.0.2.49',
      flux: { url: 'https://example.org/apps.git' },
    },
    {},
    {
      'UserVolumeConfig/longhorn': { volumeType: 'directory' },
      'UserVolumeConfig/local-path-provisioner': { volumeType: 'directory' },
    },
  ],
  [
    'another version of Kubernetes',
    { talos: { 'kubernetes-version': '1.34.1' } },
    { cluster: { apiServer: { image: 'registry.k8s.io/kube-apiserver:v1.34.1' } } },
    { machine: { kubelet: { image: 'ghcr.io/siderolabs/kubelet:v1.34.1' } } },
  ],
])('%s', async (_title, settings, cp, worker) => {
  expect(await configsOf(settings)).toMatchObject([cp, worker]);
});

test.each([
  [{}, false],
  [{ 'schedule-on-control-planes': true }, true],
  [{ workers: [] }, true],
])('with %j, control planes take pods and load-balanced traffic: %s', async (settings, takes) => {
  const [{ cluster, machine }] = await configsOf(settings);
  expect(cluster.allowSchedulingOnControlPlanes ?? false).toBe(takes);
  expect('node.kubernetes.io/exclude-from-external-load-balancers' in (machine.nodeLabels as object)).toBe(!takes);
});

test("a leased node's kubelet and etcd avoid the Services' addresses, also within subnets that a patch gives", async () => {
  const patches = { machine: { kubelet: { nodeIP: { validSubnets: ['192.0.2.0/24'] } } } };
  const [cp, worker] = await configsOf({
    ...VMS,
    ...VIP,
    'control-planes': [{ name: 'cp', count: 1, address: 'dhcp' }],
    'ingress-vip': '192.0.2.49',
    talos: { workers: { patches } },
  });
  const filter = ['0.0.0.0/0', '!192.0.2.49/32'];
  expect(cp).toMatchObject({
    machine: { kubelet: { nodeIP: { validSubnets: filter } } },
    cluster: { etcd: { advertisedSubnets: filter } },
  });
  expect(worker.machine.kubelet).toMatchObject({ nodeIP: { validSubnets: ['192.0.2.0/24', '!192.0.2.49/32'] } });
});

test('empty patches change nothing', async () => {
  const patches = [{ file: 'empty.yaml' }, {}];
  expect(await configsOf({ talos: { patches } }, { 'empty.yaml': '# nothing yet\n' })).toEqual(await configsOf({}));
});

test('a restore mark and an earlier issuer of tokens are kept in the configuration', async () => {
  const [plain] = renderingsOf(VIP);
  const mark = { source: 'a "b": c', at: '2026-01-01T00:00:00.000Z', phase: 'begun' } as const;
  const issuer = 'https://192.0.2.11:6443';
  const config = await validated({ ...plain, mark, assignment: { ...plain.assignment, fixed: { issuer } } });
  expect(restoreMarkIn(config)).toMatchObject(mark);
  expect(valueAt(config, 'cluster', 'apiServer', 'extraArgs', 'service-account-issuer')).toBe(issuer);
});

test("patches apply after this tool's own: for all, for the role, for the node", async () => {
  const sets = (value: string, ...keys: string[]) => ({
    machine: { sysctls: Object.fromEntries(keys.map((key) => [key, value])) },
  });
  const [cp, worker] = await configsOf({
    'control-planes': [{ name: 'cp', address: '192.0.2.11', talos: { patches: sets('node', 'C') } }],
    talos: {
      patches: [sets('all', 'A', 'B', 'C'), { machine: { install: { disk: '/dev/sdz' } } }],
      'control-planes': { patches: sets('role', 'B', 'C') },
      workers: { patches: sets('workers', 'C') },
    },
  });
  expect(cp.machine).toMatchObject({ sysctls: { A: 'all', B: 'role', C: 'node' }, install: { disk: '/dev/sdz' } });
  expect(worker.machine.sysctls).toEqual({ A: 'all', B: 'all', C: 'workers' });
});

test('a patch from a file may have several documents, and a later one may complete an earlier one', async () => {
  const volume = { apiVersion: 'v1alpha1', kind: 'UserVolumeConfig', name: 'longhorn' };
  const patch = formatDocuments([{ machine: { sysctls: { 'vm.nr_hugepages': '1024' } } }, volume]);
  const provisioning = { diskSelector: { match: '!system_disk' }, minSize: '100GiB' };
  const patches = [{ file: 'patch.yaml' }, { ...volume, provisioning }];
  const [, worker] = await configsOf({ longhorn: true, talos: { patches } }, { 'patch.yaml': patch });
  expect(worker).toMatchObject({
    machine: { sysctls: { 'vm.nr_hugepages': '1024' } },
    'UserVolumeConfig/longhorn': { provisioning },
  });
});

test('a VIP works beside a network in the older machine.network.interfaces format', async () => {
  const interfaces = [{ interface: 'enp1s0', addresses: ['192.0.2.11/24'], vip: { ip: '192.0.2.10' } }];
  const [cp] = await configsOf({ ...VIP, workers: [], talos: { patches: { machine: { network: { interfaces } } } } });
  expect(cp).toMatchObject({ machine: { network: { interfaces } }, 'Layer2VIPConfig/192.0.2.10': { link: 'net0' } });
});

test('examples/talos.yaml', async () => {
  const configs = await configsOf(parse(readFileSync('examples/talos.yaml', 'utf8')));
  expect(configs.map((config) => 'Layer2VIPConfig/192.0.2.10' in config)).toEqual([true, true, true, false, false]);
});

test.each([
  ['an unknown key', { machine: { kubelett: { password: 'hunter2' } } }, /kubelett/],
  ['an unknown key with a text', { machine: { files2: 'first\nhunter2: x\n' } }, /files2/],
  ['an unknown kind', { apiVersion: 'v1alpha1', kind: 'Nonsense', password: 'hunter2' }, /Nonsense/],
  ['a wrong type', { machine: { kubelet: 'hunter2' } }, /cannot unmarshal/],
  ['a wrong type with a backquote', { machine: { kubelet: 'a`hunter2' } }, /cannot unmarshal/],
  ['a second host name', { machine: { network: { hostname: 'other' } } }, /hostname is already set/],
  ['a deletion of what is not there', { machine: { sysctls: { A: { $patch: 'delete' } } } }, /delete/],
  ['a bad URL', { cluster: { controlPlane: { endpoint: 'ht tp://me:hunter2@a' } } }, /URL/],
  ['a private key that is not base64', { machine: { ca: { key: 'hunter2' } } }, /base64/],
])('a patch with %s is named, and no value or secret is shown', async (_title, patch, reason) => {
  const fine = { machine: { sysctls: { 'vm.swappiness': '1' } } };
  const message = await refusalOf({ talos: { patches: fine, 'control-planes': { patches: [fine, patch, fine] } } });
  expect(message).toMatch(/^Talos refuses talos\.control-planes\.patches\[1\]: /);
  expect(message).toMatch(reason);
  const { cluster, secrets, trustdinfo, certs }: Bundle = parse(generator.bundle);
  const keys = Object.values(certs).map(({ key }) => key.slice(60, 90));
  const hidden = ['hunter', cluster.secret, trustdinfo.token, ...Object.values(secrets), ...keys];
  expect(hidden.filter((secret) => message.includes(secret))).toEqual([]);
});

test('the same settings and secrets give the same text in another run', async () => {
  for (const rendering of renderingsOf({ ...VIP, longhorn: true, talos: { network: NETWORK } })) {
    expect(await generatorOf(generator.bundle).config(rendering)).toBe(await generator.config(rendering));
  }
});

test('a configuration that is read and written back means the same to Talos', async () => {
  const env = { A: 'off', B: '0644', C: '1:20', D: '2026-01-01', E: '0o17', F: '1e3' };
  const files = ['0644', '0o600'].map((mode) => ({
    path: `/var/${mode}`,
    op: 'create',
    content: 'a',
    permissions: mode,
  }));
  const config = await generator.config(renderingsOf({ talos: { patches: { machine: { env, files } } } })[0]);
  const modes = [{ permissions: 0o644 }, { permissions: 0o600 }];
  expect(valueAt(parseDocuments(config), 'machine')).toMatchObject({ env, files: modes });
  expect(
    await generator.patched(formatDocuments(parseDocuments(config)), [{ keys: { debug: false } }], PINNED_TALOS),
  ).toBe(config);
});

/** The keys that adoption asks about, for a control plane and a worker that `gen config` made with `theirPatch`. */
async function askedToAdopt(dialect: string, patches: object[], theirPatch?: object) {
  const settings = { 'api-names': 'k8s.example.org', 'pod-cidr': '10.244.0.0/16', 'service-cidr': '10.96.0.0/12' };
  const asked = renderingsOf({ ...settings, talos: { 'control-planes': { patches } } }).map(async (rendering) => {
    const type = rendering.nodeSettings.node.role === 'worker' ? 'worker' : 'controlplane';
    const words = `gen config homelab https://k8s.example.org:6443 --with-secrets secrets -o - -t ${type}`.split(' ');
    const versions = ['--talos-version', dialect, '--kubernetes-version', PINNED_KUBERNETES.slice(1)];
    const patching = theirPatch ? ['--config-patch-control-plane', JSON.stringify(theirPatch)] : [];
    const theirs = await talosctl.text([...words, ...versions, ...patching], {
      files: { secrets: generator.bundle },
    });
    const stated = patchDocuments(rendering);
    return adoptionDifferences(parseDocuments(theirs), await validated(rendering), stated).flatMap(({ what }) =>
      what.split('\n').slice(1),
    );
  });
  return Promise.all(asked);
}

const GRUB = 'machine.install.grubUseUKICmdline';

test.each([
  ['v1.9', [GRUB]],
  ['v1.10', [GRUB]],
  ['v1.11', [GRUB]],
  ['v1.12', []],
])('adopting what a plain `gen config` made for Talos %s asks about %j', async (dialect, keys) => {
  expect(await askedToAdopt(dialect, [])).toEqual([keys, keys]);
});

test('adoption turns Pod Security on only if a patch says so', async () => {
  const admission = (admissionControl: object) => ({ cluster: { apiServer: { admissionControl } } });
  const grub = (grubUseUKICmdline: unknown) => ({ machine: { install: { grubUseUKICmdline } } });
  const DELETE = { $patch: 'delete' };
  const ask = async (...patches: object[]) => (await askedToAdopt('v1.11', patches, admission(DELETE)))[0];
  expect(await ask()).toEqual([GRUB, 'cluster.apiServer.admissionControl']);
  expect(await ask(admission(DELETE), grub(DELETE))).toEqual([]);
  expect(await ask(admission([{ name: 'PodSecurity' }]), grub(false))).toEqual([]);
});
