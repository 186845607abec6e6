import { z } from 'zod';
import { addressIn, httpsUrl } from '../system/address.ts';
import { structured } from '../system/fields.ts';
import type { Credentials } from '../system/tls.ts';
import { API_PORT } from './spec.ts';

/** How to reach a cluster as its administrator. */
export interface Access {
  readonly clusterName: string;
  readonly endpoint: string;
  readonly credentials: Credentials;
  /** The name to expect in the certificate, when `endpoint` is a tunnel or a floating IP. */
  readonly serverName?: string;
}

/** Replaces the endpoint by its public address, if it has one. */
export function fromOutside(access: Access, publicAddresses: Readonly<Record<string, string>> = {}): Access {
  const serverName = addressIn(access.endpoint) ?? '';
  const address = publicAddresses[serverName];
  return address === undefined ? access : { ...access, endpoint: httpsUrl({ address, port: API_PORT }), serverName };
}

export const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** One line of JSON. Masking YAML would mask each of its lines, "kind: Config" too, for the rest of the job. */
export function formatKubeconfig({ clusterName: name, endpoint, credentials, serverName }: Access): string {
  const cluster = {
    server: endpoint,
    'certificate-authority-data': base64(credentials.ca),
    'tls-server-name': serverName,
  };
  const user = { 'client-certificate-data': base64(credentials.cert), 'client-key-data': base64(credentials.key) };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });
}

const pem = z.base64().transform((data) => Buffer.from(data, 'base64').toString());
const login = z.object({ 'client-certificate-data': pem, 'client-key-data': pem });

/** The first user of a kubeconfig's text. */
export function adminIn(kubeconfig: string): Omit<Credentials, 'ca'> | undefined {
  const found = z.object({ users: z.tuple([z.object({ user: login })], z.unknown()) }).safeParse(structured(kubeconfig))
    .data?.users[0].user;
  return found && { cert: found['client-certificate-data'], key: found['client-key-data'] };
}
