// Ranges of IP addresses, as `load-balancer-pool` takes them.
import ipaddr from 'ipaddr.js';
import { parseCidr, parseIp } from '../cluster/value-parsers.ts';
import { countUp, familyOf, ordinalOf } from '../system/address.ts';
import { unexpected } from '../system/fields.ts';

/** Both ends are included. */
export interface Range {
  readonly first: string;
  readonly last: string;
}

/** A range, a CIDR or one address. */
export function parseRange(text: string): Range {
  if (text.includes('/')) {
    const cidr = parseCidr(text);
    const kind = familyOf(cidr) === 'IPv4' ? ipaddr.IPv4 : ipaddr.IPv6;
    return {
      first: kind.networkAddressFromCIDR(cidr).toString(),
      last: kind.broadcastAddressFromCIDR(cidr).toString(),
    };
  }
  const [first = '', last = first, ...rest] = text.split(/[-–]/, 3).map((end) => parseIp(end.trim()));
  if (rest.length > 0 || familyOf(first) !== familyOf(last) || ordinalOf(first) > ordinalOf(last)) {
    throw unexpected('a range from its lower address to its higher, such as 192.0.2.50-192.0.2.99', text);
  }
  return { first, last };
}

export function holds({ first, last }: Range, address: string): boolean {
  return (
    familyOf(address) === familyOf(first) &&
    ordinalOf(first) <= ordinalOf(address) &&
    ordinalOf(address) <= ordinalOf(last)
  );
}

/** The fewest CIDRs that hold exactly the range. */
export function cidrsCovering({ first, last }: Range): string[] {
  const width = familyOf(first) === 'IPv4' ? 32 : 128;
  const cidrs: string[] = [];
  for (let start = ordinalOf(first); start <= ordinalOf(last);) {
    const fits = (size: bigint): boolean => start % size === 0n && start + size - 1n <= ordinalOf(last);
    let hostBits = 0;
    while (fits(2n ** BigInt(hostBits + 1))) hostBits++;
    cidrs.push(`${countUp(first, start - ordinalOf(first))}/${width - hostBits}`);
    start += 2n ** BigInt(hostBits);
  }
  return cidrs;
}
