import ssh2, { type ParsedKey } from 'ssh2';
import type { Identity } from './connect.ts';

/** The lines of an authorized_keys file that would let this identity in. */
export async function publicKeysOf(identity: Identity): Promise<string[]> {
  const keys = identity.type === 'publickey' ? [identity.key] : await keysInAgent(identity.agent);
  return keys.map((key) => `${key.type} ${key.getPublicSSH().toString('base64')} homelab-k8s`);
}

/** An agent's error is ignored here, and reported when the agent is used to log in. */
function keysInAgent(socket: string): Promise<ParsedKey[]> {
  return new Promise((resolve) => {
    ssh2.createAgent(socket).getIdentities((_error, keys = []) => resolve(keys as ParsedKey[]));
  });
}
