import { execFileSync } from 'node:child_process';
import { describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import type { Role } from '../../src/cluster/spec.ts';
import { clearedEnvironment } from '../../src/distributions/k3s/adoption.ts';
import { compare } from '../../src/distributions/k3s/compare.ts';
import { CONFIG, DROP_INS, environmentOf, unitOf } from '../../src/distributions/k3s/paths.ts';
import { probeScript, type Readings } from '../../src/distributions/k3s/probe.ts';
import { renderFiles } from '../../src/distributions/k3s/render.ts';
import { scratchFolder } from '../support/scratch.ts';
import { assignment, bareHost, nodeSettingsFor, filesFor, links, RUNNING } from './host.ts';

interface Installed {
  role?: Role;
  flags?: string[];
  variables?: string;
  config?: string;
  dropIns?: Record<string, string>;
  readings?: Partial<Readings>;
}

/** k3s's installer gives each word a line of its own, in single quotes, and continues even the last. */
function filesOf({ role = 'control-plane', flags = [], variables = '', config, dropIns = {} }: Installed) {
  const words = flags.map((word) => `\t'${word.replaceAll("'", "'\\''")}' \\\n`).join('');
  const start = `ExecStart=/usr/local/bin/k3s \\\n    ${role === 'worker' ? 'agent' : 'server'} \\\n${words}\n`;
  return {
    [unitOf(role)]: `[Service]\nExecStartPre=/bin/sh -xc 'true --quiet'\n${start}`,
    [environmentOf(role)]: variables,
    ...(config !== undefined && { [CONFIG]: config }),
    ...Object.fromEntries(Object.entries(dropIns).map(([name, text]) => [`${DROP_INS}/${name}`, text])),
  };
}

function inspected(installed: Installed, settings = {}, entry = {}) {
  const isWorker = installed.role === 'worker';
  const nodes = isWorker
    ? { 'control-planes': ['192.0.2.12'], workers: [{ address: '192.0.2.11', ...entry }] }
    : { 'control-planes': [{ address: '192.0.2.11', ...entry }] };
  const nodeSettings = nodeSettingsFor({ ...nodes, ...settings }, { ETCD_S3_SECRET_KEY: 'hunter2' });
  const readings = {
    ...RUNNING,
    deliveredBinary: '',
    dataDir: '/var/lib/rancher/k3s',
    links: links({ enp2s0: ['192.0.2.11/24'], enp3s0: ['198.51.100.11/24', 'fd77::11/64'] }),
    ...(isWorker && { etcdData: '', token: '', agentToken: '' }),
    ...installed.readings,
  };
  const files = Object.entries(filesOf(installed)).map(([path, content]) => [path, { mode: '600', content }] as const);
  return bareHost(nodeSettings, readings, new Map(files));
}

/** The lines that the user must add to the settings. */
function lines(installed: Installed, settings = {}, entry = {}) {
  const host = inspected(installed, settings, entry);
  return (
    compare(host, { ...assignment, fixed: host.fixed ?? {} }).find(({ effect }) => effect === 'unstated')?.what ?? ''
  );
}

const onServers = (keys: object) => ({ k3s: { 'control-planes': keys } });

test.each<[string, Installed]>([
  ['a founder', { flags: ['--cluster-init', '--tls-san', '192.0.2.11'], variables: "K3S_TOKEN='server-word'\n" }],
  ['a joiner', { flags: ['--server', 'https://192.0.2.12:6443', '-t', 'server-word', '--node-ip=192.0.2.11'] }],
  ['a worker', { role: 'worker', variables: "K3S_TOKEN='agent-word'\nK3S_URL='https://192.0.2.12:6443'\n" }],
  [
    "a worker with a server's keys",
    { role: 'worker', config: 'tls-san: a.example\n', variables: 'K3S_KUBECONFIG_MODE="644"' },
  ],
  ['a host with variables that k3s does not read', { variables: "K3S_VERSION='1'\nK3S_CLUSTER_CIDR='10.9.0.0/16'\n" }],
  ['a host with keys that change nothing', { config: 'disable:\ndisable-agent: false\nhttps-listen-port: 6443\n' }],
  ['a host with drop-ins, which stay', { dropIns: { '10-mine.yaml': 'disable: [traefik]\n' } }],
])('%s is adopted without a line to add', (_what, installed) => {
  expect(lines(installed)).toBe('');
  expect(inspected(installed)).toMatchObject({
    holds: 'data',
    installedAs: installed.role ?? 'control-plane',
    foreign: { name: 'node', obstacles: [] },
    version: 'v1.34.3+k3s1',
  });
});

test.each<[string, Installed, object, object?]>([
  [
    'flags in every spelling',
    { flags: ['--disable', 'traefik,servicelb', '--disable=coredns', '--debug', '-v', '2', '--selinux=false'] },
    onServers({ disable: ['traefik', 'servicelb', 'coredns'], debug: true, v: '2', selinux: false }),
  ],
  [
    'values that look like flags, or have spaces and quotes',
    { flags: ['--kubelet-arg', '--v=2', '--kubelet-arg', `a=it's "b" c`, '--docker'] },
    onServers({ 'kubelet-arg': ['--v=2', `a=it's "b" c`], docker: true }),
  ],
  [
    "variables, in dash's quotes and in bash's",
    { variables: `K3S_KUBECONFIG_MODE='0644'\nK3S_RESOLV_CONF="/etc/my resolv.conf"\n` },
    onServers({ 'write-kubeconfig-mode': '0644', 'resolv-conf': '/etc/my resolv.conf' }),
  ],
  [
    'lists from both config.yaml and the unit',
    { config: 'disable: traefik\nkubelet-arg: [a=1]\n', flags: ['--disable', 'servicelb', '--kubelet-arg=b=2'] },
    onServers({ disable: ['traefik', 'servicelb'], 'kubelet-arg': ['a=1', 'b=2'] }),
  ],
  [
    'the last flag, over config.yaml, over a variable',
    {
      flags: ['--snapshotter=btrfs', '--snapshotter=zfs'],
      config: 'snapshotter: native\nresolv-conf: /config\nselinux: yes\n',
      variables: "K3S_RESOLV_CONF='/variable'\n",
    },
    onServers({ snapshotter: 'zfs', 'resolv-conf': '/config', selinux: true }),
  ],
  [
    'ranges, where a drop-in overrides config.yaml',
    {
      config: 'cluster-cidr: 10.1.0.0/16\nservice-cidr: 10.2.0.0/16\n',
      dropIns: { 'a.yaml': 'cluster-cidr: 10.3.0.0/16\n' },
    },
    { 'pod-cidr': '10.3.0.0/16', 'service-cidr': '10.2.0.0/16' },
  ],
  [
    'names of the API',
    { flags: ['--tls-san', 'K8s.Home.example', '--tls-san=192.0.2.10'] },
    { 'api-names': ['k8s.home.example', '192.0.2.10'] },
  ],
  ['another pod network', { flags: ['--flannel-backend=none'] }, { cni: 'none' }],
  ["flannel's backend", { config: 'flannel-backend: host-gw\n' }, onServers({ 'flannel-backend': 'host-gw' })],
  ['the data folder', { flags: ['-d', '/mnt/ssd/k3s/'] }, onServers({ 'data-dir': '/mnt/ssd/k3s' })],
  [
    'a secret, by reference',
    { flags: ['--etcd-s3-secret-key=hunter2'] },
    onServers({ 'etcd-s3-secret-key': { env: 'ETCD_S3_SECRET_KEY' } }),
  ],
  [
    "a worker's flags",
    { role: 'worker', flags: ['--kubelet-arg=a=1'] },
    { k3s: { workers: { 'kubelet-arg': ['a=1'] } } },
  ],
  [
    "one node's addresses, in its own entry",
    { flags: ['--node-ip=198.51.100.11', '--flannel-iface=enp3s0', '--node-external-ip=203.0.113.11'] },
    {},
    { 'node-ip': '198.51.100.11', interface: 'enp3s0', k3s: { 'node-external-ip': '203.0.113.11' } },
  ],
  [
    'two address families',
    {
      config:
        'node-ip: 198.51.100.11,FD77::11\ncluster-cidr: 10.42.0.0/16,fd42::/56\nservice-cidr: 10.43.0.0/16,fd43::/112\n',
    },
    { 'pod-cidr': '10.42.0.0/16,fd42::/56', 'service-cidr': '10.43.0.0/16,fd43::/112' },
    { 'node-ip': '198.51.100.11' },
  ],
])('the lines to add have %s, and adding them is enough', (_what, installed, settings, entry = {}) => {
  const [forAll, forNode = ''] = lines(installed).split("# in this node's entry:");
  expect([parse(forAll) ?? {}, parse(forNode) ?? {}]).toEqual([settings, entry]);
  expect(lines(installed, settings, entry)).toBe('');
});

test('Cilium in the settings fits a cluster without flannel, and no other', () => {
  expect(lines({ flags: ['--flannel-backend=none', '--disable-network-policy'] }, { cni: 'cilium' })).toBe('');
  expect(parse(lines({ flags: ['--flannel-backend=host-gw'] }, { cni: 'cilium' }))).toEqual({
    cni: 'flannel',
    ...onServers({ 'flannel-backend': 'host-gw' }),
  });
});

test.each<Installed>([
  { flags: ['--token', 'hunter2', '--agent-token=hunter2'] },
  { flags: ['--token', '-hunter2', '--etcd-s3-secret-key', '--hunter2'] },
  { flags: ['--token', "it's -hunter2"] },
  { flags: ['--kube-apiserver-arg=oidc-client-secret=hunter2', '--etcd-s3-proxy=http://me:hunter2@proxy'] },
  { variables: "K3S_CLUSTER_SECRET='hunter2'\nK3S_VPN_AUTH='name=tailscale,joinKey=hunter2'\nK3S_MY_KEY='hunter2'\n" },
  { config: 'datastore-endpoint: postgres://k3s:hunter2@db/k3s\netcd-s3-access-key: hunter2\ntoken: hunter2\n' },
])('no secret is printed (%#)', (installed) => {
  const host = inspected(installed);
  expect(JSON.stringify([compare(host, assignment), host.foreign, host.fixed])).not.toContain('hunter2');
});

describe('secrets encryption', () => {
  test.each<[Installed, boolean]>([
    [{}, false],
    [{ config: 'secrets-encryption: no\n' }, false],
    [{ flags: ['--secrets-encryption=0'] }, false],
    [{ flags: ['--secrets-encryption'] }, true],
    [{ dropIns: { 'a.yaml': 'secrets-encryption: yes\n' } }, true],
  ])('of %j stays %s', (installed, encrypted) => {
    const { nodeSettings, network: attachment, fixed = {} } = inspected(installed);
    const files = renderFiles({ nodeSettings, attachment, assignment: { ...assignment, fixed } });
    expect([lines(installed), parse(files.get(CONFIG)?.content ?? '')['secrets-encryption']]).toEqual(['', encrypted]);
    expect(compare(bareHost(nodeSettings, RUNNING, files), { ...assignment, fixed })).toEqual([]);
  });

  test('is not turned on by the settings', () => {
    expect(lines({}, { k3s: { config: { 'secrets-encryption': true } } })).toMatch(/secrets-encryption: "?false/);
  });
});

test('SQLite is data, unless etcd has taken over or the node had joined', () => {
  const sqlite = { sqliteData: 'state.db\n', etcdData: '' };
  expect(inspected({ readings: sqlite })).toMatchObject({ holds: 'data', usesSqlite: true });
  expect(inspected({ readings: { sqliteData: 'state.db\n' } }).usesSqlite).toBe(false);
  expect(bareHost(nodeSettingsFor(), { ...RUNNING, ...sqlite }, filesFor())).toMatchObject({
    holds: 'lost-data',
    usesSqlite: false,
    foreign: undefined,
  });
});

test("a node keeps its name and its cluster's tokens", () => {
  expect(inspected({ variables: "K3S_NODE_NAME='Attic'\n" })).toMatchObject({
    foreign: { name: 'attic' },
    secrets: assignment.secrets,
  });
});

test.each<[string, Installed]>([
  ['datastore-endpoint', { variables: "K3S_DATASTORE_ENDPOINT='mysql://db'\n" }],
  ['disable-agent', { flags: ['--disable-agent'] }],
  ['https-listen-port', { config: 'https-listen-port: 7443\n' }],
  ['with-node-id', { dropIns: { 'a.yaml': 'with-node-id: true\n' } }],
  ['config', { flags: ['-c', '/srv/k3s.yaml'] }],
  ['set disable', { flags: ['--disable=traefik'], dropIns: { 'a.yaml': 'disable: [servicelb]\n' } }],
])('%s is an obstacle', (key, installed) => {
  expect(inspected(installed).foreign?.obstacles).toEqual([expect.stringContaining(key)]);
});

test('a drop-in that adds to a list is no obstacle', () => {
  const installed = { flags: ['--disable=traefik'], dropIns: { 'a.yaml': 'disable+: [servicelb]\n' } };
  expect(inspected(installed).foreign?.obstacles).toEqual([]);
});

test("the installer's K3S_ variables are removed with their token, and other variables stay", () => {
  const others = "CONTAINERD_LOG_LEVEL='debug'\nHTTPS_PROXY='http://proxy:3128'\n";
  const host = inspected({ variables: `K3S_TOKEN='server-word'\n${others}K3S_URL='https://192.0.2.12:6443'\n` });
  expect([...clearedEnvironment(host)]).toEqual([[environmentOf('control-plane'), { mode: '600', content: others }]]);
});

describe("the probe finds k3s's folder", () => {
  /** Runs only the lines that choose the folder, on a host's files under a scratch folder. */
  function found(installed: Installed) {
    const root = scratchFolder(filesOf(installed));
    const [choosing] = probeScript(nodeSettingsFor()).split(/^report \w+;/m);
    const script = `${choosing.replace(/(?<= )\/(etc|var)\//g, `${root}$&`)}\nprintf %s "$data"`;
    return execFileSync('sh', ['-c', script], { encoding: 'utf8' });
  }

  test.each<Installed>([
    { flags: ['--data-dir', '/mnt/ssd/k3s', '--debug'] },
    { flags: ['--data-dir=/mnt/ssd/k3s'], role: 'worker' },
    { config: 'debug: true\ndata-dir: "/mnt/ssd/k3s"\n' },
    { config: 'data-dir: /mnt/old/k3s\n', flags: ['--data-dir', '/mnt/ssd/k3s'] },
  ])('in %j', (installed) => {
    expect(found(installed)).toBe('/mnt/ssd/k3s');
  });

  test.each<Installed>([{}, { config: '# data-dir: /mnt/ssd/k3s\n' }])('at its usual place with %j', (installed) => {
    expect(found(installed)).toBe('/var/lib/rancher/k3s');
  });
});
