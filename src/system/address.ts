import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export type Family = 'IPv4' | 'IPv6';

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

export function familyOf(addressOrCidr: string): Family | undefined {
  const version = isIP(withoutPrefix(addressOrCidr));
  return version === 0 ? undefined : version === 4 ? 'IPv4' : 'IPv6';
}

/** Gives each address a single spelling, so that addresses can be compared as text. */
export function canonical(address: string): string {
  return isIP(address) === 6 ? ipaddr.parse(address).toString() : address.toLowerCase();
}

export function hostPort({ address, port }: Endpoint): string {
  return isIP(address) === 6 ? `[${address}]:${port}` : `${address}:${port}`;
}

export function httpsUrl(endpoint: Endpoint): string {
  return `https://${hostPort(endpoint)}`;
}

export function addressIn(url: string): string | undefined {
  return URL.canParse(url) ? canonical(new URL(url).hostname.replace(/^\[|\]$/g, '')) : undefined;
}

export function withoutPrefix(cidr: string): string {
  return cidr.replace(/\/\d+$/, '');
}

export function contains(cidr: string, address: string): boolean {
  return familyOf(cidr) === familyOf(address) && ipaddr.parse(address).match(ipaddr.parseCIDR(cidr));
}

export function overlap(one: string, other: string): boolean {
  return contains(one, withoutPrefix(other)) || contains(other, withoutPrefix(one));
}

/** 192.0.2.11/24 is in the network 192.0.2.0/24. */
export function networkOf(cidr: string): string {
  const kind = familyOf(cidr) === 'IPv4' ? ipaddr.IPv4 : ipaddr.IPv6;
  return `${kind.networkAddressFromCIDR(cidr).toString()}/${ipaddr.parseCIDR(cidr)[1]}`;
}

/** An address as a number, for comparing and counting. */
export function ordinalOf(address: string): bigint {
  return BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString('hex')}`);
}

/** The address that comes `steps` after this one. */
export function countUp(address: string, steps: number | bigint): string {
  return ipaddr.fromByteArray([...addTo(Buffer.from(ipaddr.parse(address).toByteArray()), steps)]).toString();
}

export function countMacUp(mac: string, steps: number): string {
  return addTo(Buffer.from(mac.replaceAll(':', ''), 'hex'), steps)
    .toString('hex')
    .replace(/..(?!$)/g, '$&:');
}

function addTo(bytes: Buffer, steps: number | bigint): Buffer {
  const sum = BigInt.asUintN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`) + BigInt(steps));
  return Buffer.from(sum.toString(16).padStart(bytes.length * 2, '0'), 'hex');
}
