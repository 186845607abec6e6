// Arithmetic on ranges of IPv4 addresses.
import ipaddr from 'ipaddr.js';

/** Both ends are in it. */
export interface Range {
  readonly first: string;
  readonly last: string;
}

const ordinal = (address: string): number => Buffer.from(ipaddr.IPv4.parse(address).toByteArray()).readUInt32BE();
const addressAt = (position: number): string => [24, 16, 8, 0].map((shift) => (position >>> shift) & 255).join('.');

export const only = (address: string): Range => ({ first: address, last: address });

export function sizeOf({ first, last }: Range): number {
  return ordinal(last) - ordinal(first) + 1;
}

export function holds({ first, last }: Range, address: string): boolean {
  return ipaddr.IPv4.isValid(address) && ordinal(first) <= ordinal(address) && ordinal(address) <= ordinal(last);
}

export function liesIn(inner: string, outer: string): boolean {
  const [[address, length], whole] = [ipaddr.IPv4.parseCIDR(inner), ipaddr.IPv4.parseCIDR(outer)];
  return length >= whole[1] && address.match(whole);
}

/** Those that a port may have: not the network's own, nor the router's, which is the next, nor the broadcast. */
export function usableIn(subnet: string): Range {
  return {
    first: addressAt(ordinal(ipaddr.IPv4.networkAddressFromCIDR(subnet).toString()) + 2),
    last: addressAt(ordinal(ipaddr.IPv4.broadcastAddressFromCIDR(subnet).toString()) - 1),
  };
}

/** In ascending order. */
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
export function blocksOf({ first, last }: Range): string[] {
  const blocks: string[] = [];
  for (let start = ordinal(first), end = ordinal(last) + 1; start < end;) {
    let bits = 0;
    while (start % 2 ** (bits + 1) === 0 && start + 2 ** (bits + 1) <= end) bits++;
    blocks.push(bits === 0 ? addressAt(start) : `${addressAt(start)}/${32 - bits}`);
    start += 2 ** bits;
  }
  return blocks;
}
