import type { Credentials } from '../system/tls.ts';

/** How to reach a cluster as its administrator. */
export interface Access {
  readonly clusterName: string;
  readonly endpoint: string;
  readonly credentials: Credentials;
  /** The name to expect in the certificate, when `endpoint` is only a tunnel. */
  readonly serverName?: string;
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
