// The bonds, bridges and VLANs that a configuration creates. They do not exist until the configuration is applied.
import { isRecord } from '../../system/collections.ts';
import { sha256 } from '../../system/text.ts';
import { recordsIn, textsIn, valueAt, type Document } from './config-documents.ts';

const KINDS = ['BondConfig', 'BridgeConfig', 'VLANConfig'];
/** Longer names leave no room for a VLAN's ID within Linux's 15 characters. */
const LONGEST_VLAN_PARENT = 10;

export interface VirtualLink {
  readonly name: string;
  /** The link's static addresses. */
  readonly cidrs: readonly string[];
  /** The links that a bond or bridge takes over. */
  readonly members: readonly string[];
}

export function virtualLinksIn(documents: readonly Document[]): VirtualLink[] {
  const ofDocuments = documents
    .filter(({ kind }) => KINDS.includes(String(kind)))
    .map(({ name, addresses, links }) => ({
      name: String(name),
      cidrs: textsIn(recordsIn(addresses).map(({ address }) => address)),
      members: textsIn(links),
    }));
  const interfaces = documents.flatMap((one) => recordsIn(valueAt([one], 'machine', 'network', 'interfaces')));
  return [...ofDocuments, ...interfaces.flatMap(linksOfInterface)];
}

/** An entry of machine.network.interfaces, the older way to write them. */
function linksOfInterface({ interface: name, addresses, bond, bridge, vlans }: Document): VirtualLink[] {
  if (typeof name !== 'string') return [];
  const group = bond ?? bridge;
  return [
    ...(isRecord(group) ? [{ name, cidrs: textsIn(addresses), members: textsIn(group.interfaces) }] : []),
    ...recordsIn(vlans).map((vlan) => ({
      name: `${vlanPrefix(name)}.${String(vlan.vlanId)}`,
      cidrs: textsIn(vlan.addresses),
      members: [],
    })),
  ];
}

/** Talos shortens a long name with a part of its digest. */
function vlanPrefix(parent: string): string {
  return parent.length <= LONGEST_VLAN_PARENT ? parent : parent.slice(0, 4) + sha256(parent).slice(0, 6);
}
