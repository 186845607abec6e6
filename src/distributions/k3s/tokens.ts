import { randomBytes } from 'node:crypto';
import { sha256 } from '../../system/text.ts';
import { certificatesIn } from '../../system/tls.ts';

const BOOTSTRAP_TOKEN = /^[a-z0-9]{6}\.[a-z0-9]{16}$/;

export function newToken(): string {
  return randomBytes(32).toString('hex');
}

export function parseToken(given: string): string {
  const token = given.trim();
  if (!/^\S+$/.test(token)) throw new Error('expected one word, without spaces or line breaks');
  if (token.startsWith('K10')) throw new Error('expected only the password: the part of a K10 token after "::server:"');
  if (BOOTSTRAP_TOKEN.test(token)) throw new Error('k3s would take this for a bootstrap token; choose another');
  return token;
}

/** Only this form lets a joining node check that it has found the right cluster. */
export function secureToken(authority: string, user: 'server' | 'node', password: string): string {
  return `K10${authority}::${user}:${password}`;
}

export function passwordIn(token: string): string {
  return token.trim().replace(/^K10[0-9a-f]*::[^:]*:/, '');
}

/** Where in etcd k3s keeps the cluster's CAs, encrypted with the server token (its pkg/cluster/encrypt.go). */
export function bootstrapKey(password: string): string {
  return `/bootstrap/${sha256(password).slice(0, 12)}`;
}

/** The hash in a secure token: of the file when it holds one certificate, else of the chain's root. */
export function authorityHash(bundle: string): string {
  const chain = certificatesIn(bundle);
  const root = chain.length > 1 ? chain.find((certificate) => certificate.checkIssued(certificate)) : undefined;
  return sha256(root?.raw ?? bundle);
}
