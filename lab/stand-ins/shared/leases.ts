import { hostname } from 'node:os';
import type { Kubernetes } from './kubernetes.ts';

/** Spares the wait for a lease to expire whose holder is known to be gone: this host's, or after a reset anyone's. */
export async function releaseLeases(api: Kubernetes, wasReset: boolean): Promise<void> {
  const release = async (name: string): Promise<void> => {
    const path = `/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${name}`;
    const { metadata, spec } = await api.get<{ metadata: object; spec: { holderIdentity?: string } }>(path);
    if (!wasReset && !spec.holderIdentity?.startsWith(`${hostname()}_`)) return;
    await api.send('PUT', path, { metadata, spec: { ...spec, holderIdentity: '' } });
  };
  // A lease may not exist yet, or may just have been taken.
  await Promise.allSettled(['kube-controller-manager', 'kube-scheduler'].map(release));
}
