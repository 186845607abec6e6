// Checks that each add-on's workloads have rolled out, and that it works. A blocked rollout names its pod.
import { messageOf } from '../../system/errors.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';
import { listNodes } from '../api/nodes.ts';
import { idOf, isReady, listObjects, referenceTo, type Metadata } from '../api/objects.ts';
import type { PodObject } from '../api/pods.ts';
import { ownerOf } from '../api/releases.ts';
import { idOfPart, partsOf, type AddOn } from './add-on.ts';

/** The problem of each add-on that is not healthy, keyed by the add-on's name. */
export async function healthProblemsOf(api: KubernetesApi, addOns: readonly AddOn[]): Promise<Map<string, string>> {
  const workloads = await listWorkloads(api);
  const problemOf = async (addOn: AddOn): Promise<[string, string][]> => {
    const ids = partsOf(addOn).map(idOfPart);
    const own = workloads.filter(
      ({ kind, metadata }) =>
        addOn.hasWorkload?.(metadata) === true ||
        ids.includes(idOf(ownerOf(metadata) ?? referenceTo({ apiVersion: 'apps/v1', kind, metadata }))),
    );
    try {
      for (const workload of own) await assertRolledOut(api, workload);
      await addOn.assertWorking?.(api);
      return [];
    } catch (error) {
      return [[addOn.name, messageOf(error)]];
    }
  };
  return new Map((await Promise.all(addOns.map(problemOf))).flat());
}

const KINDS = ['Deployment', 'DaemonSet', 'StatefulSet'] as const;
const LAST_EVENTS = 4;

interface Workload {
  kind: (typeof KINDS)[number];
  metadata: Metadata & { generation: number };
  spec: {
    replicas?: number;
    selector: { matchLabels?: Record<string, string> };
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  };
  status: {
    observedGeneration?: number;
    replicas?: number;
    readyReplicas?: number;
    updatedReplicas?: number;
    desiredNumberScheduled?: number;
    numberReady?: number;
    updatedNumberScheduled?: number;
  };
}

const pluralOf = (kind: Workload['kind']): string => `${kind.toLowerCase()}s`;

async function listWorkloads(api: KubernetesApi): Promise<Workload[]> {
  const lists = KINDS.map(async (kind) => {
    const workloads = await listObjects<Workload>(api, `/apis/apps/v1/${pluralOf(kind)}`);
    return workloads.map((workload) => ({ ...workload, kind }));
  });
  return (await Promise.all(lists)).flat();
}

/** Looks a workload up by name. One that a controller has not created yet counts as not ready. */
export async function assertWorkloadReady(
  api: KubernetesApi,
  { kind, namespace, name }: { kind: Workload['kind']; namespace: string; name: string },
): Promise<void> {
  const workload = await api.find<Workload>(`/apis/apps/v1/namespaces/${namespace}/${pluralOf(kind)}/${name}`);
  if (!workload) throw new Error(`${kind} ${namespace}/${name} does not exist`);
  await assertRolledOut(api, { ...workload, kind });
}

/** How many pods are not ready, and how many have yet to be replaced by the rollout. */
function pendingPods({ kind, spec, status }: Workload): { unready: number; outdated: number } {
  const wanted = spec.replicas ?? status.desiredNumberScheduled ?? 0;
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  // A Deployment's old pods run beside its new ones. A StatefulSet does not update the pods below its partition.
  const toUpdate =
    kind === 'Deployment' ? Math.max(wanted, status.replicas ?? 0) : wanted - (rollingUpdate?.partition ?? 0);
  return {
    unready: wanted - (status.readyReplicas ?? status.numberReady ?? 0),
    outdated: type === 'OnDelete' ? 0 : toUpdate - (status.updatedReplicas ?? status.updatedNumberScheduled ?? 0),
  };
}

/** Pods on a node that is down do not count against their workload, since the node itself is reported. */
async function assertRolledOut(api: KubernetesApi, workload: Workload): Promise<void> {
  const { kind, metadata, spec, status } = workload;
  const { namespace = '', name } = metadata;
  const title = `${kind} ${namespace}/${name}`;
  if ((status.observedGeneration ?? 0) < metadata.generation) throw new Error(`${title} has not begun its rollout`);
  const { unready, outdated } = pendingPods(workload);
  if (unready <= 0 && outdated <= 0) return;

  const selector = Object.entries(spec.selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
  const path = `/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(selector.join())}`;
  const [pods, nodes] = await Promise.all([listObjects<PodObject>(api, path), listNodes(api)]);
  const isOnDeadNode = (pod: PodObject): boolean =>
    nodes.some((node) => node.name === pod.spec.nodeName && node.silent);
  const isTerminating = (pod: PodObject): boolean => pod.metadata.deletionTimestamp !== undefined;
  const blocking = pods.find((pod) => !isReady(pod.status) && !isTerminating(pod) && !isOnDeadNode(pod));
  if (blocking) {
    const { containerStatuses = [], phase } = blocking.status;
    const state = containerStatuses.find(({ state }) => state.waiting)?.state.waiting?.reason ?? phase;
    const what = `the pod ${namespace}/${blocking.metadata.name} is not ready (${state})`;
    throw new Error([what, ...(await lastEvents(api, namespace, blocking.metadata.name))].join('\n'));
  }

  // Only a Deployment replaces a pod that is still terminating.
  const onDeadNodes = pods.filter((pod) => isOnDeadNode(pod) && !(kind === 'Deployment' && isTerminating(pod))).length;
  if (Math.max(unready, outdated) <= onDeadNodes) return;
  const what = unready > onDeadNodes ? `${title} lacks pods` : `${title} has not finished its rollout`;
  throw new Error([what, ...(await lastEvents(api, namespace, name))].join('\n'));
}

async function lastEvents(api: KubernetesApi, namespace: string, name: string): Promise<string[]> {
  const path = `/api/v1/namespaces/${namespace}/events?fieldSelector=involvedObject.name%3D${name}`;
  return (await listObjects<{ reason: string; message: string; lastTimestamp?: string }>(api, path))
    .sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? ''))
    .slice(-LAST_EVENTS)
    .map(({ reason, message }) => `  ${reason}: ${message.slice(0, 300)}`);
}
