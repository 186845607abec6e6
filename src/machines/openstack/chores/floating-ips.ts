import { floatingIpOn, isOccupied, our, wishOf, type Estate } from '../estate.ts';
import { portsOf, type PortPlan } from '../layout.ts';
import { chore, presence, surplus, update, type Chore, type SharedResource } from './chore.ts';
import { externalNetworkOf } from './network.ts';

const titleOf = (owner: string): string => `the floating IP of ${owner}`;

export const floatingIps: SharedResource = {
  subject: 'openstack.floating-ips',
  tier: 3,
  collections: ['floatingips'],

  upkeep(estate) {
    const plans = portsOf(estate.options);
    const wanted = new Set(plans.map(({ front }) => front));
    const isKept = (part: string): boolean => wanted.has(part) || (isOccupied(estate, part) && !wishOf(estate, part));
    return [...plans.flatMap((plan) => choresFor(estate, plan)), ...surplus(estate, 'floatingips', titleOf, isKept)];
  },

  removal: (estate) => surplus(estate, 'floatingips', titleOf),
};

function choresFor(estate: Estate, { part, owner, front }: PortPlan): Chore[] {
  if (front === undefined) return [];
  const [port, own] = [our(estate, 'ports', part), our(estate, 'floatingips', front)];
  const serving = floatingIpOn(estate, port);
  if (serving && serving !== own) return [];

  const title = titleOf(owner);
  const fields = port && { floating_network_id: externalNetworkOf(estate)?.id, port_id: port.id };
  return [
    ...presence(estate, { collection: 'floatingips', part: front, title }, fields),
    ...chore(own && !serving, {
      ...{ verb: 'provide', what: `${title} does not lead there`, barsTheWay: true },
      call: own && port && update('floatingips', own, { port_id: port.id }),
    }),
  ];
}
