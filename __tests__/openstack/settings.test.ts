import { expect, test } from '@jest/globals';
import { portsOf } from '../../src/machines/openstack/network-layout.ts';
import { freeRanges } from '../../src/machines/openstack/vm-spec.ts';
import { derive } from '../../src/settings/derive.ts';
import { problemsOf, settingsOf } from '../support/settings.ts';
import { optionsOf, SHAPE, shaped, written } from './fixtures.ts';

const TALOS = { distribution: 'talos', 'api-vip': '10.20.0.10' };
const PROXMOX = { hosts: { pve: { url: '192.0.2.2' } } };

test('a group counts up in names and addresses, which Neutron then does not hand out', () => {
  const workers = [{ name: 'w', count: 2, address: '10.20.0.21', openstack: { ...SHAPE, volume: '60GiB' } }];
  const options = optionsOf({ workers, 'api-vip': '10.20.0.2', 'load-balancer-pool': '10.20.0.128/26' });
  expect(options.vmSpecs.map(({ key, address, volume }) => [key, address, volume])).toEqual([
    ['cp', undefined, undefined],
    ['w-1', '10.20.0.21', 60],
    ['w-2', '10.20.0.22', 60],
  ]);
  expect(freeRanges(options).map(({ first, last }) => `${first}-${last}`)).toEqual([
    ...['10.20.0.3-10.20.0.20', '10.20.0.23-10.20.0.127', '10.20.0.192-10.20.0.254'],
  ]);
});

test.each<[string, RegExp, object, object?]>([
  ["the router's address", /address.*from 10.20.0.2 to 10.20.0.254/, shaped({}, { address: '10.20.0.1' })],
  ['a VIP outside the subnet', /api-vip.*in openstack.subnet, not 10.21.0.9/, { 'api-vip': '10.21.0.9' }],
  ["a subnet in the pods' range", /subnet.*overlaps 10.42.0.0\/16/, {}, { subnet: '10.42.1.0/24' }],
  [
    'a subnet that is too small',
    /has 13 addresses left.*14 are/,
    shaped({}, { count: 11 }),
    { subnet: '10.20.0.0/28' },
  ],
  ['a pool of too many blocks', /write it as a CIDR/, { 'load-balancer-pool': '10.20.0.3-10.20.0.254' }],
  ['allow-from within the subnet', /allow-from.*is inside the subnet/, {}, { 'allow-from': '10.20.0.8' }],
  ['a name server that the subnet cannot have', /nameservers.*IPv4/, {}, { nameservers: ['2001:db8::53'] }],
  ['a machine that is no server', /needs openstack, with a flavor/, { workers: '192.0.2.21' }],
  ['a server without a name', /needs a name/, shaped({}, { name: undefined })],
  ['a node named like the admin host', /is the admin host's/, shaped({}, { name: 'admin-host' })],
  ['a server without the section', /needs the section openstack/, { openstack: undefined }],
  ['Proxmox beside it', /proxmox.*cannot stand beside openstack/, { proxmox: PROXMOX }],
  ['an admin host for Talos', /admin-host.*is not for Talos/, TALOS, { 'admin-host': SHAPE }],
])('%s is refused', (_, message, settings, openstack = undefined) => {
  expect(problemsOf(written(settings, openstack))).toContainEqual(expect.stringMatching(message));
});

test('allow-from may be a campus whose range starts where the subnet does', () => {
  expect(problemsOf(written({}, { subnet: '10.0.0.0/24', 'allow-from': '10.0.0.0/8' }))).toEqual([]);
});

test("each node's port allows the load balancers' addresses, and only a control plane's the API's", () => {
  const addresses = { 'api-vip': '10.20.0.10', 'load-balancer-pool': '10.20.0.64-10.20.0.68' };
  const [cp, worker] = portsOf(optionsOf({ ...addresses, workers: [{ name: 'w', openstack: SHAPE }] }));
  expect(worker.pairs).toEqual(['10.20.0.64/30', '10.20.0.68']);
  expect(cp.pairs).toEqual(['10.20.0.10', ...worker.pairs]);
});

test('with an admin host, it alone is open for logins', () => {
  const open = (openstack: object) =>
    portsOf(optionsOf({}, openstack)).flatMap(({ part, groups, floatingIp }) =>
      groups.includes('login') || floatingIp ? part : [],
    );
  expect([open({}), open({ 'admin-host': SHAPE })]).toEqual([['cp'], ['admin-host']]);
});

test('machines for another installer are prepared for iSCSI', () => {
  const { spec } = derive(settingsOf(written({ distribution: 'none' })));
  expect(spec.bare).toBe(true);
  expect(JSON.stringify(spec.hostNeeds)).toContain('open-iscsi');
});
