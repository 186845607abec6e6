// Reads where Longhorn's replicas are, from its Volume, Replica and Node objects.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import type { NodeObject } from '../cluster/api/nodes.ts';
import { conditionOf, isReady, type Metadata, type Status } from '../cluster/api/objects.ts';
import { unique } from '../system/collections.ts';
import { andList } from '../system/text.ts';

export const NAMESPACE = 'longhorn-system';
export const API_VERSION = 'longhorn.io/v1beta2';
export const API_PATH = `/apis/${API_VERSION}/namespaces/${NAMESPACE}`;

const NEW_NODE_MS = 15 * 60_000;
const TEMPORARY_TAINT = /^node\.(cloudprovider\.kubernetes|kubernetes|cilium)\.io\//;

export interface Resources {
  volumes: {
    metadata: Metadata;
    spec: { numberOfReplicas: number };
    status?: { state?: string; robustness?: string; kubernetesStatus?: { namespace?: string; pvcName?: string } };
  };
  replicas: {
    metadata: Metadata;
    spec: { volumeName: string; nodeID?: string; diskID?: string; healthyAt?: string; failedAt?: string };
  };
  nodes: {
    metadata: Metadata;
    spec: { allowScheduling?: boolean; disks?: Record<string, { path: string }> | null };
    status?: Status & { diskStatus?: Record<string, Status & { diskUUID?: string }> | null };
  };
}

interface Volume {
  readonly title: string;
  readonly wanted: number;
  readonly detached: boolean;
  /** The nodes that have a healthy replica of it. */
  readonly healthyOn: readonly string[];
  /** The nodes of `healthyOn` whose replica can be read now. */
  readonly readableOn: readonly string[];
}

interface Placement {
  readonly volumes: Volume[];
  /** The nodes that take new replicas, or soon will. */
  readonly schedulableNodes: string[];
  /** The nodes that have a replica or may get one, even if they are down. */
  readonly storageNodes: string[];
}

export async function list<Kind extends keyof Resources>(api: KubernetesApi, kind: Kind): Promise<Resources[Kind][]> {
  return (await api.find<{ items: Resources[Kind][] }>(`${API_PATH}/${kind}`))?.items ?? [];
}

export function titleOf({ metadata, status }: Resources['volumes']): string {
  const { namespace = '', pvcName } = status?.kubernetesStatus ?? {};
  return `the Longhorn volume ${pvcName ? `of ${namespace}/${pvcName}` : metadata.name}`;
}

/** A replica that nothing uses may still be marked healthy after its disk was wiped or has failed. */
function canServe(
  { metadata, status }: Resources['nodes'],
  { spec: { nodeID, diskID } }: Resources['replicas'],
): boolean {
  const disks = Object.values(status?.diskStatus ?? {});
  const hasDisk = !diskID || disks.some((disk) => disk.diskUUID === diskID && isReady(disk));
  return metadata.name === nodeID && hasDisk;
}

/** Longhorn takes a while to use a node that has just joined or been uncordoned. The next drain must wait for such a node. */
async function nodesSoonSchedulable(api: KubernetesApi, known: readonly Resources['nodes'][]): Promise<string[]> {
  const { items = [] } = (await api.find<{ items: NodeObject[] }>('/api/v1/nodes')) ?? {};
  const isNew = ({ metadata, spec: { taints = [] } = {} }: NodeObject): boolean =>
    Date.now() - Date.parse(metadata.creationTimestamp) < NEW_NODE_MS &&
    taints.every(({ key }) => TEMPORARY_TAINT.test(key));
  return items
    .filter(({ spec, status }) => !spec?.unschedulable && conditionOf(status, 'Ready')?.status !== 'Unknown')
    .filter(
      (node) => known.find(({ metadata }) => metadata.name === node.metadata.name)?.spec.allowScheduling ?? isNew(node),
    )
    .map(({ metadata }) => metadata.name);
}

/** Longhorn remembers each node's disks, and does not use a replaced disk until it is added again. */
export async function assertDisksKnown(api: KubernetesApi): Promise<void> {
  const hasChanged = ({ conditions }: Status): boolean =>
    conditions?.some(({ reason }) => reason === 'DiskFilesystemChanged') ?? false;
  const nodes = (await list(api, 'nodes')).filter(({ status }) =>
    Object.values(status?.diskStatus ?? {}).some(hasChanged),
  );
  if (nodes.length === 0) return;
  throw new Error(
    `the disk of ${andList(nodes.map(({ metadata }) => metadata.name))} is not the one that Longhorn knew. In Longhorn's UI, ` +
      "delete that disk's failed replicas, remove the disk from its node, and add it again.",
  );
}

export async function readVolumes(api: KubernetesApi): Promise<Placement> {
  const [volumes, replicas, nodes] = await Promise.all([
    list(api, 'volumes'),
    list(api, 'replicas'),
    list(api, 'nodes'),
  ]);
  const ready = nodes.filter(({ status }) => isReady(status));
  const schedulable = ready.filter(
    ({ spec, status }) => spec.allowScheduling && conditionOf(status, 'Schedulable')?.status !== 'False',
  );
  const healthy = replicas.filter(
    ({ metadata, spec }) => spec.healthyAt && !spec.failedAt && !metadata.deletionTimestamp,
  );
  const readable = healthy.filter((replica) => ready.some((node) => canServe(node, replica)));
  const holders = (among: readonly Resources['replicas'][], volume: string): string[] =>
    unique(among.filter(({ spec }) => spec.volumeName === volume).map(({ spec }) => spec.nodeID ?? ''));
  return {
    volumes: volumes.map((volume) => ({
      title: titleOf(volume),
      wanted: volume.spec.numberOfReplicas,
      detached: volume.status?.state === 'detached',
      healthyOn: holders(healthy, volume.metadata.name),
      readableOn: holders(readable, volume.metadata.name),
    })),
    storageNodes: nodes
      .filter(
        ({ metadata, spec }) =>
          spec.allowScheduling === true || replicas.some((one) => one.spec.nodeID === metadata.name),
      )
      .map(({ metadata }) => metadata.name),
    schedulableNodes: [
      ...schedulable.map(({ metadata }) => metadata.name),
      ...(volumes.length > 0 ? await nodesSoonSchedulable(api, nodes) : []),
    ],
  };
}
