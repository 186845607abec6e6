// Arithmetic on ranges of IPv4 addresses.
import { cidrsCovering, parseRange, type Range } from '../../addons/address-pool.ts';
import { prefixOf } from '../../cluster/pod-subnets.ts';
import { countUp, ordinalOf, overlap } from '../../system/address.ts';

const ordinal = (address: string): number => Number(ordinalOf(address));
const addressAt = (position: number): string => countUp('0.0.0.0', position);

export const only = (address: string): Range => ({ first: address, last: address });

export function sizeOf({ first, last }: Range): number {
  return ordinal(last) - ordinal(first) + 1;
}

export function liesIn(inner: string, outer: string): boolean {
  return prefixOf(inner) >= prefixOf(outer) && overlap(inner, outer);
}

/** The addresses that a port may have: all but the first (network), the second (router) and the last (broadcast). */
export function usableIn(subnet: string): Range {
  const { first, last } = parseRange(subnet);
  return { first: countUp(first, 2), last: countUp(last, -1) };
}

/** What remains of `whole` without the `holes`, in ascending order. */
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
