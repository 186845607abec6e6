import { messageOf } from '../../system/errors.ts';
import { hasStatus } from '../../system/http.ts';
import type { KubernetesApi } from './kubernetes.ts';
import { listObjects, type Metadata, type Status } from './objects.ts';

export interface Pod {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** The kind of the pod's controller. For a static pod, it is Node. */
  readonly ownerKind?: string;
}

export interface PodObject {
  metadata: Metadata & { namespace: string; uid: string };
  spec: { nodeName?: string };
  status: Status & { phase: string; containerStatuses?: { state: { waiting?: { reason: string } } }[] };
}

/** Leaves out the pods that have finished. */
export async function listPodsOn(api: KubernetesApi, node: string): Promise<Pod[]> {
  return (await listObjects<PodObject>(api, `/api/v1/pods?fieldSelector=spec.nodeName%3D${node}`))
    .filter(({ status }) => !['Succeeded', 'Failed'].includes(status.phase))
    .map(({ metadata: { namespace, name, uid, ownerReferences } }) => ({
      namespace,
      name,
      uid,
      ownerKind: ownerReferences?.[0]?.kind,
    }));
}

/** Requests an eviction, which respects disruption budgets. Resolves to the reason why the pod may still exist. */
export async function evict(api: KubernetesApi, { namespace, name, uid }: Pod): Promise<string> {
  const eviction = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { namespace, name },
    deleteOptions: { preconditions: { uid } },
  };
  return api.create(`/api/v1/namespaces/${namespace}/pods/${name}/eviction`, eviction).then(
    () => 'it is still stopping',
    (error: unknown) => (hasStatus(error, 404) ? 'it has just gone' : messageOf(error)),
  );
}
