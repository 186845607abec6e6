import { messageOf } from '../../system/errors.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';
import { listNodes } from '../api/nodes.ts';
import { idOf, referenceTo, type Metadata } from '../api/objects.ts';
import { ownerOf } from '../api/releases.ts';
import { partsOf, referenceOf, type AddOn } from './add-on.ts';

const WORKLOAD_KINDS = ['Deployment', 'DaemonSet', 'StatefulSet'];
const LAST_EVENTS = 4;

interface Workload {
  kind: string;
  metadata: Metadata & { generation: number };
  spec: { replicas?: number; selector: { matchLabels?: Record<string, string> } };
  status: Partial<
    Record<
      | 'observedGeneration'
      | 'replicas'
      | 'readyReplicas'
      | 'updatedReplicas'
      | 'numberReady'
      | 'desiredNumberScheduled',
      number
    >
  >;
}

interface Pod {
  metadata: Metadata & { deletionTimestamp?: string };
  spec: { nodeName?: string };
  status: {
    phase: string;
    conditions?: { type: string; status: string }[];
    containerStatuses?: { state: { waiting?: { reason: string } } }[];
  };
}

/** What is wrong with each add-on that is not healthy, by its name. */
export async function troublesOf(api: KubernetesApi, addOns: readonly AddOn[]): Promise<Map<string, string>> {
  const unready = (await Promise.all(WORKLOAD_KINDS.map((kind) => listWorkloads(api, kind)))).flat().filter(isUnready);
  const troubleOf = async (addOn: AddOn): Promise<[string, string][]> => {
    const ids = partsOf(addOn).map((part) => idOf(referenceOf(part)));
    const own = unready.filter(({ kind, metadata }) =>
      ids.includes(idOf(ownerOf(metadata) ?? referenceTo({ apiVersion: 'apps/v1', kind, metadata }))),
    );
    try {
      for (const workload of own) await assertExcused(api, workload);
      await addOn.assertWorking?.(api);
      return [];
    } catch (error) {
      return [[addOn.name, messageOf(error)]];
    }
  };
  return new Map((await Promise.all(addOns.map(troubleOf))).flat());
}

async function listWorkloads(api: KubernetesApi, kind: string): Promise<Workload[]> {
  const { items } = await api.get<{ items: Workload[] }>(`/apis/apps/v1/${kind.toLowerCase()}s`);
  return items.map((workload) => ({ ...workload, kind }));
}

function isUnready({ kind, metadata, spec, status }: Workload): boolean {
  const wanted = spec.replicas ?? status.desiredNumberScheduled ?? 0;
  const isRolling = kind === 'Deployment' && (status.updatedReplicas ?? 0) < Math.max(wanted, status.replicas ?? 0);
  return (
    (status.observedGeneration ?? 0) < metadata.generation ||
    isRolling ||
    (status.readyReplicas ?? status.numberReady ?? 0) < wanted
  );
}

/** A pod on a node that is down is that node's trouble, which is reported as such. Any other is thrown. */
async function assertExcused(
  api: KubernetesApi,
  { kind, metadata: { namespace = '', name }, spec }: Workload,
): Promise<void> {
  const selector = Object.entries(spec.selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
  const [{ items }, nodes] = await Promise.all([
    api.get<{ items: Pod[] }>(
      `/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(selector.join())}`,
    ),
    listNodes(api),
  ]);
  const waiting = items.filter(({ metadata, status }) => {
    return (
      !metadata.deletionTimestamp &&
      !status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True')
    );
  });
  const pod = waiting.find(({ spec }) => !nodes.some((node) => node.name === spec.nodeName && node.silent));
  if (!pod && waiting.length > 0) return;

  const state =
    pod?.status.containerStatuses?.find(({ state }) => state.waiting)?.state.waiting?.reason ?? pod?.status.phase;
  const what = pod
    ? `the pod ${namespace}/${pod.metadata.name} is not ready (${state ?? ''})`
    : `${kind} ${namespace}/${name} lacks pods`;
  throw new Error([what, ...(await lastEvents(api, namespace, pod?.metadata.name ?? name))].join('\n'));
}

async function lastEvents(api: KubernetesApi, namespace: string, name: string): Promise<string[]> {
  const { items } = await api.get<{ items: { reason: string; message: string; lastTimestamp?: string }[] }>(
    `/api/v1/namespaces/${namespace}/events?fieldSelector=involvedObject.name%3D${name}`,
  );
  return items
    .sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? ''))
    .slice(-LAST_EVENTS)
    .map(({ reason, message }) => `  ${reason}: ${message.slice(0, 300)}`);
}
