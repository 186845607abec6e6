// The network, its subnet, and the router that joins it to the outside.
import { orList, some } from '../../../system/text.ts';
import type { Call } from '../api.ts';
import { addressOf, byNameOrId, our, ours, ourServers, SOLE, type Estate } from '../estate.ts';
import { partOf } from '../marks.ts';
import type { Described, Named, Port, Subnet } from '../resources.ts';
import { freeRanges } from '../vm-spec.ts';
import { chore, haveSame, presence, surplus, update, type Chore, type SharedResource } from './chore.ts';

const ROUTER_INTERFACE = /^network:(router_interface|ha_router_replicated_interface)/;

export const network: SharedResource = {
  subject: 'openstack.network',
  tier: 1,
  collections: ['networks', 'subnets', 'routers', 'ports'],

  upkeep: (estate) => [
    ...presence(estate, { collection: 'networks', part: SOLE, title: 'the network' }, {}),
    ...subnetChores(estate),
    ...routerChores(estate),
    ...(['networks', 'routers'] as const).flatMap((collection) => {
      const found = our(estate, collection);
      const call = found && update(collection, found, { admin_state_up: true });
      const what = `the ${collection.slice(0, -1)} is disabled`;
      return chore(found?.admin_state_up === false, { verb: 'provide', what, call, barsTheWay: true });
    }),
  ],

  /** A network takes its subnet with it. */
  removal(estate) {
    const routers = [...ours(estate, 'routers').values()].flat();
    const detachments = routers.flatMap((router) =>
      interfacesOf(estate, router).map(({ id }): Chore => {
        const call = toRouter(router, 'remove', { port_id: id });
        return { verb: 'release', what: "the router's interface is not needed", call };
      }),
    );
    const rest = [
      ...surplus(estate, 'routers', () => 'the router'),
      ...surplus(estate, 'networks', () => 'the network'),
    ];
    return [...detachments, ...rest.map((one) => (detachments.length > 0 ? { ...one, call: undefined } : one))];
  },

  obstacles: (estate, isRemoval) => (isRemoval ? lodgers(estate) : fixtures(estate)),
};

export function externalNetworkOf({ externalNetworks, options }: Estate): Named | undefined {
  const [found, ...others] = byNameOrId(externalNetworks, options.settings['external-network']);
  return others.length === 0 ? found : undefined;
}

function subnetChores(estate: Estate): Chore[] {
  const { subnet: cidr, nameservers } = estate.options.settings;
  const [ground, found] = [our(estate, 'networks'), our(estate, 'subnets')];
  const pools = freeRanges(estate.options).map(({ first, last }) => ({ start: first, end: last }));
  const fields = { enable_dhcp: true, dns_nameservers: nameservers, allocation_pools: pools };
  const spans = (list: Subnet['allocation_pools']): string[] => list.map(({ start, end }) => `${start}-${end}`);
  const faults = found && [
    !found.enable_dhcp && 'has DHCP off',
    nameservers && nameservers.join() !== found.dns_nameservers.join() && 'has other name servers',
    !haveSame(spans(pools), spans(found.allocation_pools)) && 'hands out other addresses than the free ones',
  ];
  const fault = faults?.filter(Boolean).join(', and ');
  return [
    ...presence(
      estate,
      { collection: 'subnets', part: SOLE, title: 'the subnet' },
      ground && { network_id: ground.id, ip_version: 4, cidr, ...fields },
    ),
    ...chore(fault, {
      verb: 'provide',
      what: `the subnet ${fault ?? ''}`,
      call: found && update('subnets', found, fields),
    }),
  ];
}

function routerChores(estate: Estate): Chore[] {
  const [router, subnet] = [our(estate, 'routers'), our(estate, 'subnets')];
  const gateway = { external_gateway_info: { network_id: externalNetworkOf(estate)?.id } };
  const isJoined =
    router && interfacesOf(estate, router).some(({ fixed_ips }) => fixed_ips[0]?.subnet_id === subnet?.id);
  return [
    ...presence(estate, { collection: 'routers', part: SOLE, title: 'the router' }, gateway),
    ...chore(router?.external_gateway_info === null, {
      ...{ verb: 'provide', what: 'the router has no gateway', barsTheWay: true },
      call: router && update('routers', router, gateway),
    }),
    ...chore(!isJoined, {
      ...{ verb: 'provide', what: "the router's interface is missing", takes: 'port', barsTheWay: true },
      call: router && subnet && toRouter(router, 'add', { subnet_id: subnet.id }),
    }),
  ];
}

function toRouter({ id }: Described, verb: 'add' | 'remove', body: object): Call {
  return { service: 'Neutron', method: 'PUT', path: `/routers/${id}/${verb}_router_interface`, body };
}

function interfacesOf({ ports }: Estate, { id }: Described): Port[] {
  return ports.filter(({ device_id, device_owner }) => device_id === id && ROUTER_INTERFACE.test(device_owner));
}

/** What cannot be found, or cannot change. */
function fixtures(estate: Estate): string[] {
  const { subnet: wanted, 'external-network': name } = estate.options.settings;
  const [outside, cidr = wanted] = [externalNetworkOf(estate), our(estate, 'subnets')?.cidr];
  const joined = our(estate, 'routers')?.external_gateway_info?.network_id;
  const choices = orList(estate.externalNetworks.map((one) => `${one.name} (${one.id})`)) || 'none, as there is none';
  const hint = 'and that cannot change. Put the setting back, or `destroy` the cluster first.';
  return [
    !outside && `${name} is not the name or ID of one external network. Expected ${choices}.`,
    outside && joined && joined !== outside.id && `its router leads to the external network ${joined}, ${hint}`,
    cidr !== wanted && `its subnet is ${cidr}, ${hint}`,
  ].filter((message) => typeof message === 'string');
}

/** Somebody else's things that would be cut off, or keep the network from going. */
function lodgers(estate: Estate): string[] {
  const idsOf = (things: Map<string, readonly { id: string }[]>): string[] =>
    [...things.values()].flat().map(({ id }) => id);
  const [networks, routers] = [idsOf(ours(estate, 'networks')), idsOf(ours(estate, 'routers'))];
  const devices = [...routers, ...idsOf(ourServers(estate))];
  const isLodger = (port: Port): boolean => {
    const { network_id, device_id, device_owner } = port;
    if (!networks.includes(network_id)) return routers.includes(device_id) && ROUTER_INTERFACE.test(device_owner);
    if (devices.includes(device_id)) return false;
    const isNeutrons = device_owner.startsWith('network:') && !ROUTER_INTERFACE.test(device_owner);
    return !isNeutrons && (device_id !== '' || partOf(port, estate.options.cluster) === undefined);
  };
  const found = estate.ports.filter(isLodger).map((port) => `${port.id} (${addressOf(port) ?? 'no address'})`);
  return found.length > 0
    ? [`has ports on it or its router that are not this cluster's: ${some(found, ', ')}. Remove them first.`]
    : [];
}
