import type { Endpoint } from '../address.ts';
import { openTunnel } from '../tunnel.ts';
import type { Identity, Login } from './connect.ts';
import { HostKeys, type Pins } from './host-keys.ts';
import type { KnownHost } from './known-hosts.ts';
import { SshPool, type SubnetRoute, type SshOptions } from './pool.ts';
import { readPrivateKey } from './keys.ts';

/** Everything that is needed to log in, as plain data that can be passed to another process. */
export interface SshAccess {
  readonly privateKey: string | undefined;
  readonly passphrase: string | undefined;
  /** The agent's socket, for when there is no key. */
  readonly agent: string | undefined;
  readonly knownHosts: readonly KnownHost[];
  readonly pins: Pins;
  readonly jump: Login | undefined;
  readonly route?: SubnetRoute | undefined;
}

export function openPool(access: SshAccess, options: Pick<SshOptions, 'sudoPassword' | 'signal'> = {}): SshPool {
  const { privateKey, passphrase, agent = '', knownHosts, pins, jump } = access;
  const identity: Identity =
    privateKey === undefined
      ? { type: 'agent', agent }
      : { type: 'publickey', key: readPrivateKey(privateKey, passphrase) };
  const pool = new SshPool({ ...options, identity, jump, hostKeys: new HostKeys(knownHosts, pins) });
  pool.route = access.route;
  return pool;
}

export interface Forwarding {
  readonly ssh: SshAccess;
  readonly target: Endpoint;
}

/** Resolves to a port on loopback that leads through the jump host to the target, until this process ends. */
export async function forward({ ssh, target }: Forwarding): Promise<number> {
  const pool = openPool(ssh);
  return (await openTunnel(() => pool.dial(target))).port;
}
