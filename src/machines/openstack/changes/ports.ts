// The ports and floating IPs of the servers and the VIP. A port outlives its server, so a rebuilt node keeps its address.
import { holds } from '../../../addons/address-pool.ts';
import { isDefined, unique } from '../../../system/collections.ts';
import { addressOf, floatingIpOn, specOf, isOccupied, owned, type Inventory } from '../inventory.ts';
import { portsOf, type PortPlan } from '../network-layout.ts';
import type { Port } from '../resources.ts';
import { MAX_ADDRESS_PAIRS, serviceRanges } from '../vm-spec.ts';
import { BLOCKS_ACCESS, deletion, haveSame, ensure, provide, release, prune, update, when } from './change.ts';
import type { Change, SharedResource } from './change.ts';
import { externalNetworkOf } from './network.ts';

const portTitle = (owner: string): string => `the port of ${owner}`;
const floatingIpTitle = (owner: string): string => `the floating IP of ${owner}`;

export const ports: SharedResource = {
  subject: 'openstack.ports',
  layer: 2,
  collections: ['ports'],

  reconcile(inventory) {
    const plans = portsOf(inventory.options);
    const wanted = new Set(plans.map(({ part }) => part));
    const isKept = (part: string): boolean => wanted.has(part) || isOccupied(inventory, part);
    return [...plans.flatMap((plan) => portChanges(inventory, plan)), ...prune(inventory, 'ports', portTitle, isKept)];
  },

  removal: (inventory) => prune(inventory, 'ports', portTitle),

  problems: (inventory, isRemoval) => (isRemoval ? [] : takenAddresses(inventory)),
};

function portChanges(inventory: Inventory, plan: PortPlan): Change[] {
  const { part, owner, address, pairs } = plan;
  const network = owned(inventory, 'networks');
  const subnet = owned(inventory, 'subnets');
  const found = owned(inventory, 'ports', part);
  const groups = plan.groups.map((group) => owned(inventory, 'security_groups', group)?.id);
  const title = portTitle(owner);
  const withGroups = groups.every(isDefined) ? { security_groups: groups } : undefined;
  const addressing = network &&
    subnet && { network_id: network.id, fixed_ips: [{ subnet_id: subnet.id, ip_address: address }] };
  const fields = addressing && withGroups && { ...addressing, ...withGroups, ...allowing(pairs) };
  const creation = ensure(inventory, { collection: 'ports', part, title }, fields);
  if (!found) return creation;
  if (address !== undefined && addressOf(found) !== address && found.device_id === '') {
    return [provide(`${title} has another address`, deletion('ports', found))];
  }

  const edit = (values: object): Change['call'] => update('ports', found, values);
  const lacksPortSecurity = found.port_security_enabled === false;
  const hasOtherGroups = lacksPortSecurity || !haveSame(groups, found.security_groups);
  const setGroups = withGroups && edit({ ...withGroups, ...(lacksPortSecurity && { port_security_enabled: true }) });
  const allowed = (found.allowed_address_pairs ?? []).map(({ ip_address }) => ip_address);
  const lacksPairs = pairs.some((pair) => !allowed.includes(pair));
  const hasExtraPairs = allowed.some((pair) => !pairs.includes(pair));
  // An address that is being retired stays allowed, if there is room, until the nodes have stopped using it.
  const addPairs = lacksPortSecurity
    ? undefined
    : edit(allowing(unique([...pairs, ...allowed]).slice(0, MAX_ADDRESS_PAIRS)));
  return [
    ...creation,
    ...when(!found.admin_state_up, provide(`${title} is disabled`, edit({ admin_state_up: true }), BLOCKS_ACCESS)),
    ...when(hasOtherGroups, provide(`${title} has other security groups`, setGroups, BLOCKS_ACCESS)),
    ...when(lacksPairs, provide(`${title} does not allow all its VIPs and load-balancer addresses`, addPairs)),
    ...when(hasExtraPairs, release(`${title} allows addresses that the settings lack`, edit(allowing(pairs)))),
  ];
}

function allowing(pairs: readonly string[]): Pick<Port, 'allowed_address_pairs'> {
  return { allowed_address_pairs: pairs.map((pair) => ({ ip_address: pair })) };
}

/** Neutron may have handed an address out before the settings asked for it. */
function takenAddresses(inventory: Inventory): string[] {
  const partByAddress = new Map(portsOf(inventory.options).map(({ address, part }) => [address, part]));
  const network = owned(inventory, 'networks')?.id;
  return inventory.ports
    .filter(({ network_id }) => network_id === network)
    .flatMap((port) => {
      const address = addressOf(port) ?? '';
      const part = partByAddress.get(address);
      const isTaken =
        part === undefined
          ? serviceRanges(inventory.options).some((range) => holds(range, address))
          : owned(inventory, 'ports', part) !== port;
      return isTaken ? [`${address} is taken by the port ${port.id}. Choose another address in the settings.`] : [];
    });
}

export const floatingIps: SharedResource = {
  subject: 'openstack.floating-ips',
  layer: 3,
  collections: ['floatingips'],

  reconcile(inventory) {
    const plans = portsOf(inventory.options);
    const wanted = new Set(plans.map(({ floatingIp }) => floatingIp));
    const isKept = (part: string): boolean =>
      wanted.has(part) || (isOccupied(inventory, part) && !specOf(inventory, part));
    return [
      ...plans.flatMap((plan) => floatingIpChanges(inventory, plan)),
      ...prune(inventory, 'floatingips', floatingIpTitle, isKept),
    ];
  },

  removal: (inventory) => prune(inventory, 'floatingips', floatingIpTitle),
};

function floatingIpChanges(inventory: Inventory, { part, owner, floatingIp }: PortPlan): Change[] {
  if (floatingIp === undefined) return [];
  const [port, own] = [owned(inventory, 'ports', part), owned(inventory, 'floatingips', floatingIp)];
  const serving = floatingIpOn(inventory, port);
  if (serving && serving !== own) return [];

  const title = floatingIpTitle(owner);
  const fields = port && { floating_network_id: externalNetworkOf(inventory)?.id, port_id: port.id };
  const association = own && port && update('floatingips', own, { port_id: port.id });
  return [
    ...ensure(inventory, { collection: 'floatingips', part: floatingIp, title }, fields),
    ...when(own && !serving, provide(`${title} is not associated with its port`, association, BLOCKS_ACCESS)),
  ];
}
