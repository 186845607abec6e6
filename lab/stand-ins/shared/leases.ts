import { hostname } from 'node:os';
import type { Kubernetes } from './kubernetes.ts';

/** Releases the controllers' Leases that this host held, or all of them after a reset, to save the wait for their expiry. */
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
