import { randomBytes, scryptSync } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { issue, newKey, type Leaf } from '../../shared/certificates.ts';
import { read, readOrCreate } from '../../shared/files.ts';
import { hasStatus, HttpError } from '../../shared/https.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import { log, messageOf } from '../../shared/log.ts';
import { nodePassword } from '../agent/start.ts';
import type { Server } from './server.ts';

const secrets = '/api/v1/namespaces/kube-system/secrets';
const secretOf = (node: string): string => `${node}.node-password.k3s`;
const hashOf = (password: string, salt: string): string =>
  `$1:${salt}:${scryptSync(password, salt, 32, { cost: 16 }).toString('base64')}`;

/** Only the first password that was presented for a node name is accepted. */
async function checkPassword(api: Kubernetes, node: string, password: string): Promise<void> {
  try {
    const hash = atob((await api.get<{ data: { hash: string } }>(`${secrets}/${secretOf(node)}`)).data.hash);
    if (hash === hashOf(password, hash.split(':')[1] ?? '')) return;
    throw new HttpError(403, `unable to verify password for node ${node}: hash does not match`);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
  const stringData = { hash: hashOf(password, randomBytes(8).toString('hex')) };
  await api.send('POST', secrets, { metadata: { name: secretOf(node) }, immutable: true, stringData });
}

export async function forgetPassword(api: Kubernetes, node: string): Promise<void> {
  try {
    await api.send('DELETE', `${secrets}/${secretOf(node)}`);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

/** Returns a node's certificates, by file name under `agent`. */
export async function admitNode(
  { folder, name: ownName }: Server,
  api: Kubernetes,
  headers: IncomingHttpHeaders,
): Promise<Record<string, string>> {
  const name = String(headers['k3s-node-name']);
  const password = String(headers['k3s-node-password']);
  await checkPassword(api, name, password).catch((error: unknown) => {
    // A server admits its own node by the file, before it can read Secrets, so a mismatch there is only reported.
    if (name !== ownName || password !== nodePassword() || !hasStatus(error, 403)) throw error;
    log('warning', `Deferred node password secret validation failed: ${messageOf(error)}`);
  });

  const tls = `${folder}/tls`;
  const client = (subject: string): Leaf => ({ authority: `${tls}/client-ca`, subject, usage: 'clientAuth' });
  const names = [name, 'localhost', '127.0.0.1', '::1', ...String(headers['k3s-node-ip']).split(',')];
  const leaves: Record<string, Leaf> = {
    'serving-kubelet': { authority: `${tls}/server-ca`, subject: `/CN=${name}`, usage: 'serverAuth', names },
    'client-kubelet': client(`/O=system:nodes/CN=system:node:${name}`),
    'client-kube-proxy': client('/CN=system:kube-proxy'),
    'client-k3s-controller': client('/CN=system:k3s-controller'),
  };
  const files: Record<string, string> = {};
  for (const authority of ['server-ca.crt', 'client-ca.crt']) files[authority] = read(`${tls}/${authority}`);
  for (const [file, leaf] of Object.entries(leaves)) {
    files[`${file}.key`] = readOrCreate(`${tls}/${file}.key`, newKey);
    files[`${file}.crt`] = await issue(`${tls}/${file}.key`, leaf);
  }
  return files;
}
