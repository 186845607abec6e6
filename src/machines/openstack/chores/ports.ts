// Each server's port, and the VIP's. A port outlives its server, so a node that is rebuilt keeps its address.
import { isDefined, unique } from '../../../system/collections.ts';
import { addressOf, isOccupied, our, type Estate } from '../estate.ts';
import { portsOf, type PortPlan } from '../layout.ts';
import { holds } from '../ranges.ts';
import type { Port } from '../resources.ts';
import { MOST_ADDRESS_PAIRS, serviceRanges } from '../vm-spec.ts';
import { chore, deletion, haveSame, presence, surplus, update, type Chore, type SharedResource } from './chore.ts';

const titleOf = (owner: string): string => `the port of ${owner}`;

export const ports: SharedResource = {
  subject: 'openstack.ports',
  tier: 2,
  collections: ['ports'],

  upkeep(estate) {
    const plans = portsOf(estate.options);
    const wanted = new Set(plans.map(({ part }) => part));
    const isKept = (part: string): boolean => wanted.has(part) || isOccupied(estate, part);
    return [...plans.flatMap((plan) => choresFor(estate, plan)), ...surplus(estate, 'ports', titleOf, isKept)];
  },

  removal: (estate) => surplus(estate, 'ports', titleOf),

  obstacles: (estate, isRemoval) => (isRemoval ? [] : takenAddresses(estate)),
};

function choresFor(estate: Estate, plan: PortPlan): Chore[] {
  const { part, owner, address, pairs } = plan;
  const [network, subnet, found] = [our(estate, 'networks'), our(estate, 'subnets'), our(estate, 'ports', part)];
  const groups = plan.groups.map((group) => our(estate, 'security_groups', group)?.id);
  const title = titleOf(owner);
  const guarded = groups.every(isDefined) ? { security_groups: groups } : undefined;
  const fields = network &&
    subnet &&
    guarded && {
      ...{ network_id: network.id, fixed_ips: [{ subnet_id: subnet.id, ip_address: address }] },
      ...{ ...guarded, ...allowing(pairs) },
    };
  const making = presence(estate, { collection: 'ports', part, title }, fields);
  if (!found) return making;
  if (address !== undefined && addressOf(found) !== address && found.device_id === '') {
    return [{ verb: 'provide', what: `${title} has another address`, call: deletion('ports', found) }];
  }

  const allowed = (found.allowed_address_pairs ?? []).map(({ ip_address }) => ip_address);
  const isUnguarded = found.port_security_enabled === false;
  const mend = (change: object | undefined): Chore['call'] => change && update('ports', found, change);
  return [
    ...making,
    ...chore(!found.admin_state_up, {
      ...{ verb: 'provide', what: `${title} is disabled`, barsTheWay: true },
      call: mend({ admin_state_up: true }),
    }),
    ...chore(isUnguarded || !haveSame(groups, found.security_groups), {
      ...{ verb: 'provide', what: `${title} has other security groups`, barsTheWay: true },
      call: mend(guarded && { ...guarded, ...(isUnguarded && { port_security_enabled: true }) }),
    }),
    // An address that is going out of use stays allowed, if there is room, until the nodes have let go of it.
    ...chore(
      pairs.some((pair) => !allowed.includes(pair)),
      {
        ...{ verb: 'provide', what: `${title} does not allow all its VIPs and load-balancer addresses` },
        call: isUnguarded ? undefined : mend(allowing(unique([...pairs, ...allowed]).slice(0, MOST_ADDRESS_PAIRS))),
      },
    ),
    ...chore(
      allowed.some((pair) => !pairs.includes(pair)),
      { verb: 'release', what: `${title} allows addresses that the settings lack`, call: mend(allowing(pairs)) },
    ),
  ];
}

function allowing(pairs: readonly string[]): Pick<Port, 'allowed_address_pairs'> {
  return { allowed_address_pairs: pairs.map((pair) => ({ ip_address: pair })) };
}

/** Neutron may have handed an address out before the settings asked for it. */
function takenAddresses(estate: Estate): string[] {
  const rightful = new Map(portsOf(estate.options).map(({ address, part }) => [address, part]));
  const network = our(estate, 'networks')?.id;
  return estate.ports
    .filter(({ network_id }) => network_id === network)
    .flatMap((port) => {
      const address = addressOf(port) ?? '';
      const part = rightful.get(address);
      const isTaken =
        part === undefined
          ? serviceRanges(estate.options).some((range) => holds(range, address))
          : our(estate, 'ports', part) !== port;
      return isTaken ? [`${address} is taken by the port ${port.id}. Choose another address in the settings.`] : [];
    });
}
