// Which of a machine's disks and links the node uses. Neither is ever guessed.
import { contains, familyOf, networkOf, withoutPrefix } from '../../system/address.ts';
import { andList } from '../../system/text.ts';
import type { Blueprint } from './blueprint.ts';
import type { Disk, Inspection, Link } from './inspection.ts';
import type { DiskSelector } from './settings.ts';

// A disk that is sold as 500 GB has 466 GiB.
const SIZE_TOLERANCE = 0.1;

export interface Choice<T> {
  readonly chosen?: T;
  readonly problem?: string;
}

export function chooseDisk({ installDisk }: Blueprint, { disks, systemDisk }: Inspection): Choice<string> {
  const usable = disks.filter(
    (disk) => !disk.readonly && !disk.cdrom && !/^\/dev\/(loop|zram|dm-)/.test(disk.dev_path),
  );
  const matches = usable.filter((disk) => isSelected(disk, installDisk ?? {})).map(({ dev_path }) => dev_path);
  const [chosen, ...others] = systemDisk ? [systemDisk] : matches;
  if (chosen !== undefined && others.length === 0) return { chosen };

  const has = usable.map(
    ({ dev_path, pretty_size, model, serial }) =>
      `${dev_path} (${[pretty_size, model, serial].filter(Boolean).join(', ')})`,
  );
  const fault = installDisk
    ? `${others.length > 0 ? 'several disks match' : 'no disk matches'} talos.install-disk`
    : 'talos.install-disk must name the disk to erase';
  return { problem: `${fault}. It has ${andList(has) || 'none'}.` };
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

export interface Attachment {
  readonly link: Pick<Link, 'name' | 'mac'>;
  readonly nodeIp: string;
  readonly subnet: string | undefined;
}

/** `reachedAt` is where it answers now, which in maintenance mode need not be where it will. */
export function chooseAttachment(
  { node, network, cluster }: Blueprint,
  { links }: Inspection,
  reachedAt: string,
): Choice<Attachment> {
  const { name, mac } = node.interface ?? {};
  const eligible = links.filter((link) => (name ?? link.name) === link.name && (mac ?? link.mac) === link.mac);
  const holding = (ip: string | undefined): Link | undefined =>
    eligible.find(({ cidrs }) => cidrs.map(withoutPrefix).includes(ip ?? ''));
  const addressed = eligible.filter((link) => link.mac !== undefined && (node.interface ?? link.cidrs.length > 0));
  const link =
    holding(node.nodeIp) ??
    holding(reachedAt) ??
    (eligible.length === 1 ? eligible[0] : addressed.length === 1 ? addressed[0] : undefined);

  const own = link?.cidrs.filter((cidr) => withoutPrefix(cidr) !== cluster.vip?.address) ?? [];
  const ofFamily = own.find((cidr) => familyOf(cidr) === familyOf(cluster.podCidrs[0] ?? ''));
  const nodeIp = node.nodeIp ?? (familyOf(node.address) ? node.address : ofFamily && withoutPrefix(ofFamily));
  if (!link || !nodeIp) {
    const has = links.flatMap((one) => (one.mac ? `${one.name} (${[one.mac, ...one.cidrs].join(', ')})` : []));
    return { problem: `its interface must name the link to use. It has ${andList(has) || 'none'}.` };
  }
  const held = own.find((cidr) => contains(cidr, nodeIp));
  return { chosen: { link, nodeIp, subnet: network?.subnet ?? (held && networkOf(held)) } };
}
