import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { CLUSTER_LABEL } from '../../src/cluster/api/nodes.ts';
import { compare } from '../../src/distributions/k3s/compare.ts';
import { CONFIG, JOIN, MARKER, REGISTRIES } from '../../src/distributions/k3s/paths.ts';
import { renderFiles } from '../../src/distributions/k3s/render.ts';
import { assignment, bareHost, nodeSettingsFor, filesFor, links, RUNNING } from './host.ts';

const read = (files: ReturnType<typeof filesFor>, path: string) =>
  parse(files.get(path)?.content ?? '', { version: '1.1' });
const differences = (settings = {}, readings = {}, files = filesFor(), environment = {}) =>
  compare(bareHost(nodeSettingsFor(settings, environment), { ...RUNNING, ...readings }, files), assignment).map(
    ({ effect, what }) => `${effect}: ${what}`,
  );

test('a control plane has secrets encryption, and the VIP and every API name in its certificate', () => {
  expect(
    read(filesFor(nodeSettingsFor({ 'api-vip': '192.0.2.10', 'api-names': ['k8s.home.example'] })), CONFIG),
  ).toEqual({
    'node-name': 'node',
    'node-ip': '192.0.2.11',
    'flannel-iface': 'enp2s0',
    'node-label': [`${CLUSTER_LABEL}=homelab`],
    'cluster-cidr': '10.42.0.0/16',
    'service-cidr': '10.43.0.0/16',
    'secrets-encryption': true,
    'tls-san': ['192.0.2.10', 'k8s.home.example'],
  });
});

test('cluster-init is written for the first start only, and a joining node checks the CA', () => {
  expect(read(filesFor(nodeSettingsFor(), 'found'), JOIN)).toEqual({
    'cluster-init': true,
    token: 'server-word',
    'agent-token': 'agent-word',
  });
  expect(read(filesFor(), JOIN)).toEqual({
    server: 'https://192.0.2.12:6443',
    token: 'K10abc123::server:server-word',
    'agent-token': 'agent-word',
  });
});

test("a worker gets only the agent token, none of a server's keys, and the lists of every level", () => {
  const k3s = {
    config: { disable: ['traefik'], 'kubelet-arg': 'v=2', 'resolv-conf': '0644' },
    workers: { 'kubelet-arg': ['max-pods=9'] },
  };
  const files = filesFor(
    nodeSettingsFor({ workers: [{ address: '192.0.2.21', k3s: { 'kubelet-arg': ['a=b'] } }], k3s }),
  );
  expect([...files.values()].map(({ content }) => content).join('')).not.toMatch(/server-word|traefik/);
  expect(read(files, JOIN).token).toBe('K10abc123::node:agent-word');
  expect(read(files, CONFIG)).toMatchObject({ 'kubelet-arg': ['v=2', 'max-pods=9', 'a=b'], 'resolv-conf': '0644' });
});

test('a node as it was set up has no difference, whichever listed control plane it joined through', () => {
  expect(differences()).toEqual([]);
  const reordered = { ...assignment, controlPlaneIps: ['192.0.2.13', '192.0.2.12', '192.0.2.11'] };
  expect(compare(bareHost(nodeSettingsFor(), RUNNING, filesFor()), reordered)).toEqual([]);
});

test('a difference names the keys and never their values', () => {
  const settings = { k3s: { config: { 'etcd-s3-secret-key': { env: 'KEY' } } } };
  expect(differences(settings, {}, filesFor(), { KEY: 'hunter2' })).toEqual([
    'restart: config.yaml differs in etcd-s3-secret-key',
  ]);
});

test('the files of a killed first start are corrected without a restart', () => {
  expect(differences({}, {}, filesFor(nodeSettingsFor(), 'found'))).toEqual([
    'live: node.json differs in joined',
    'live: 50-homelab-k8s-join.yaml differs in cluster-init, token, server',
  ]);
});

test.each([
  [{ 'pod-cidr': '10.50.0.0/16' }, 'pod-cidr'],
  [{ 'service-cidr': '10.51.0.0/16' }, 'service-cidr'],
  [{ k3s: { config: { 'flannel-backend': 'host-gw' } } }, 'flannel-backend'],
  [{ k3s: { config: { 'secrets-encryption': false } } }, 'secrets-encryption'],
  [{ k3s: { config: { 'secrets-encryption': 0 } } }, 'secrets-encryption'],
  [{ k3s: { config: { 'data-dir': '/mnt/ssd/k3s' } } }, 'data-dir'],
  [{ 'k3s-token': { env: 'TOKEN' } }, 'k3s-token'],
])('%j cannot change', (settings, key) => {
  expect(differences(settings, {}, filesFor(), { TOKEN: 'another' })).toContain(`immutable: ${key}`);
});

test('a range edited by hand in config.yaml is reverted, and not taken for a change of the settings', () => {
  const files = filesFor();
  files.set(CONFIG, { mode: '600', content: files.get(CONFIG)?.content.replace('10.42', '10.99') ?? '' });
  expect(differences({}, {}, files)).toEqual(['restart: config.yaml differs in cluster-cidr']);
});

test("registries.yaml is removed with its setting, unless it is somebody else's", () => {
  const files = filesFor(nodeSettingsFor({ k3s: { registries: { mirrors: {} } } }));
  expect(differences({}, {}, files)).toEqual(['restart: registries.yaml is no longer needed']);
  files.set(REGISTRIES, { mode: '644', content: 'mirrors: {}\n' });
  expect(differences({}, {}, files)).toEqual([]);
});

test('a binary that was edited is replaced, and one that was upgraded by hand is kept', () => {
  expect(differences({}, { binaryDigest: 'other  -' })).toEqual(['restart: k3s v1.34.3+k3s1 is not as released']);
  expect(differences({}, { binaryDigest: 'other  -', deliveredBinary: 'v1.33.4+k3s1 old' })).toEqual([]);
});

test('the holder of the VIP never takes it for its own address', () => {
  const nodeSettings = nodeSettingsFor({ 'api-vip': '192.0.2.10' });
  const readings = { ...RUNNING, links: links({ enp2s0: ['192.0.2.10/32', '192.0.2.11/24'] }) };
  expect(compare(bareHost(nodeSettings, readings, filesFor(nodeSettings)), assignment)).toEqual([]);
});

test('missing data counts as lost only on a node that had joined', () => {
  const withoutData = { ...RUNNING, etcdData: '' };
  expect(bareHost(nodeSettingsFor(), withoutData, filesFor()).holds).toBe('lost-data');
  expect(bareHost(nodeSettingsFor(), withoutData, filesFor(nodeSettingsFor(), 'join')).holds).toBe('unfinished');
});

test('a marker of format 1 is read', () => {
  const marker = {
    format: 1,
    cluster: 'attic',
    name: 'cp1',
    role: 'control-plane',
    nodeIp: '192.0.2.11',
    joined: true,
    fixed: {},
  };
  const files = new Map([[MARKER, { mode: '644', content: JSON.stringify(marker) }]]);
  expect(bareHost(nodeSettingsFor(), RUNNING, files).marker).toEqual(marker);
});

test('a dual-stack node keeps its second address when its host gains another', () => {
  const nodeSettings = nodeSettingsFor({ 'pod-cidr': '10.42.0.0/16, fd00:42::/56' });
  const attachment = bareHost(nodeSettings, { links: links({ enp2s0: ['192.0.2.11/24', 'fd77::11/64'] }) }).network;
  const later = { ...RUNNING, links: links({ enp2s0: ['192.0.2.11/24', '2001:db8::11/64', 'fd77::11/64'] }) };
  expect(attachment.subnets).toEqual(['192.0.2.0/24', 'fd77::/64']);
  expect(
    compare(bareHost(nodeSettings, later, renderFiles({ nodeSettings, attachment, assignment })), assignment),
  ).toEqual([]);
});
