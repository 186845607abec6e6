// A static address is part of the configuration, so a wipe erases it, and the node then asks DHCP for one.
import type { AddressLoss } from '../../cluster/distribution.ts';
import { familyOf, withoutPrefix } from '../../system/address.ts';
import type { NodeSettings } from './node-settings.ts';
import { textAt } from './documents.ts';
import type { Inspection } from './inspection.ts';
import { INSTALLED_FROM } from './marker.ts';

interface InspectedNode {
  readonly nodeSettings: NodeSettings;
  readonly inspection: Inspection;
}

export const FIRST_ADDRESS_ADVICE =
  'Give the address that DHCP has for it as talos.first-address; if its own is reserved for it there, give that.';

/** Whether a wipe erases the address at which the node is listed. `nodeIp` is used if it is listed by name. */
export function hasStaticAddress(
  { nodeSettings: { node }, inspection }: InspectedNode,
  nodeIp: string | undefined,
): boolean {
  const address = familyOf(node.address) ? node.address : nodeIp;
  return inspection.configured?.staticAddresses.some((ip) => ip === address) === true;
}

/** The DHCP address at which the node was installed. An annotation keeps it, since users then remove first-address. */
export function installedFrom({ nodeSettings: { node, firstAddress }, inspection }: InspectedNode): string | undefined {
  const { configured, links } = inspection;
  if (configured) return textAt(configured.active, 'machine', 'nodeAnnotations', INSTALLED_FROM);
  const held = links.flatMap(({ cidrs }) => cidrs.map(withoutPrefix));
  return held.includes(node.address) ? undefined : firstAddress;
}

export function addressLossOf(node: InspectedNode, nodeIp: string): AddressLoss | undefined {
  if (node.nodeSettings.firstAddress !== undefined || !hasStaticAddress(node, nodeIp)) return undefined;
  return { earlierAddress: installedFrom(node), advice: FIRST_ADDRESS_ADVICE };
}
