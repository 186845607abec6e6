import type { KubernetesApi } from './kubernetes.ts';
import { listObjects } from './objects.ts';

interface Volume {
  metadata: { name: string };
  spec: {
    claimRef?: { namespace: string; name: string };
    hostPath?: object;
    local?: object;
    nodeAffinity?: { required?: { nodeSelectorTerms: { matchExpressions?: { key: string; values?: string[] }[] }[] } };
  };
}

/** The PersistentVolumes that are folders or disks of one node. */
export async function listLocalVolumes(api: KubernetesApi): Promise<{ node: string; what: string }[]> {
  const volumes = await listObjects<Volume>(api, '/api/v1/persistentvolumes');
  return volumes.flatMap(({ metadata, spec: { claimRef, hostPath, local, nodeAffinity } }) => {
    const terms = (hostPath ?? local) ? (nodeAffinity?.required?.nodeSelectorTerms ?? []) : [];
    const nodes = terms
      .flatMap(({ matchExpressions = [] }) => matchExpressions)
      .flatMap(({ key, values = [] }) => (key === 'kubernetes.io/hostname' ? values : []));
    const what = `the local volume ${claimRef ? `of ${claimRef.namespace}/${claimRef.name}` : metadata.name}`;
    return nodes.map((node) => ({ node, what }));
  });
}
