import { createHash } from 'node:crypto';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import type { Endpoint } from '../address.ts';
import { appliesTo, knownHostName, type KnownHost } from './known-hosts.ts';

/** Host keys by the host's name in a known_hosts file. */
export type Pins = Readonly<Record<string, string>>;

const ALGORITHMS: readonly ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

/** Decides which host keys to trust: those that the user lists, or else the key seen at first contact. */
export class HostKeys {
  private readonly pinned: Map<string, string>;
  private readonly renewable = new Set<string>();
  /** The pins that new keys have replaced in this run. The machines with the old keys may appear at other addresses. */
  private readonly replaced = new Map<string, string>();

  constructor(
    private readonly listed: readonly KnownHost[],
    pins: Pins,
  ) {
    this.pinned = new Map(Object.entries(pins));
  }

  get pins(): Pins {
    return Object.fromEntries(this.pinned);
  }

  /** A host has a key of each type. The trusted type comes first, since another would look like a changed key. */
  algorithmsFor(host: Endpoint): ServerHostKeyAlgorithm[] {
    const types = this.trustedKeys(host).map((key) => key.split(' ')[0]);
    const trusted = ALGORITHMS.filter((name) => types.includes(name.startsWith('rsa-') ? 'ssh-rsa' : name));
    return [...new Set([...trusted, ...ALGORITHMS])];
  }

  /** Returns whether the key is trusted, and pins it if so. */
  accept(host: Endpoint, key: string): boolean {
    const name = knownHostName(host);
    const isRenewal = this.renewable.has(name) && ![...this.pinned.values(), ...this.replaced.values()].includes(key);
    const trusted = isRenewal ? this.listedKeys(host) : this.trustedKeys(host);
    const revoked = this.listed.some((entry) => entry.revoked && entry.key === key);
    if (revoked || (trusted.length > 0 && !trusted.includes(key))) return false;

    const pin = this.pinned.get(name);
    if (isRenewal && pin !== undefined) this.replaced.set(name, pin);
    this.renewable.delete(name);
    this.pinned.set(name, key);
    return true;
  }

  /** Treats the host's next key as a first contact, unless that key is pinned for another host. */
  expectNewKey(host: Endpoint): void {
    this.renewable.add(knownHostName(host));
  }

  pinOf(host: Endpoint): string | undefined {
    return this.pinned.get(knownHostName(host));
  }

  setPin(host: Endpoint, key: string | undefined): void {
    if (key === undefined) this.pinned.delete(knownHostName(host));
    else this.pinned.set(knownHostName(host), key);
  }

  isPinnedFor(host: Endpoint, key: string): boolean {
    return [this.pinned, this.replaced].some((pins) => pins.get(knownHostName(host)) === key);
  }

  private listedKeys(host: Endpoint): string[] {
    return this.listed.filter((entry) => !entry.revoked && appliesTo(entry, host)).map(({ key }) => key);
  }

  private trustedKeys(host: Endpoint): string[] {
    const listed = this.listedKeys(host);
    const pin = this.pinOf(host);
    return listed.length > 0 || pin === undefined ? listed : [pin];
  }
}

/** A key as it comes over the wire, written as known_hosts writes it. */
export function formatHostKey(blob: Buffer): string {
  return `${blob.toString('latin1', 4, 4 + blob.readUInt32BE(0))} ${blob.toString('base64')}`;
}

/** As `ssh-keygen -l` prints it. */
export function fingerprint(key: string): string {
  const [type = '', data = ''] = key.split(' ');
  return `${type} SHA256:${createHash('sha256').update(data, 'base64').digest('base64').replace(/=+$/, '')}`;
}
