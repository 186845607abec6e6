import { createHmac } from 'node:crypto';
import type { Endpoint } from '../address.ts';

/** One line of a known_hosts file. */
export interface KnownHost {
  readonly patterns: readonly string[];
  /** The type and the base64 text, as in `ssh-ed25519 AAAA…`. */
  readonly key: string;
  readonly revoked: boolean;
}

const LINE =
  /^(?:@(?<marker>revoked|cert-authority)\s+)?(?<hosts>\S+)\s+(?<type>(?:ssh|ecdsa|sk)-\S+)\s+(?<data>AAAA\S+)/;

export function parseKnownHosts(text: string): KnownHost[] {
  return text.split('\n').flatMap((rawLine, index) => {
    const line = rawLine.trim();
    if (line === '' || line.startsWith('#')) return [];
    const { marker, hosts, type, data } = LINE.exec(line)?.groups ?? {};
    if (!hosts || !type || !data) {
      throw new Error(`its line ${index + 1} is not "HOST TYPE KEY", the form that ssh-keyscan prints`);
    }
    if (marker === 'cert-authority') {
      throw new Error(`its line ${index + 1} names a certificate authority; list the hosts' own keys instead`);
    }
    return [{ patterns: hosts.split(','), key: `${type} ${data}`, revoked: marker === 'revoked' }];
  });
}

/** The host's name in a known_hosts file. */
export function knownHostName({ address, port }: Endpoint): string {
  return port === 22 ? address : `[${address}]:${port}`;
}

export function appliesTo({ patterns }: KnownHost, endpoint: Endpoint): boolean {
  const name = knownHostName(endpoint);
  const excluded = patterns.some((pattern) => pattern.startsWith('!') && matches(pattern.slice(1), name));
  return !excluded && patterns.some((pattern) => matches(pattern, name));
}

function matches(pattern: string, name: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(pattern) ?? [];
  if (salt) return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  const expression = pattern
    .replace(/[^\w*?]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${expression}$`, 'i').test(name);
}
