// Chooses the install disk and the network link of a node. An ambiguous choice is refused, never guessed.
import { contains, familyOf, networkOf, withoutPrefix } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { andList, sha256 } from '../../system/text.ts';
import { recordsIn, textsIn, valueAt, type Document } from './config-documents.ts';
import type { Disk, Inspection, Link } from './inspection.ts';
import { userDocuments, type NodeSettings } from './node-settings.ts';
import type { DiskSelector } from './settings.ts';

// A disk that is sold as 500 GB has 466 GiB.
const SIZE_TOLERANCE = 0.1;

export interface Choice<T> {
  readonly chosen?: T;
  readonly problem?: string;
}

export function chooseDisk({ installDisk }: NodeSettings, { disks, systemDisk }: Inspection): Choice<string> {
  const usable = disks.filter(
    (disk) => !disk.readonly && !disk.cdrom && !/^\/dev\/(loop|zram|dm-)/.test(disk.dev_path),
  );
  const matches = usable.filter((disk) => isSelected(disk, installDisk ?? {})).map(({ dev_path }) => dev_path);
  const [chosen, ...others] = systemDisk ? [systemDisk] : matches;
  if (chosen !== undefined && others.length === 0) return { chosen };

  const available = usable.map(
    ({ dev_path, pretty_size, model, serial }) =>
      `${dev_path} (${[pretty_size, model, serial].filter(Boolean).join(', ')})`,
  );
  const fault = installDisk
    ? `${others.length > 0 ? 'several disks match' : 'no disk matches'} talos.install-disk`
    : 'talos.install-disk must name the disk to erase';
  return { problem: `${fault}. It has ${andList(available) || 'none'}.` };
}

function isSelected(disk: Disk, { path, serial, model, size }: DiskSelector): boolean {
  const fits = (pattern: string, text = ''): boolean =>
    new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`, 'i').test(text.trim());
  const ratio = disk.size / 1024 ** 2 / (size?.mib ?? 1);
  const isAbout = Math.abs(ratio - 1) <= SIZE_TOLERANCE;
  const relations: Record<string, boolean> = {
    '': isAbout,
    '<': ratio < 1,
    '>': ratio > 1,
    '<=': ratio < 1 || isAbout,
    '>=': ratio > 1 || isAbout,
  };
  return (
    (path === undefined || [disk.dev_path, ...(disk.symlinks ?? [])].includes(path)) &&
    (serial === undefined || fits(serial, disk.serial)) &&
    (model === undefined || fits(model, disk.model)) &&
    (size === undefined || relations[size.relation] === true)
  );
}

/** The link and the address by which a node is attached to the cluster's network. */
export interface Attachment {
  readonly link: Pick<Link, 'name' | 'mac'>;
  readonly nodeIp: string;
  readonly subnet: string | undefined;
}

/** `reachedAt` is the address at which the node answers now. In maintenance mode it may differ from the final one. */
export function chooseAttachment(
  nodeSettings: NodeSettings,
  { links }: Inspection,
  reachedAt: string,
): Choice<Attachment> {
  const { node, network, cluster, loadBalancerCidrs } = nodeSettings;
  const link = chooseLink(nodeSettings, links, reachedAt);
  const isOwn = (ip: string): boolean =>
    ip !== cluster.vip?.address && !loadBalancerCidrs.some((cidr) => contains(cidr, ip));
  const own = link?.cidrs.filter((cidr) => isOwn(withoutPrefix(cidr))) ?? [];
  const ofFamily = own.find((cidr) => familyOf(cidr) === familyOf(cluster.podCidrs[0] ?? ''));
  const nodeIp = node.nodeIp ?? (familyOf(node.address) ? node.address : ofFamily && withoutPrefix(ofFamily));
  if (!link || !nodeIp) {
    const available = links.flatMap((one) => (one.mac ? `${one.name} (${[one.mac, ...one.cidrs].join(', ')})` : []));
    return { problem: `its interface must name the link to use. It has ${andList(available) || 'none'}.` };
  }
  const held = own.find((cidr) => contains(cidr, nodeIp));
  return { chosen: { link, nodeIp, subnet: network?.subnet ?? (held && networkOf(held)) } };
}

/** A link that the user's patches create takes precedence, since the node's address is about to move there. */
function chooseLink(nodeSettings: NodeSettings, links: readonly Link[], reachedAt: string): Link | undefined {
  const { node } = nodeSettings;
  const { name, mac } = node.interface ?? {};
  const holding = (among: readonly Link[], ip: string | undefined): Link | undefined =>
    among.find(({ cidrs }) => cidrs.map(withoutPrefix).includes(ip ?? ''));
  const isEligible = (link: Link): boolean => (name ?? link.name) === link.name && (mac ?? link.mac) === link.mac;
  const eligible = links.filter(isEligible);
  const addressed = eligible.filter((link) => link.mac !== undefined && (node.interface ?? link.cidrs.length > 0));
  const present =
    holding(eligible, node.nodeIp) ??
    holding(eligible, reachedAt) ??
    (eligible.length === 1 ? eligible[0] : addressed.length === 1 ? addressed[0] : undefined);

  const planned = virtualLinksIn(userDocuments(nodeSettings)).map((link) => ({ ...link, mac: undefined }));
  // A link may be a member of a bond, and that bond a member of a bridge.
  const topmost = (link: Link, rest = planned): Link => {
    const master = rest.find(({ members }) => members.includes(link.name));
    if (!master) return link;
    const others = rest.filter((one) => one !== master);
    return topmost({ ...master, cidrs: [...master.cidrs, ...link.cidrs] }, others);
  };
  const link =
    holding(planned.filter(isEligible), node.nodeIp ?? node.address) ??
    present ??
    planned.find((one) => one.name === name);
  return link && topmost(link);
}

const VIRTUAL_LINK_KINDS = ['BondConfig', 'BridgeConfig', 'VLANConfig'];
/** Longer names leave no room for a VLAN's ID within Linux's 15 characters. */
const LONGEST_VLAN_PARENT = 10;

/** A bond, bridge or VLAN that a configuration creates. It does not exist until the configuration is applied. */
interface VirtualLink {
  readonly name: string;
  /** The link's static addresses. */
  readonly cidrs: readonly string[];
  /** The links that a bond or bridge takes over. */
  readonly members: readonly string[];
}

function virtualLinksIn(documents: readonly Document[]): VirtualLink[] {
  const ofDocuments = documents
    .filter(({ kind }) => VIRTUAL_LINK_KINDS.includes(String(kind)))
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
