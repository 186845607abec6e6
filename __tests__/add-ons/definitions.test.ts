import { expect, test } from '@jest/globals';
import { nodeSettingsOf } from '../../src/distributions/k3s/node-settings.ts';
import { problemsOf } from '../support/settings.ts';
import { derived, objectsFor, partsFor, TOKEN, valuesFor, written } from './platform.ts';

function k3sKeys(settings: object) {
  const { spec, k3s } = derived(settings);
  return nodeSettingsOf(spec, k3s, spec.nodes[0]).config;
}

test('without add-on settings there is no platform, and k3s keeps its own components', () => {
  expect(derived({}).platform.addOns).toEqual([]);
  expect(k3sKeys({})).toEqual({});
});

test.each([
  [
    { 'letsencrypt-email': false, 'cloudflare-api-token': TOKEN },
    /cloudflare-api-token: is of no use without letsencrypt-email/,
  ],
  [{ 'letsencrypt-email': 'me@example.org', 'cert-manager': false }, /needs cert-manager/],
  [
    { 'load-balancer-pool': '192.0.2.8/30' },
    /holds 192\.0\.2\.10, which is api-vip[^]*holds 192\.0\.2\.11, which is a node's/,
  ],
  [{ 'load-balancer-pool': '192.0.2.40-192.0.2.60', 'ingress-vip': '192.0.2.49' }, /which is ingress-vip/],
  [{ 'load-balancer-pool': '192.0.2.60-192.0.2.50' }, /from its lower address/],
  [{ 'ingress-vip': '192.0.2.10' }, /expected one of its own/],
  [{ 'ingress-vip': '192.0.2.49', traefik: false }, /traefik is false/],
  [{ longhorn: { replicas: 4 } }, /longhorn\.replicas: expected at most 3/],
  [{ longhorn: { backups: { to: 's3://bucket/path' } } }, /needs backups\.s3/],
  [{ longhorn: { replica: 2 } }, /did you mean replicas/],
  [{ nfs: ['a:/one', 'b:/two'] }, /StorageClass nfs is defined twice/],
  [{ 'default-storage-class': 'longhorn' }, /expected local-path/],
  [{ cilium: { hubble: true } }, /needs cni: cilium/],
  [
    { charts: [{ name: 'a', chart: 'podinfo', version: '1.0.0' }] },
    /either an oci:\/\/ URL, or a name with a repository/,
  ],
  [{ charts: [{ name: 'longhorn', chart: 'oci://example.org/a', version: '1.0.0' }] }, /is the name of an add-on/],
  [{ charts: [{ name: 'a', chart: 'oci://example.org/a', version: 'latest' }] }, /one exact version/],
  [{ secrets: [{ name: 'a', data: { 'age.key': 'in clear' } }] }, /a secret must not be written in the file/],
  [{ flux: { url: 'https://example.org/a.git', token: 'in clear' } }, /a secret must not be written in the file/],
  [{ manifests: ['missing/'] }, /manifests\[0\]: there is no such file or folder/],
])('%j is refused', (settings, message) => {
  expect(problemsOf(written(settings)).join('\n')).toMatch(message);
});

test("Longhorn's replicas fit the nodes that can hold them, for claims too", () => {
  const replicas = (count: number) => ({
    persistence: { defaultClassReplicaCount: count },
    defaultSettings: { defaultReplicaCount: count },
  });
  expect(valuesFor({ longhorn: true, workers: ['192.0.2.21'] }, 'longhorn')).toMatchObject(replicas(3));
  expect(
    valuesFor({ longhorn: 'yes', workers: ['192.0.2.21'], 'schedule-on-control-planes': false }, 'longhorn'),
  ).toMatchObject(replicas(1));
});

test("the user's values are merged over the tool's, and version and repository replace the pin", () => {
  const longhorn = {
    version: '1.11.3',
    repository: 'https://charts.example.org/',
    values: { persistence: { reclaimPolicy: 'Retain' } },
  };
  expect(partsFor({ longhorn }, 'longhorn')[0]).toMatchObject({
    pinned: false,
    chart: { repository: 'https://charts.example.org', version: '1.11.3' },
    values: { persistence: { reclaimPolicy: 'Retain', defaultClassReplicaCount: 3 } },
  });
});

test.each([
  [{ longhorn: true, nfs: 'nas:/k8s' }, 'longhorn'],
  [{ nfs: 'nas:/k8s' }, 'local-path'],
  [{ nfs: 'nas:/k8s', 'local-path': false }, 'nfs'],
  [{ longhorn: true, nfs: 'nas:/k8s', 'default-storage-class': 'nfs' }, 'nfs'],
  [{ longhorn: true, 'default-storage-class': 'local-path' }, 'local-path'],
])('with %j the one default class is %s', (settings, name) => {
  const says = (part: unknown, words: string) => JSON.stringify(part ?? '').includes(words);
  const claims = {
    longhorn: says(valuesFor(settings, 'longhorn'), '"defaultClass":true'),
    'local-path':
      !says(k3sKeys(settings).disable, 'local-storage') ||
      says(valuesFor(settings, 'local-path'), '"defaultClass":true'),
    nfs: says(objectsFor(settings, 'nfs'), 'is-default-class":"true"'),
  };
  expect(Object.entries(claims).filter(([, isDefault]) => isDefault)).toEqual([[name, true]]);
});

test("Let's Encrypt is answered through Cloudflare with a token, and over HTTP without", () => {
  const solvers = (more: object) =>
    JSON.stringify(objectsFor({ 'letsencrypt-email': 'me@example.org', ...more }, 'cert-manager'));
  expect(solvers({ 'cloudflare-api-token': TOKEN })).toMatch(
    /"kind":"Secret".*letsencrypt-prod.*"cloudflare".*letsencrypt-staging/,
  );
  expect(solvers({ 'cloudflare-api-token': false })).toMatch(/^(?!.*cloudflare).*"http01"/);
});

test('the pool becomes ranges, and either it or ingress-vip turns ServiceLB off', () => {
  const pool = { 'load-balancer-pool': '192.0.2.50-192.0.2.59, 192.0.2.64/30 192.0.2.99' };
  expect(objectsFor(pool, 'load-balancer').find(({ kind }) => kind === 'ConfigMap')?.data).toEqual({
    'range-global': '192.0.2.50-192.0.2.59,192.0.2.64-192.0.2.67,192.0.2.99-192.0.2.99',
  });
  expect(k3sKeys({ ...pool, k3s: { config: { disable: 'metrics-server' } } }).disable).toEqual([
    'metrics-server',
    'servicelb',
  ]);
  expect(k3sKeys({ 'ingress-vip': '192.0.2.49' }).disable).toEqual(['servicelb']);
});

test("Cilium gets the cluster's pod range, and without kube-proxy the API's address", () => {
  const settings = { cni: 'cilium', 'pod-cidr': '10.50.0.0/16', cilium: { 'replace-kube-proxy': true } };
  expect(valuesFor(settings, 'cilium')).toMatchObject({
    ipam: { operator: { clusterPoolIPv4PodCIDRList: ['10.50.0.0/16'] } },
    k8sServiceHost: '192.0.2.10',
  });
  expect(k3sKeys(settings)).toMatchObject({
    'flannel-backend': 'none',
    'disable-network-policy': true,
    'disable-kube-proxy': true,
  });
});

test('manifests are read as kubectl reads them, Namespaces first, and an error names its file and line', () => {
  const pod =
    '\ufeffapiVersion: v1\r\nkind: Pod\r\nmetadata: {name: a, annotations: {since: 2024-01-01}}\r\nspec: {mode: 0644, at: 1:30}\r\n---\r\n';
  const files = { 'a.yaml': pod, 'z.json': '{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"z"}}' };
  expect(objectsFor({ manifests: ['a.yaml', 'z.json'] }, 'manifests', files)).toMatchObject([
    { kind: 'Namespace' },
    { metadata: { annotations: { since: '2024-01-01' } }, spec: { mode: 420, at: '1:30' } },
  ]);
  expect(problemsOf(written({ manifests: 'a.yaml' }, { 'a.yaml': '# a note\nkind: Pod\n' }))).toEqual([
    expect.stringMatching(/a\.yaml:2: expected a Kubernetes object/),
  ]);
});

test('an empty manifest file is an error, and deletes nothing', () => {
  expect(problemsOf(written({ manifests: ['a.yaml'] }, { 'a.yaml': '# nothing yet\n' }))).toEqual([
    expect.stringContaining('holds no object'),
  ]);
});
