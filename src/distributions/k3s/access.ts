import { etcdAt } from '../../cluster/api/etcd.ts';
import { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { ControlPlaneAccess } from '../../cluster/distribution.ts';
import { adminIn } from '../../cluster/kubeconfig.ts';
import { API_PORT } from '../../cluster/spec.ts';
import type { Run } from '../../system/run.ts';
import type { TlsTarget } from '../../system/tls.ts';
import { KUBECONFIG } from './paths.ts';
import type { CredentialReadings } from './probe.ts';
import { authorityHash, bootstrapKey } from './tokens.ts';

const ETCD_PORT = 2379;

export type Dial = (port: number) => ReturnType<TlsTarget['dial']>;

/** Clients for one server's API and etcd, with the credentials that k3s keeps on it. */
export function accessFrom(readings: CredentialReadings, nodeIp: string, dial: Dial, run: Run): ControlPlaneAccess {
  const admin = adminIn(readings.kubeconfig);
  if (!admin) throw new Error(`k3s has not written ${KUBECONFIG}`);

  const credentials = { ca: readings.authority, ...admin };
  const etcdCredentials = { ca: readings.etcdCa, cert: readings.etcdCert, key: readings.etcdKey };
  run.redactor.add(credentials.key);
  run.redactor.add(etcdCredentials.key);
  const nodeNameOf = (member: string): string => member.replace(/-[0-9a-f]{8}$/, '');
  const etcd = etcdAt(run, { host: nodeIp, credentials: etcdCredentials, dial: () => dial(ETCD_PORT) }, nodeNameOf);
  return {
    credentials,
    dial: () => dial(API_PORT),
    authority: authorityHash(readings.authority),
    api: new KubernetesApi({ host: nodeIp, credentials, dial: () => dial(API_PORT) }, run.signal),
    etcd,
    async assertUnlocks({ token = '' }) {
      if (await etcd.has(bootstrapKey(token))) return;
      throw new Error(
        "the node's token does not open the cluster's data, so a snapshot could not be restored with it. " +
          'After `k3s token rotate`, every control plane must be restarted with the new token.',
      );
    },
  };
}
