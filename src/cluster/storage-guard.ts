import { messageOf } from '../system/errors.ts';
import type { KubernetesApi } from './api/kubernetes.ts';
import { listObjects } from './api/objects.ts';

/** Data that exists on one node alone. If `node` is missing, it may be on any node. */
export interface LocalData {
  readonly node?: string;
  readonly what: string;
  /** A drain would move it elsewhere. */
  readonly movable?: boolean;
  /** For replicated storage: every node on which it keeps, or could keep, a replica. */
  readonly storageNodes?: readonly string[];
}

/** Lets a replicated storage add-on delay or stop a drain. If the add-on is not installed, its guard allows every drain. */
export interface StorageGuard {
  soleCopies(api: KubernetesApi): Promise<LocalData[]>;
  /** Asks for the node's replicas to be moved elsewhere. */
  evacuate(api: KubernetesApi, node: string): Promise<void>;
  /** Throws while the node cannot be spared: for a moment, or for good when it is `leaving`. */
  assertSpare(api: KubernetesApi, node: string, leaving: boolean): Promise<void>;
  /** Undoes `evacuate`. */
  readmit(api: KubernetesApi, node: string): Promise<void>;
}

export async function listLocalData(api: KubernetesApi, guards: readonly StorageGuard[]): Promise<LocalData[]> {
  const unknown = (error: unknown): LocalData[] => [{ what: `volumes that cannot be listed: ${messageOf(error)}` }];
  const lists = [listLocalVolumes(api), ...guards.map((guard) => guard.soleCopies(api))];
  return (await Promise.all(lists.map((list) => list.catch(unknown)))).flat();
}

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
async function listLocalVolumes(api: KubernetesApi): Promise<LocalData[]> {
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
