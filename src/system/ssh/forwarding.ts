import type { Endpoint } from '../address.ts';
import { openTunnel } from '../tunnel.ts';
import { openPool, type SshAccess } from './access.ts';

export interface Forwarding {
  readonly ssh: SshAccess;
  readonly target: Endpoint;
}

/** Resolves to a port on loopback that leads through the jump host to the target, until this process ends. */
export async function forward({ ssh, target }: Forwarding): Promise<number> {
  const pool = openPool(ssh);
  return (await openTunnel(() => pool.dial(target))).port;
}
