import { z } from 'zod';
import { canonical } from '../../system/address.ts';
import { structured } from '../../system/fields.ts';
import type { Role, Taint } from '../spec.ts';
import type { KubernetesApi } from './kubernetes.ts';
import { conditionOf, listObjects, type Metadata, type Status } from './objects.ts';

export const CLUSTER_LABEL = 'homelab-k8s/cluster';
export const NODE_ANNOTATION = 'homelab-k8s/node';
/** Set on a Node that this tool is draining. Its value says whether this tool also cordoned it. */
const DRAIN_ANNOTATION = 'homelab-k8s/drained';

/** How to reach a managed Node, and which of its labels and taints are this tool's. */
const annotation = z.object({
  format: z.literal(1),
  address: z.string(),
  port: z.number(),
  user: z.string(),
  labels: z.array(z.string()),
  taints: z.array(z.string()),
});
export type NodeAnnotation = z.infer<typeof annotation>;

/** A Node object. */
export interface Registration {
  readonly name: string;
  readonly role: Role;
  readonly nodeIps: readonly string[];
  readonly podCidrs?: readonly string[] | undefined;
  readonly version: string;
  readonly machineId: string;
  /** The reason, if the Node is not Ready. */
  readonly notReady?: string;
  /** The kubelet has stopped reporting. */
  readonly silent: boolean;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Taint[];
  readonly managed?: NodeAnnotation;
  readonly cordoned: boolean;
  readonly drained?: 'cordoned' | 'found-cordoned';
  readonly resourceVersion: string;
}

export interface NodeObject {
  metadata: Metadata & { resourceVersion: string; creationTimestamp: string };
  spec?: { taints?: Taint[]; unschedulable?: boolean; podCIDRs?: string[] };
  status?: Status & {
    addresses?: { type: string; address: string }[];
    nodeInfo?: { kubeletVersion: string; machineID: string };
  };
}

export const nodePath = (name: string): string => `/api/v1/nodes/${name}`;

export async function listNodes(api: KubernetesApi): Promise<Registration[]> {
  return (await listObjects<NodeObject>(api, '/api/v1/nodes')).map(toRegistration);
}

export async function findNode(api: KubernetesApi, name: string): Promise<Registration | undefined> {
  const node = await api.find<NodeObject>(nodePath(name));
  return node && toRegistration(node);
}

/** When the kubelet last renewed its Lease, by the node's own clock. */
export async function lastHeartbeat(api: KubernetesApi, name: string): Promise<Date> {
  const path = `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${name}`;
  return new Date((await api.find<{ spec: { renewTime?: string } }>(path))?.spec.renewTime ?? 0);
}

export async function cordon(api: KubernetesApi, name: string): Promise<void> {
  const node = await findNode(api, name);
  if (!node || (node.cordoned && node.drained)) return;
  const annotations = { [DRAIN_ANNOTATION]: node.cordoned ? 'found-cordoned' : 'cordoned' };
  await api.patch(nodePath(name), { metadata: { annotations }, spec: { unschedulable: true } });
}

/** A Node that was already cordoned before the drain stays cordoned. */
export async function uncordon(api: KubernetesApi, name: string): Promise<void> {
  const { drained } = (await findNode(api, name)) ?? {};
  if (!drained) return;
  const spec = drained === 'cordoned' ? { unschedulable: null } : {};
  await api.patch(nodePath(name), { metadata: { annotations: { [DRAIN_ANNOTATION]: null } }, spec });
}

const KUBE_SYSTEM = '/api/v1/namespaces/kube-system';

export async function readClusterId(api: KubernetesApi): Promise<string> {
  return (await api.get<{ metadata: { uid: string } }>(KUBE_SYSTEM)).metadata.uid;
}

export async function readFoundingTime(api: KubernetesApi): Promise<Date> {
  return new Date((await api.get<{ metadata: { creationTimestamp: string } }>(KUBE_SYSTEM)).metadata.creationTimestamp);
}

function toRegistration({ metadata, spec, status }: NodeObject): Registration {
  const labels = metadata.labels ?? {};
  const ready = conditionOf(status, 'Ready');
  return {
    name: metadata.name,
    role: 'node-role.kubernetes.io/control-plane' in labels ? 'control-plane' : 'worker',
    nodeIps: (status?.addresses ?? [])
      .filter(({ type }) => type === 'InternalIP')
      .map(({ address }) => canonical(address)),
    podCidrs: spec?.podCIDRs,
    version: status?.nodeInfo?.kubeletVersion ?? '',
    machineId: status?.nodeInfo?.machineID ?? '',
    notReady: ready?.status === 'True' ? undefined : (ready?.message ?? 'it has not reported yet'),
    silent: ready?.status === 'Unknown',
    labels,
    taints: spec?.taints ?? [],
    managed: annotation.safeParse(structured(metadata.annotations?.[NODE_ANNOTATION])).data,
    cordoned: spec?.unschedulable ?? false,
    drained: z.enum(['cordoned', 'found-cordoned']).safeParse(metadata.annotations?.[DRAIN_ANNOTATION]).data,
    resourceVersion: metadata.resourceVersion,
  };
}
