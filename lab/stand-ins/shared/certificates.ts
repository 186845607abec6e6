// Certificates are named by their path without the extension: NAME stands for NAME.crt and NAME.key.
import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { read, readOrCreate, unixTime, write } from './files.ts';
import { run } from './programs.ts';

export interface Leaf {
  authority: string;
  subject: string;
  usage: 'clientAuth' | 'serverAuth' | 'serverAuth,clientAuth';
  names?: string[];
}

const renewalWindow = 120 * 24 * 3600 * 1000;

export function newKey(): string {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' })
    .privateKey.export({ type: 'sec1', format: 'pem' })
    .toString();
}

function openssl(keyFile: string, subject: string, extensions: string[], options: string[]): Promise<string> {
  const request = ['req', '-config', '/dev/null', '-x509', '-new', '-key', keyFile, '-subj', subject];
  return run(['openssl', ...request, ...extensions.flatMap((extension) => ['-addext', extension]), ...options]);
}

export async function ensureAuthority(path: string, name: string): Promise<void> {
  if (existsSync(`${path}.crt`)) return;
  readOrCreate(`${path}.key`, newKey);
  const extensions = [
    'basicConstraints=critical,CA:TRUE',
    'keyUsage=critical,digitalSignature,keyEncipherment,keyCertSign',
  ];
  const subject = `/CN=${name}@${unixTime()}`;
  write(`${path}.crt`, await openssl(`${path}.key`, subject, extensions, ['-days', '3650']), 0o644);
}

/** Returns a one-year certificate followed by its authority's, as k3s writes them. */
export async function issue(keyFile: string, { authority, subject, usage, names = [] }: Leaf): Promise<string> {
  const alternatives = [...new Set(names)].map((name) => `${isIP(name) ? 'IP' : 'DNS'}:${name}`).join(',');
  const extensions = ['keyUsage=critical,digitalSignature,keyEncipherment', `extendedKeyUsage=${usage}`];
  if (alternatives) extensions.push(`subjectAltName=${alternatives}`);
  const signing = ['-days', '365', '-CA', `${authority}.crt`, '-CAkey', `${authority}.key`];
  return (await openssl(keyFile, subject, extensions, signing)) + read(`${authority}.crt`);
}

function isStillValid(certificate: X509Certificate, { authority, names = [] }: Leaf): boolean {
  return (
    Date.parse(certificate.validTo) - Date.now() > renewalWindow &&
    certificate.verify(new X509Certificate(read(`${authority}.crt`)).publicKey) &&
    names.every((name) => (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)))
  );
}

export async function ensureLeaf(path: string, leaf: Leaf): Promise<void> {
  const complete = existsSync(`${path}.crt`) && existsSync(`${path}.key`);
  if (complete && isStillValid(new X509Certificate(read(`${path}.crt`)), leaf)) return;
  readOrCreate(`${path}.key`, newKey);
  write(`${path}.crt`, await issue(`${path}.key`, leaf), 0o644);
}
