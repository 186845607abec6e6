import { describe, expect, test } from '@jest/globals';
import { derive } from '../../src/settings/derive.ts';
import { problemsOf, settingsOf } from '../support/settings.ts';

const THREE_NODES = { 'control-planes': ['192.0.2.11'], workers: ['192.0.2.21', '192.0.2.22'] };
const DUAL = ['10.42.0.0/16', 'fd00:42::/56'];

const written = (settings: object) => ({ file: JSON.stringify({ ...THREE_NODES, ...settings }) });
const problems = (settings: object) =>
  problemsOf(written(settings)).map((text) => text.replace(/^cluster.yaml:1: /, ''));

const onK3s = (extraArgs: object) => ({
  k3s: { config: { 'kube-controller-manager-arg': Object.entries(extraArgs).map((pair) => pair.join('=')) } },
});
const onTalos = (extraArgs: object) => ({
  distribution: 'talos',
  talos: { patches: [{ cluster: { controllerManager: { extraArgs } } }] },
});

describe.each([
  ['k3s', onK3s],
  ['Talos', onTalos],
])('on %s', (_name, withManagerFlags) => {
  test.each([
    [
      { 'pod-cidr': '10.50.0.0/23' },
      {},
      /^pod-cidr: each node takes a \/24, .* room for 2 of the 3 nodes; expected \/22/,
    ],
    [{ 'pod-cidr': '10.50.0.0/25' }, {}, /does not fit into 10.50.0.0\/25/],
    [{ 'pod-cidr': '10.50.0.0/25', cni: 'none' }, {}, /does not fit/],
    [{ 'pod-cidr': '10.50.0.0/22', cni: 'cilium', workers: [{ address: '192.0.2.21', count: 4 }] }, {}, /4 of the 5/],
    [{ 'pod-cidr': ['10.42.0.0/16', 'fd00:42::/64'] }, {}, /takes a \/64, .* room for 1 of the 3/],
    [{ 'pod-cidr': ['10.42.0.0/16', 'fd00:42::/112'] }, {}, /does not fit/],
    [{ 'pod-cidr': ['10.42.0.0/16', 'fd00:42::/47'] }, {}, /expected \/48 or smaller/],
    [{ workers: [{ address: '198.51.100.1', count: 256 }] }, {}, /room for 256 of the 257 nodes/],
    [{}, { 'node-cidr-mask-size': '17' }, /room for 2 of the 3 nodes.* another node-cidr-mask-size in (k3s|talos)\./],
    [{}, { 'node-cidr-mask-size-ipv4': '31' }, /no address for a pod/],
    [{}, { 'node-cidr-mask-size': '/24' }, /expected a prefix length/],
    [{}, { 'node-cidr-mask-size-ipv6': '64' }, /expected only node-cidr-mask-size-ipv4, not/],
    [{}, { 'node-cidr-mask-size': '24', 'node-cidr-mask-size-ipv4': '24' }, /not node-cidr-mask-size$/],
    [{ 'pod-cidr': DUAL }, { 'node-cidr-mask-size': '24' }, /not node-cidr-mask-size$/],
    [{ 'pod-cidr': DUAL }, { 'node-cidr-mask-size-ipv6': '80' }, /expected \/64 or smaller/],
    [{}, { 'allocate-node-cidrs': 'false' }, /no subnets, but cni is flannel/],
    [{}, { 'cluster-cidr': '10.244.0.0/16' }, /sets 10.244.0.0\/16, but pod-cidr is 10.42.0.0\/16/],
    [{ 'pod-cidr': '169.254.0.0/16' }, {}, /no Service can lead to/],
    [{ 'load-balancer-pool': '10.42.9.1-10.42.9.9' }, {}, /^pod-cidr: .* holds 10.42.9.1/],
    [{ 'service-cidr': '10.43.0.0/29' }, {}, /^service-cidr: .* too small.* \/28 or larger/],
    [{ 'service-cidr': ['10.43.0.0/16', 'fd00:43::/56'] }, {}, /too large.* \/64 or smaller/],
    [{ 'pod-cidr': DUAL, 'service-cidr': ['fd00:43::/112', '10.43.0.0/16'] }, {}, /in the same order/],
  ])('%j with the controller manager flags %j is refused', (settings, flags, problem) => {
    expect(problems({ ...settings, ...withManagerFlags(flags) })).toEqual([expect.stringMatching(problem)]);
  });

  test.each([
    [{ 'pod-cidr': '10.50.0.0/22', 'service-cidr': '10.43.0.0/28' }, {}],
    [{ 'pod-cidr': '10.50.0.0/24' }, { 'node-cidr-mask-size': '26' }],
    [{ 'pod-cidr': '10.50.0.0/24', cni: 'none' }, {}],
    [{ 'pod-cidr': '10.50.0.0/26', cni: 'none' }, { 'allocate-node-cidrs': 'false' }],
    [{ 'pod-cidr': '10.0.0.0/8', 'service-cidr': '172.16.0.0/12' }, { 'node-cidr-mask-size': '26' }],
    [{ 'pod-cidr': DUAL, cni: 'cilium' }, {}],
    [{ 'pod-cidr': ['10.42.0.0/16', 'fd00:42::/48'] }, { 'cluster-cidr': '10.42.0.0/16,FD00:0042::/48' }],
    [{ 'pod-cidr': ['10.42.0.0/16', 'fd00:42::/104'] }, { 'node-cidr-mask-size-ipv6': '120' }],
  ])('%j with the controller manager flags %j is valid', (settings, flags) => {
    expect(problems({ ...settings, ...withManagerFlags(flags) })).toEqual([]);
  });
});

test("on k3s, Cilium's own mask size decides how many nodes fit", () => {
  const withMask = (clusterPoolIPv4MaskSize: number) => ({
    ...{ cni: 'cilium', 'pod-cidr': '10.50.0.0/24' },
    cilium: { values: { ipam: { operator: { clusterPoolIPv4MaskSize } } } },
  });
  expect(problems(withMask(25))).toEqual([expect.stringMatching(/room for 2 of the 3 nodes.*clusterPoolIPv4MaskSize/)]);
  expect(derive(settingsOf(written(withMask(26)))).spec.podPools).toEqual([
    { cidr: '10.50.0.0/24', nodePrefix: 26, allocator: 'cilium' },
  ]);
});

test('a Service range of more than 20 bits needs Kubernetes 1.34', () => {
  const large = { 'service-cidr': '100.64.0.0/10' };
  expect(problems({ ...large, 'k3s-version': '1.33.4' })).toEqual([
    expect.stringMatching(/before 1.34; expected \/12/),
  ]);
  expect(problems({ ...large, 'k3s-version': '1.34.0' })).toEqual([]);
});

test.each([
  [{ 'cluster-dns': '10.96.0.10' }, [/cluster-dns: 10.96.0.10 is not in service-cidr/]],
  [{ 'cluster-dns': '10.43.0.1' }, [/Kubernetes keeps/]],
  [{ 'cluster-dns': '10.43.0.53' }, []],
  [{ 'cluster-dns': '169.254.20.10', disable: 'coredns' }, []],
  [{ 'node-external-ip': '2001:db8::11' }, [/family of the first service-cidr/]],
  [{ 'kube-apiserver-arg': 'service-cluster-ip-range=10.96.0.0/12' }, [/but service-cidr is 10.43.0.0\/16/]],
])("k3s's %j is checked against the Services' range", (config, expected) => {
  expect(problems({ k3s: { config } })).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('a Talos patch may repeat the ranges, but not set others', () => {
  const patched = {
    distribution: 'talos',
    talos: { patches: [{ cluster: { network: { podSubnets: ['10.244.0.0/16'] } } }] },
  };
  expect(problems(patched)).toEqual([expect.stringMatching(/^talos.patches\[0\]: sets 10.244.0.0\/16, but pod-cidr/)]);
  expect(problems({ ...patched, 'pod-cidr': '10.244.0.0/16' })).toEqual([]);
});
