// Parsers of single values. Each returns one spelling for all the ways of writing it, or throws what it expected.
import { canonical, familyOf, networkOf } from '../system/address.ts';
import { matching, unexpected } from '../system/fields.ts';
import { certificatesIn } from '../system/tls.ts';
import { CONFIRM_KINDS } from './confirm.ts';
import { NODE_NAME, type Taint } from './spec.ts';

const DNS_NAME = /^(?=.{1,253}$)([a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9_-]{0,61}[a-z0-9])?$/i;
// Whoever writes `ssh-jump: none` does not mean a host of that name.
const NOT_A_HOST = /^(true|false|yes|no|on|off|none|null)$/i;
const LABEL_NAME = '[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?';
const LABEL_KEY = new RegExp(`^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?/)?${LABEL_NAME}$`);
const LABEL_VALUE = new RegExp(`^(${LABEL_NAME})?$`);
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_DURATION_MS = 24 * 3_600_000;

function refuseLeadingZero(address: string): void {
  if (/^[\d.]{1,20}$/.test(address) && /(^|\.)0\d/.test(address)) {
    throw new Error(`${address} has a leading zero, which some programs read as octal; write it without`);
  }
}

export function parseIp(text: string): string {
  const bare = text.replace(/^\[(.*)\]$/, '$1');
  if (familyOf(bare) && !/[/%]/.test(bare)) return canonical(bare);
  refuseLeadingZero(bare);
  throw unexpected('an IP address', text);
}

export function parseAddress(text: string): string {
  if (/^[\d.]+$|:/.test(text)) return parseIp(text);
  const name = text.replace(/\.$/, '');
  if (!DNS_NAME.test(name) || NOT_A_HOST.test(name)) throw unexpected('an IP address or a DNS name', text);
  return name.toLowerCase();
}

export function parseCidr(text: string): string {
  const [, address = '', prefix = ''] = /^(.+)\/(\d{1,3})$/.exec(text) ?? [];
  refuseLeadingZero(address);
  if (!familyOf(address) || Number(prefix) > (familyOf(address) === 'IPv4' ? 32 : 128)) {
    throw unexpected('a range such as 10.42.0.0/16', text);
  }
  const cidr = `${parseIp(address)}/${Number(prefix)}`;
  if (networkOf(cidr) !== cidr) throw unexpected(`the start of its range, ${networkOf(cidr)}`, text);
  return cidr;
}

export function parsePort(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 65535) throw unexpected('a port from 1 to 65535', text);
  return Number(text);
}

export function parseName(text: string): string {
  if (!NODE_NAME.test(text.toLowerCase())) {
    throw unexpected('a name of up to 63 letters, digits and inner hyphens', text);
  }
  return text.toLowerCase();
}

export function parseConfirmValue(text: string): string {
  const prefix = CONFIRM_KINDS.map((kind) => `${kind}/`).find((one) => text.toLowerCase().startsWith(one)) ?? '';
  return prefix + parseName(text.slice(prefix.length));
}

export const parseUser = matching(/^\w[\w.@-]{0,63}$/, 'a user name');
export const parseLabelKey = matching(LABEL_KEY, 'a label key such as rack or example.org/rack');
export const parseLabelValue = matching(
  LABEL_VALUE,
  'a label value: up to 63 letters, digits and inner "-", "_" or "."',
);
export const parseInterfaceName = matching(/^\w[\w.@-]{0,14}$/, 'an interface name such as enp2s0');

export function parseMac(text: string): string {
  return matching(/^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/, 'a MAC address')(text.toLowerCase().replaceAll('-', ':'));
}

export function parseTaint(text: string): Taint {
  const [, key = '', value = '', written = ''] = /^([^=:]+)(?:=([^:]*))?:(\w+)$/.exec(text) ?? [];
  const effect = EFFECTS.find((name) => name.toLowerCase() === written.toLowerCase());
  if (!effect || !LABEL_KEY.test(key) || !LABEL_VALUE.test(value)) {
    throw unexpected(`key[=value]:effect, where the effect is one of ${EFFECTS.join(', ')}`, text);
  }
  return { key, ...(value && { value }), effect };
}

/** In milliseconds. A bare number is refused: GitHub would mean minutes by it, and most programs seconds. */
export function parseDuration(text: string): number {
  const compact = text.toLowerCase().replace(/\s+/g, '');
  const parts = [...compact.matchAll(/(\d+(?:\.\d+)?)(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:ours?)?)/gy)];
  const ms = parts.reduce((sum, [, count, s, m, h]) => sum + Number(count) * (UNIT_MS[s ?? m ?? h ?? ''] ?? 0), 0);
  if (parts.map(([part]) => part).join('') !== compact || ms < 1000 || ms > LONGEST_DURATION_MS) {
    throw unexpected('a time from 1s to 24h with its unit, such as 90s or 10m', text);
  }
  return Math.round(ms);
}

export interface NodeText {
  readonly name?: string;
  readonly user?: string;
  readonly address: string;
  readonly port?: string;
}

/** Splits `[name=][user@]address[:port]`. An IPv6 address needs brackets only before a port. */
export function splitNode(written: string): NodeText {
  const text = written.replace(' = ', '=');
  const [, name, user, place = ''] = /^(?:([^=@]*)=)?(?:(.*)@)?(.*)$/s.exec(text) ?? [];
  const [, address = place, port] = /^(\[.*\]|[^:]*):([^:]*)$/.exec(place) ?? [];
  if (/\s/.test(text) || place === '') throw unexpected('[name=][user@]address[:port]', text);
  return { name, user, address, port };
}

const MIB_PER_UNIT: Readonly<Record<string, number>> = { m: 1, g: 1024, t: 1024 ** 2 };

/** In MiB. Hypervisors count in powers of two, so 8G, 8GB and 8GiB are the same. A number without a unit is refused. */
export function parseSize(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,7}(?:\.\d+)?) ?([mgt])i?b?$/.exec(text.toLowerCase()) ?? [];
  const mib = Number(amount) * (MIB_PER_UNIT[unit] ?? 0);
  if (!(mib >= 1)) throw unexpected('a size with its unit, such as 8GiB or 512MiB', text);
  return Math.ceil(mib);
}

export function formatSize(mib: number): string {
  return mib % 1024 === 0 || mib > 10 * 1024 ? `${Math.round((mib / 1024) * 10) / 10} GiB` : `${mib} MiB`;
}

/** A line of an authorized_keys file, or several. */
export function parsePublicKeys(text: string): string[] {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  // The error does not quote the text, since it may be the private key.
  if (lines.length === 0 || !lines.every((line) => /^(ssh|ecdsa|sk)-\S+ AAAA\S+( |$)/.test(line))) {
    throw new Error('expected a public key, as in a file that ends in ".pub"');
  }
  return lines;
}

export function parseCertificate(text: string): string {
  if (certificatesIn(text).length === 0) {
    throw new Error('expected a certificate in PEM form; to read a file, write {file: ca.pem}');
  }
  return `${text}\n`;
}
