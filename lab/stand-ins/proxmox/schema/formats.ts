// The named formats that Proxmox's schema refers to.
import { isIP } from 'node:net';
import { integer, type Parameter } from './parameters.ts';

const format = (suits: (value: string) => boolean, complaint: (value: string) => string): Parameter => ({
  type: 'string',
  format: (value) => (suits(value) ? undefined : complaint(value)),
});
const shaped = (pattern: RegExp, complaint: (value: string) => string): Parameter =>
  format((value) => pattern.test(value), complaint);
const unlike = (what: string) => (): string => `value does not look like a valid ${what}`;

export const splitList = (list = ''): string[] => list.split(/[,;\s]+/).filter(Boolean);
export const listOf = (item: Parameter): Parameter => ({
  type: 'string',
  format: (list) =>
    splitList(list)
      .map((value) => item.format?.(value))
      .find(Boolean),
});

const label = '[a-z0-9]([a-z0-9-]*[a-z0-9])?';
const isDnsName = (value: string): boolean => new RegExp(`^(${label}\\.)*${label}$`, 'i').test(value);

export const vmId = integer(100, 999_999_999);
export const dnsName = format(isDnsName, unlike('DNS name'));
export const nodeName = shaped(new RegExp(`^${label}$`, 'i'), unlike('node name'));
export const address = format((value) => isIP(value) > 0 || isDnsName(value), unlike('address'));
export const macAddress = shaped(/^[\da-f][02468ace](:[\da-f]{2}){5}$/i, unlike('unicast MAC address'));
export const tag = shaped(/^\w[\w+.-]*$/, () => 'invalid characters in tag');
export const urlEncoded = shaped(/^[\w%.!~*'()-]*$/, (value) => `invalid urlencoded string: ${value}`);
export const configId = shaped(/^[a-z][\w-]+$/i, (value) => `invalid configuration ID '${value}'`);
export const storageId = shaped(/^[a-z][\w.-]*[a-z0-9]$/i, (id) => `storage ID '${id}' contains illegal characters`);
export const contentType = shaped(
  /^(images|rootdir|vztmpl|iso|backup|snippets|import|none)$/,
  (value) => `invalid content type '${value}'`,
);
export const diskSize = shaped(/^\d+(\.\d+)?([KMGT](iB)?)?$/, unlike('disk size'));

export const ipAddress = (family: 4 | 6): Parameter =>
  format((value) => isIP(value) === family, unlike(`IPv${family} address`));

export function ipConfiguration(family: 4 | 6, ...automatic: string[]): Parameter {
  const isCidr = (value: string): boolean => {
    const [, ip = '', prefix] = /^(.+)\/(\d+)$/.exec(value) ?? [];
    return isIP(ip) === family && Number(prefix) > 7 && Number(prefix) <= (family === 4 ? 32 : 128);
  };
  return format((value) => automatic.includes(value) || isCidr(value), unlike(`ipv${family} network configuration`));
}

const units = ['', 'K', 'M', 'G', 'T'];
export const GiB = 1024 ** 3;

export const parseSize = (size: string): number =>
  Math.floor(parseFloat(size) * 1024 ** units.indexOf(/[KMGT]/.exec(size)?.[0] ?? ''));

/** In the largest unit that divides it: 3.5 GiB is 3584M. */
export function printSize(bytes: number): string {
  const power = units.findLastIndex((_, index) => bytes % 1024 ** index === 0);
  return `${bytes / 1024 ** power}${units[power] ?? ''}`;
}
