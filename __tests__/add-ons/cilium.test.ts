import { execFileSync } from 'node:child_process';
import { describe, expect, test } from '@jest/globals';
import { apiWith } from './fake-api.ts';
import { addOnFor, installed, valuesFor } from './platform.ts';

const valuesWith = (settings: object) => valuesFor({ cni: 'cilium', ...settings }, 'cilium');

describe("each node's IPv6 range", () => {
  const dualStack = (range: string, operator = {}) =>
    valuesWith({ 'pod-cidr': ['10.42.0.0/16', range], cilium: { values: { ipam: { operator } } } });
  const MASK = 'ipam.operator.clusterPoolIPv6MaskSize';

  test.each([
    ['fd00:42::/48', 64],
    ['fd00:42::/56', 72],
  ])('is at most 16 bits longer than the pool %s', (range, mask) => {
    expect(dualStack(range)).toHaveProperty(MASK, mask);
  });

  test("stays as it is where the user's own pool or mask already worked", () => {
    expect(dualStack('fd00:42::/56', { clusterPoolIPv6PodCIDRList: ['fd00:42::/104'] })).not.toHaveProperty(MASK);
    expect(dualStack('fd00:42::/56', { clusterPoolIPv6MaskSize: 64 })).toHaveProperty(MASK, 64);
  });
});

test.each([
  ['192.0.2.11', ['10.42.0.0/16', 'fd00:42::/56'], '127.0.0.1'],
  ['2001:db8::11', ['fd00:42::/56'], '::1'],
  ['2001:db8::11', ['fd00:42::/56', '10.42.0.0/16'], '::1'],
])('without kube-proxy or a VIP, Cilium on %s with %j reaches the API at %s', (address, ranges, k8sServiceHost) => {
  const cluster = { 'control-planes': [address], 'api-vip': undefined, 'pod-cidr': ranges };
  expect(valuesWith({ ...cluster, cilium: { 'replace-kube-proxy': true } })).toMatchObject({ k8sServiceHost });
});

test('a change of values replaces the pods that read them', () => {
  const rolled = { rollOutPods: true };
  expect(valuesWith({ cilium: { hubble: true } })).toMatchObject({
    rollOutCiliumPods: true,
    operator: rolled,
    envoy: rolled,
    hubble: { relay: rolled, ui: rolled },
  });
});

test.each([
  [{ hubble: true }, true],
  [{ values: { hubble: { relay: { enabled: true } } } }, false],
])("with %j a CronJob renews Hubble's certificates", (cilium, withUi) => {
  expect(valuesWith({ cilium })).toMatchObject({
    hubble: { tls: { auto: { method: 'cronJob' } }, ui: { enabled: withUi } },
  });
});

test.each([
  [undefined, '1.18.6', false],
  [undefined, '1.19.0', true],
  ['1.18.6', '1.17.6', false],
  ['1.19.6', '1.18.6', true],
])('with version %s and %s installed, the chart can start with the CronJob: %s', async (version, running, renews) => {
  const { inventory: addOns } = installed({ cni: 'cilium', cilium: { version: running } });
  const data = { inventory: btoa(JSON.stringify({ format: 1, addOns })) };
  const api = apiWith({ '/api/v1/namespaces/kube-system/secrets/homelab-k8s-add-ons': { data } });
  const stages = await addOnFor({ cni: 'cilium', cilium: { hubble: true, version } }, 'cilium').stagesIn?.(api);
  expect(JSON.stringify(stages).includes('"method":"cronJob"')).toBe(renews);
});

test('a first install of a chart before 1.19 has no CronJob either', () => {
  expect(valuesWith({ cilium: { hubble: true, version: '1.18.6' } })).not.toHaveProperty('hubble.tls');
});

test("drift warns a month before Hubble's certificate or its CA expires", async () => {
  const request = 'req -x509 -newkey ed25519 -nodes -keyout /dev/null -subj /CN=hubble -days'.split(' ');
  const lasting = (days: number) =>
    execFileSync('openssl', [...request, `${days}`], { stdio: 'pipe' }).toString('base64');
  const { overdue } = addOnFor({ cni: 'cilium', cilium: { hubble: true } }, 'cilium');
  const warnings = (leaf: number, authority: number, more = {}) => {
    const data = { 'tls.crt': lasting(leaf), 'ca.crt': lasting(authority) };
    return overdue?.(apiWith({ '/api/v1/namespaces/kube-system/secrets/hubble-server-certs': { data }, ...more }));
  };
  expect(await warnings(200, 900)).toEqual([]);
  expect(await warnings(10, 900)).toEqual([
    expect.stringMatching(/^Hubble's certificate expires in 9 days.*1\.19\.0 or later/),
  ]);
  const cronJob = { '/apis/batch/v1/namespaces/kube-system/cronjobs/hubble-generate-certs': {} };
  expect(await warnings(200, 10, cronJob)).toEqual([expect.stringContaining('delete the Secret cilium-ca')]);
});

test("Hubble's relay and Flux find their Services in the cluster's own DNS domain", () => {
  const settings = {
    k3s: { config: { 'cluster-domain': 'home.arpa' } },
    cilium: { hubble: true },
    flux: { url: 'https://example.org/apps.git' },
  };
  expect(valuesWith(settings)).toHaveProperty('hubble.peerService.clusterDomain', 'home.arpa');
  expect(valuesFor({ cni: 'cilium', ...settings }, 'flux')).toHaveProperty('clusterDomain', 'home.arpa');
});
