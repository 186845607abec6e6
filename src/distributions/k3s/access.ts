import { z } from 'zod';
import { etcdAt } from '../../cluster/api/etcd.ts';
import { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { ControlPlaneAccess } from '../../cluster/distribution.ts';
import { API_PORT } from '../../cluster/spec.ts';
import { structured } from '../../system/fields.ts';
import type { Run } from '../../system/run.ts';
import type { TlsTarget } from '../../system/tls.ts';
import { KUBECONFIG } from './paths.ts';
import type { CredentialReadings } from './probe.ts';
import { authorityHash } from './tokens.ts';

const ETCD_PORT = 2379;

const pem = z.base64().transform((data) => Buffer.from(data, 'base64').toString());
const kubeconfig = z.object({
  users: z.tuple(
    [z.object({ user: z.object({ 'client-certificate-data': pem, 'client-key-data': pem }) })],
    z.unknown(),
  ),
});

export interface Route {
  readonly nodeIp: string;
  readonly dial: (port: number) => ReturnType<TlsTarget['dial']>;
}

/** Clients for one server's API and etcd, with the credentials that k3s keeps on it. */
export function accessFrom(readings: CredentialReadings, { nodeIp, dial }: Route, run: Run): ControlPlaneAccess {
  const admin = kubeconfig.safeParse(structured(readings.kubeconfig)).data?.users[0].user;
  if (!admin) throw new Error(`k3s has not written ${KUBECONFIG}`);

  const credentials = { ca: readings.authority, cert: admin['client-certificate-data'], key: admin['client-key-data'] };
  const etcdCredentials = { ca: readings.etcdCa, cert: readings.etcdCert, key: readings.etcdKey };
  run.redactor.add(credentials.key);
  run.redactor.add(etcdCredentials.key);
  return {
    credentials,
    dial: () => dial(API_PORT),
    authority: authorityHash(readings.authority),
    api: new KubernetesApi({ host: nodeIp, credentials, dial: () => dial(API_PORT) }),
    etcd: etcdAt(run, { host: nodeIp, credentials: etcdCredentials, dial: () => dial(ETCD_PORT) }, nodeNameOf),
  };
}

function nodeNameOf(memberName: string): string {
  return memberName.replace(/-[0-9a-f]{8}$/, '');
}
