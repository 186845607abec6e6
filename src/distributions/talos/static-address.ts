// A static address is part of the configuration, so a wipe erases it, and the node then asks DHCP for one.
import type { AddressLoss } from '../../cluster/distribution.ts';
import { canonical, familyOf, withoutPrefix } from '../../system/address.ts';
import type { NodeSettings } from './node-settings.ts';
import { textAt } from './documents.ts';
import type { Inspection } from './inspection.ts';
import { INSTALLED_FROM } from './marker.ts';
import type { NodeApi } from './talosctl.ts';

interface NodeAt {
  readonly nodeSettings: NodeSettings;
  readonly inspection: Inspection;
}

export const FIRST_ADDRESS_ADVICE =
  'Give the address that DHCP has for it as talos.first-address; if its own is reserved for it there, give that.';

/**
 * The addresses that only the configuration gives, however it declares them. This namespace lists an address once for
 * each source, and the others outlast a wipe: DHCP, cloud-init, the kernel's arguments.
 */
export async function readStaticAddresses(api: NodeApi): Promise<string[]> {
  const specs = await api.list<{ address: string; layer: string }>('addressspecs', '--namespace', 'network-config');
  const addresses = specs.map(({ spec }) => ({ ip: canonical(withoutPrefix(spec.address)), layer: spec.layer }));
  const lasting = addresses.filter(({ layer }) => layer !== 'configuration').map(({ ip }) => ip);
  return addresses.map(({ ip }) => ip).filter((ip) => !lasting.includes(ip));
}

/** Whether a wipe erases the address at which the node is listed. `nodeIp` stands in for a host name. */
export function hasStaticAddress({ nodeSettings: { node }, inspection }: NodeAt, nodeIp: string | undefined): boolean {
  const address = familyOf(node.address) ? node.address : nodeIp;
  return inspection.configured?.staticAddresses.some((ip) => ip === address) === true;
}

/** Kept in its configuration, since talos.first-address is removed from the settings once a node is installed. */
export function installedFrom({ nodeSettings: { node, firstAddress }, inspection }: NodeAt): string | undefined {
  const { configured, links } = inspection;
  if (configured) return textAt(configured.active, 'machine', 'nodeAnnotations', INSTALLED_FROM);
  const held = links.flatMap(({ cidrs }) => cidrs.map(withoutPrefix));
  return held.includes(node.address) ? undefined : firstAddress;
}

export function addressLossOf(subject: NodeAt, nodeIp: string): AddressLoss | undefined {
  if (subject.nodeSettings.firstAddress !== undefined || !hasStaticAddress(subject, nodeIp)) return undefined;
  return { earlierAddress: installedFrom(subject), advice: FIRST_ADDRESS_ADVICE };
}
