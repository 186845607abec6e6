// The network, its subnet, and the router that connects it to the external network.
import { orList, listFirst } from '../../../system/text.ts';
import { neutron, type Call } from '../api.ts';
import { addressOf, byNameOrId, owned, ownedByPart, ownedServers, MAIN, type Inventory } from '../inventory.ts';
import { partOf } from '../markers.ts';
import type { Described, Named, Port, Subnet } from '../resources.ts';
import { freeRanges } from '../vm-spec.ts';
import { BLOCKS_ACCESS, haveSame, ensure, provide, release, singular, prune, update, when } from './change.ts';
import type { Change, SharedResource } from './change.ts';

const ROUTER_INTERFACE = /^network:(router_interface|ha_router_replicated_interface)/;

export const network: SharedResource = {
  subject: 'openstack.network',
  layer: 1,
  collections: ['networks', 'subnets', 'routers', 'ports'],

  reconcile: (inventory) => [
    ...ensure(inventory, { collection: 'networks', part: MAIN, title: 'the network' }, {}),
    ...subnetChanges(inventory),
    ...routerChanges(inventory),
    ...(['networks', 'routers'] as const).flatMap((collection) => {
      const found = owned(inventory, collection);
      const call = found && update(collection, found, { admin_state_up: true });
      const isDisabled = found?.admin_state_up === false;
      return when(isDisabled, provide(`the ${singular(collection)} is disabled`, call, BLOCKS_ACCESS));
    }),
  ],

  /** Neutron deletes a subnet with its network. */
  removal(inventory) {
    const routers = [...ownedByPart(inventory, 'routers').values()].flat();
    const detachments = routers
      .flatMap((router) => interfacesOf(inventory, router).map(({ id }) => toRouter(router, 'remove', { port_id: id })))
      .map((call) => release("the router's interface is not needed", call));
    const rest = [
      ...prune(inventory, 'routers', () => 'the router'),
      ...prune(inventory, 'networks', () => 'the network'),
    ];
    return [...detachments, ...rest.map((one) => (detachments.length > 0 ? { ...one, call: undefined } : one))];
  },

  problems: (inventory, isRemoval) => (isRemoval ? foreignPorts(inventory) : settingProblems(inventory)),
};

export function externalNetworkOf({ externalNetworks, options }: Inventory): Named | undefined {
  const [found, ...others] = byNameOrId(externalNetworks, options.settings['external-network']);
  return others.length === 0 ? found : undefined;
}

function subnetChanges(inventory: Inventory): Change[] {
  const { subnet: cidr, nameservers } = inventory.options.settings;
  const [parent, found] = [owned(inventory, 'networks'), owned(inventory, 'subnets')];
  const pools = freeRanges(inventory.options).map(({ first, last }) => ({ start: first, end: last }));
  const fields = { enable_dhcp: true, dns_nameservers: nameservers, allocation_pools: pools };
  const spans = (list: Subnet['allocation_pools']): string[] => list.map(({ start, end }) => `${start}-${end}`);
  const faults = found && [
    !found.enable_dhcp && 'has DHCP off',
    nameservers && nameservers.join() !== found.dns_nameservers.join() && 'has other name servers',
    !haveSame(spans(pools), spans(found.allocation_pools)) && 'hands out other addresses than the free ones',
  ];
  const fault = faults?.filter(Boolean).join(', and ');
  const creation = parent && { network_id: parent.id, ip_version: 4, cidr, ...fields };
  return [
    ...ensure(inventory, { collection: 'subnets', part: MAIN, title: 'the subnet' }, creation),
    ...when(fault, provide(`the subnet ${fault ?? ''}`, found && update('subnets', found, fields))),
  ];
}

function routerChanges(inventory: Inventory): Change[] {
  const [router, subnet] = [owned(inventory, 'routers'), owned(inventory, 'subnets')];
  const gateway = { external_gateway_info: { network_id: externalNetworkOf(inventory)?.id } };
  const isJoined =
    router && interfacesOf(inventory, router).some(({ fixed_ips }) => fixed_ips[0]?.subnet_id === subnet?.id);
  const lacksGateway = router?.external_gateway_info === null;
  const setGateway = router && update('routers', router, gateway);
  const attach = router && subnet && toRouter(router, 'add', { subnet_id: subnet.id });
  return [
    ...ensure(inventory, { collection: 'routers', part: MAIN, title: 'the router' }, gateway),
    ...when(lacksGateway, provide('the router has no gateway', setGateway, BLOCKS_ACCESS)),
    ...when(!isJoined, provide("the router's interface is missing", attach, { ...BLOCKS_ACCESS, quota: 'port' })),
  ];
}

function toRouter({ id }: Described, verb: 'add' | 'remove', body: object): Call {
  return neutron('PUT', `/routers/${id}/${verb}_router_interface`, body);
}

function interfacesOf({ ports }: Inventory, { id }: Described): Port[] {
  return ports.filter(({ device_id, device_owner }) => device_id === id && ROUTER_INTERFACE.test(device_owner));
}

/** The settings that name something unknown, or that cannot change. */
function settingProblems(inventory: Inventory): string[] {
  const { subnet: wanted, 'external-network': name } = inventory.options.settings;
  const [outside, cidr = wanted] = [externalNetworkOf(inventory), owned(inventory, 'subnets')?.cidr];
  const joined = owned(inventory, 'routers')?.external_gateway_info?.network_id;
  const choices =
    orList(inventory.externalNetworks.map((one) => `${one.name} (${one.id})`)) || 'none, as there is none';
  const hint = 'and that cannot change. Put the setting back, or `destroy` the cluster first.';
  return [
    !outside && `${name} is not the name or ID of one external network. Expected ${choices}.`,
    outside && joined && joined !== outside.id && `its router leads to the external network ${joined}, ${hint}`,
    cidr !== wanted && `its subnet is ${cidr}, ${hint}`,
  ].filter((message) => typeof message === 'string');
}

/** Ports that are not the cluster's. Removing the network would disconnect them, or fail because of them. */
function foreignPorts(inventory: Inventory): string[] {
  const idsOf = (resources: Map<string, readonly { id: string }[]>): string[] =>
    [...resources.values()].flat().map(({ id }) => id);
  const [networks, routers] = [idsOf(ownedByPart(inventory, 'networks')), idsOf(ownedByPart(inventory, 'routers'))];
  const devices = [...routers, ...idsOf(ownedServers(inventory))];
  const isForeign = (port: Port): boolean => {
    const { network_id, device_id, device_owner } = port;
    if (!networks.includes(network_id)) return routers.includes(device_id) && ROUTER_INTERFACE.test(device_owner);
    if (devices.includes(device_id)) return false;
    const isNeutrons = device_owner.startsWith('network:') && !ROUTER_INTERFACE.test(device_owner);
    return !isNeutrons && (device_id !== '' || partOf(port, inventory.options.cluster) === undefined);
  };
  const found = inventory.ports.filter(isForeign).map((port) => `${port.id} (${addressOf(port) ?? 'no address'})`);
  return found.length > 0
    ? [`has ports on it or its router that are not this cluster's: ${listFirst(found, ', ')}. Remove them first.`]
    : [];
}
