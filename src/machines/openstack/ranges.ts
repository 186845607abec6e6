// Arithmetic on ranges of IPv4 addresses.
import ipaddr from 'ipaddr.js';
import { cidrsCovering, type Range } from '../../addons/address-pool.ts';

const ordinal = (address: string): number => Buffer.from(ipaddr.IPv4.parse(address).toByteArray()).readUInt32BE();
const addressAt = (position: number): string => [24, 16, 8, 0].map((shift) => (position >>> shift) & 255).join('.');

export const only = (address: string): Range => ({ first: address, last: address });

export function sizeOf({ first, last }: Range): number {
  return ordinal(last) - ordinal(first) + 1;
}

export function liesIn(inner: string, outer: string): boolean {
  const [[address, length], whole] = [ipaddr.IPv4.parseCIDR(inner), ipaddr.IPv4.parseCIDR(outer)];
  return length >= whole[1] && address.match(whole);
}

/** The addresses that a port may have: all but the network's, the router's, which follows it, and the broadcast. */
export function usableIn(subnet: string): Range {
  return {
    first: addressAt(ordinal(ipaddr.IPv4.networkAddressFromCIDR(subnet).toString()) + 2),
    last: addressAt(ordinal(ipaddr.IPv4.broadcastAddressFromCIDR(subnet).toString()) - 1),
  };
}

/** The ranges that remain, in ascending order. */
export function without(whole: Range, holes: readonly Range[]): Range[] {
  const rest: Range[] = [];
  let next = ordinal(whole.first);
  const keepBelow = (end: number): void => {
    const last = Math.min(end - 1, ordinal(whole.last));
    if (next <= last) rest.push({ first: addressAt(next), last: addressAt(last) });
  };
  for (const hole of holes.toSorted((a, b) => ordinal(a.first) - ordinal(b.first))) {
    keepBelow(ordinal(hole.first));
    next = Math.max(next, ordinal(hole.last) + 1);
  }
  keepBelow(Infinity);
  return rest;
}

/** The fewest CIDRs that hold just this range. A single address has no prefix length. */
export function blocksOf(range: Range): string[] {
  return cidrsCovering(range).map((cidr) => cidr.replace(/\/32$/, ''));
}
