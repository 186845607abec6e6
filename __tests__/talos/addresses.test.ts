import { Socket } from 'node:net';
import { expect, jest, test } from '@jest/globals';
import { cidrsCovering, parseRange } from '../../src/addons/address-pool.ts';
import { parseDocuments, valueAt } from '../../src/distributions/talos/config-documents.ts';
import { patchesOf } from '../../src/distributions/talos/config-patches.ts';
import { declaredVips, isAddressTaken } from '../../src/distributions/talos/vip.ts';
import { PROXMOX, renderingsOf } from './fixtures.ts';

const KUBELET = ['machine', 'kubelet', 'nodeIP', 'validSubnets'];
const ETCD = ['cluster', 'etcd', 'advertisedSubnets'];
const SERVICES = { 'ingress-vip': '192.0.2.49', 'load-balancer-pool': '192.0.2.50-192.0.2.56' };
const EXCLUDED = ['!192.0.2.49/32', '!192.0.2.50/31', '!192.0.2.52/30', '!192.0.2.56/32'];
const LEASED = { proxmox: PROXMOX, workers: [{ name: 'w', count: 1, address: 'dhcp' }] };

/** For each node, the list as Talos has it after all patches. */
const listsAt = (keys: string[], settings: object) =>
  renderingsOf(settings).map((one) =>
    patchesOf(one).flatMap(({ text }) => valueAt(parseDocuments(text), ...keys) ?? []),
  );

test("a kubelet on DHCP may use any address but a Service's, and a kubelet with a listed address uses only that", () => {
  expect(listsAt(KUBELET, { ...LEASED, ...SERVICES })).toEqual([['192.0.2.11/32'], ['0.0.0.0/0', ...EXCLUDED]]);
});

test("the kubelet and etcd of a node that is listed by name avoid the Services' addresses too", () => {
  const settings = { 'control-planes': ['cp=cp.example.org'], workers: [], ...SERVICES };
  expect([listsAt(KUBELET, settings), listsAt(ETCD, settings)]).toEqual(Array(2).fill([['0.0.0.0/0', ...EXCLUDED]]));
});

test.each([
  ['192.0.2.0/24', EXCLUDED],
  ['198.51.100.0/24', []],
])('the subnet %s from a patch is not widened', (subnet, excluded) => {
  const patches = { machine: { kubelet: { nodeIP: { validSubnets: [subnet] } } } };
  expect(listsAt(KUBELET, { ...LEASED, ...SERVICES, talos: { workers: { patches } } })[1]).toEqual([
    subnet,
    ...excluded,
  ]);
});

test.each([
  [
    ['10.42.0.0/16', 'fd00:42::/56'],
    ['192.0.2.11/32', '::/0'],
  ],
  [
    ['fd00:42::/56', '10.42.0.0/16'],
    ['::/0', '192.0.2.11/32'],
  ],
])(
  "with the pod ranges %j, the kubelet's families are in that order, without the Services' addresses",
  (ranges, allowed) => {
    const settings = { 'pod-cidr': ranges, 'load-balancer-pool': ['192.0.2.64/28', '2001:db8::100/120'] };
    expect(listsAt(KUBELET, settings)[0]).toEqual([...allowed, '!2001:db8::100/120']);
  },
);

test.each([
  ['192.0.2.0/24', ['192.0.2.0/24']],
  ['192.0.2.255-192.0.3.2', ['192.0.2.255/32', '192.0.3.0/31', '192.0.3.2/32']],
  ['2001:db8::1-2001:db8::7', ['2001:db8::1/128', '2001:db8::2/127', '2001:db8::4/126']],
])('the pool %s is exactly %j', (range, cidrs) => {
  expect(cidrsCovering(parseRange(range))).toEqual(cidrs);
});

test.each([
  '{kind: Layer2VIPConfig, name: 192.0.2.10, link: eth0}',
  'machine: {network: {interfaces: [{interface: eth1}, {interface: eth0, vip: {ip: 192.0.2.10}}]}}',
  'machine: {network: {interfaces: [{interface: eth0, vlans: [{vlanId: 20, vip: {ip: 192.0.2.10}}]}]}}',
])('%s declares a VIP', (config) => {
  expect(declaredVips(parseDocuments(config))).toEqual(['192.0.2.10']);
});

test.each([
  ['127.0.0.1', undefined, true],
  ['127.0.0.1', 'ECONNREFUSED', true],
  ['127.0.0.1', 'EHOSTUNREACH', false],
  ['2001:db8:ffff::1', undefined, false],
])('if connecting to %s would give the error %s, the address is taken: %s', async (address, code, isTaken) => {
  const connect = jest.spyOn(Socket.prototype, 'connect').mockImplementation(function (this: Socket) {
    setImmediate(() => (code ? this.emit('error', Object.assign(new Error(code), { code })) : this.emit('connect')));
    return this;
  });
  expect(await isAddressTaken(address).finally(() => connect.mockRestore())).toBe(isTaken);
});
