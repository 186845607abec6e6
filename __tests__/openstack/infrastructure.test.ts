import { describe, expect, test } from '@jest/globals';
import { surveyAdminHost } from '../../src/machines/openstack/admin-host.ts';
import type { Change } from '../../src/machines/openstack/changes/change.ts';
import { keyPairs, serverGroup } from '../../src/machines/openstack/changes/compute.ts';
import { network } from '../../src/machines/openstack/changes/network.ts';
import { floatingIps, ports } from '../../src/machines/openstack/changes/ports.ts';
import { securityGroups } from '../../src/machines/openstack/changes/security-groups.ts';
import { keyPairName, serverGroupName } from '../../src/machines/openstack/markers.ts';
import { rulesOf } from '../../src/machines/openstack/network-layout.ts';
import { inventoryWith, marked, optionsOf, port, RUNNER_KEY, server } from './fixtures.ts';

const ALL = [network, securityGroups, keyPairs, serverGroup, ports, floatingIps];
const callsOf = (changes: Change[]) => changes.flatMap(({ call }) => (call ? `${call.method} ${call.path}` : []));
const deletions = (changes: Change[]) => callsOf(changes).filter((call) => call.startsWith('DELETE'));
const networks = [marked('net', 'main')];

describe("a resource that is not this cluster's", () => {
  test('is never touched, though it has the same name and tag', () => {
    const lookAlike = { ...marked('theirs', 'main'), name: 'lab-main', description: '' };
    const inventory = inventoryWith({
      networks: [lookAlike, marked('theirs', 'main', 'lab-2')],
      security_groups: [{ ...marked('theirs', 'login', 'lab-2'), security_group_rules: [] }],
      ports: [port('cp', { ...marked('theirs', 'cp', 'lab-2') })],
      keyPairs: [keyPairName('lab-2', 'p1', RUNNER_KEY), keyPairName('lab', 'p2', RUNNER_KEY)],
      serverGroups: [{ id: 'theirs', name: serverGroupName('lab-2') }],
    });
    expect(ALL.flatMap((resource) => resource.removal(inventory))).toEqual([]);
    const calls = callsOf(ALL.flatMap((resource) => resource.reconcile(inventory)));
    expect(calls).toContain('POST /networks');
    expect(calls.filter((call) => !call.startsWith('POST'))).toEqual([]);
  });

  test('keeps the port that it is plugged into, though that was made for a node', () => {
    const inventory = inventoryWith({ networks, ports: [port('old')], servers: [server('old', { metadata: {} })] });
    expect(deletions(ports.reconcile(inventory))).toEqual([]);
  });

  test("blocks destroy, unlike Neutron's own ports", () => {
    const owners = ['network:dhcp', 'network:distributed', 'network:router_centralized_snat', 'compute:nova'];
    const foreignPorts = owners.map((device_owner) => port('x', { id: device_owner, description: '', device_owner }));
    const inventory = inventoryWith({ networks, ports: [port('cp'), ...foreignPorts], servers: [server('cp')] });
    expect(network.problems?.(inventory, true)).toEqual([
      expect.stringContaining("cluster's: compute:nova (10.20.0.5)."),
    ]);
  });
});

test.each(['router_interface', 'router_interface_distributed', 'ha_router_replicated_interface'])(
  "a router's %s is detached before anything is deleted",
  (owner) => {
    const routers = [{ ...marked('r', 'main'), external_gateway_info: null }];
    const routerPort = port('x', { description: '', device_id: 'r', device_owner: `network:${owner}` });
    const inventory = inventoryWith({ networks, routers, ports: [routerPort] });
    expect(callsOf(network.removal(inventory))).toEqual(['PUT /routers/r/remove_router_interface']);
  },
);

test('a rule that was added by hand is deleted, and nothing else', () => {
  const byHand = { id: 'by-hand', direction: 'ingress', ethertype: 'IPv4', remote_ip_prefix: null } as const;
  const security_groups = Object.entries(rulesOf(optionsOf())).map(([part, rules]) => ({
    ...marked(part, part),
    security_group_rules: [...rules.map((rule) => ({ ...rule, id: 'ours' })), ...(part === 'api' ? [byHand] : [])],
  }));
  expect(callsOf(securityGroups.reconcile(inventoryWith({ security_groups })))).toEqual([
    'DELETE /security-group-rules/by-hand',
  ]);
});

test('of two ports that a killed run left, the one in use stays', () => {
  const inventory = inventoryWith({
    ports: [port('cp', { id: 'a', device_id: '' }), port('cp')],
    servers: [server('cp')],
  });
  expect(deletions(ports.reconcile(inventory))).toEqual(['DELETE /ports/a']);
});

test("moving the load balancers' pool never asks for more than Neutron's ten pairs", () => {
  const before = ['101', '102/31', '104/29', '112/29', '120/30', '124/31', '126'];
  const allowed_address_pairs = before.map((end) => ({ ip_address: `10.20.0.${end}` }));
  const pool = { 'load-balancer-pool': '10.20.0.201-10.20.0.250' };
  const changes = ports.reconcile(inventoryWith({ ports: [port('cp', { allowed_address_pairs })] }, pool));
  const counts = changes.map(({ call }) => JSON.stringify(call?.body ?? {}).split('ip_address').length - 1);
  expect(Math.max(...counts)).toBeGreaterThan(0);
  expect(Math.max(...counts)).toBeLessThanOrEqual(10);
});

test('the admin host is removed by false, as a loss, and never because its setting went missing', () => {
  const surveyed = (setting: unknown) =>
    surveyAdminHost(inventoryWith({ servers: [server('admin-host')] }, {}, { 'admin-host': setting }), false);
  expect(surveyed(false).refusals).toEqual([]);
  expect(surveyed(false).changes).toMatchObject([{ verb: 'release', loses: [expect.any(String)] }]);
  for (const absent of [undefined, null]) expect(surveyed(absent).refusals[0].message).toMatch(/^is absent/);
});
