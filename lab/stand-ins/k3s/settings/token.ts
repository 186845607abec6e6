import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { read } from '../../shared/files.ts';
import { fetchText } from '../../shared/https.ts';
import { log, messageOf, notImplemented } from '../../shared/log.ts';
import { retry } from '../../shared/retry.ts';
import type { Options } from './options.ts';

export interface Token {
  authorityHash?: string;
  password: string;
}

/** `node` is what agents log in as. */
export type User = 'server' | 'node';

const hashOf = (authority: string): string => createHash('sha256').update(authority).digest('hex');

export const formatToken = (authority: string, user: User, password: string): string =>
  `K10${hashOf(authority)}::${user}:${password}`;

export function parseToken(token: string): Token {
  if (/(^|::)[a-z0-9]{6}\.[a-z0-9]{16}$/.test(token)) throw notImplemented('a bootstrap token');
  if (!token.startsWith('K10')) return { password: token };
  const [, authorityHash, password] = /^K10(?:([0-9a-f]{64})?::)?[^:]*:(.+)$/s.exec(token) ?? [];
  if (!password) throw new Error('invalid token format');
  return { authorityHash, password };
}

/** A token file overrides a token, and k3s waits for a file that does not exist yet. */
export async function configuredToken(options: Options, name: 'token' | 'agent-token'): Promise<Token | undefined> {
  const file = options.text(`${name}-file`);
  if (file) {
    await retry('Waiting for file', 1000, () =>
      existsSync(file) ? Promise.resolve() : Promise.reject(new Error(`"${file}" to be created`)),
    );
  }
  const token = file ? read(file).trim() : options.text(name);
  return token ? parseToken(token) : undefined;
}

export type Supervisor = <T>(path: string, headers?: Record<string, string>) => Promise<T>;

/** Checks a server's authority against the token, and returns a client for that server. */
export async function connect(url: string, user: User, token: Token): Promise<Supervisor> {
  if (!url.startsWith('https://')) throw new Error('only https:// URLs are supported, invalid scheme: ' + url);
  const { origin } = new URL(url);
  // This first response is verified by the hash in the token, not by TLS.
  const ca = await fetchText(`${origin}/cacerts`, { rejectUnauthorized: false, agent: false }).catch(
    (error: unknown) => {
      throw new Error(`failed to get CA certs: ${messageOf(error)}`);
    },
  );
  if (!token.authorityHash) {
    log(
      'warning',
      'Cluster CA certificate is not trusted by the host CA bundle, but the token does not include a CA hash.',
    );
  } else if (token.authorityHash !== hashOf(ca)) {
    throw new Error(
      `token CA hash does not match the Cluster CA certificate hash: ${token.authorityHash} != ${hashOf(ca)}`,
    );
  }
  const auth = `${user}:${token.password}`;
  return async <T>(path: string, headers = {}) =>
    JSON.parse(await fetchText(origin + path, { ca, auth, headers })) as T;
}
