// Longhorn's say before a node is drained, from its own Volume, Replica and Node objects.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import type { Metadata } from '../cluster/api/objects.ts';
import type { StorageGuard } from '../cluster/storage.ts';
import { unique } from '../system/collections.ts';

export const NAMESPACE = 'longhorn-system';
export const API = 'longhorn.io/v1beta2';

const OBJECTS = `/apis/${API}/namespaces/${NAMESPACE}`;
/** On a Longhorn Node whose replicas this tool has asked to leave. It holds what allowScheduling was. */
const EVACUATING = 'homelab-k8s/evacuating';

interface Conditioned {
  conditions?: { type: string; status: string }[] | null;
}

interface Kinds {
  volumes: {
    metadata: Metadata;
    spec: { numberOfReplicas: number };
    status?: { state?: string; kubernetesStatus?: { namespace?: string; pvcName?: string } };
  };
  replicas: {
    metadata: { deletionTimestamp?: string };
    spec: { volumeName: string; nodeID?: string; diskID?: string; healthyAt?: string; failedAt?: string };
  };
  nodes: {
    metadata: Metadata;
    spec: { allowScheduling?: boolean };
    status?: Conditioned & { diskStatus?: Record<string, Conditioned & { diskUUID?: string }> | null };
  };
}

interface Volume {
  readonly title: string;
  readonly wanted: number;
  readonly detached: boolean;
  /** The nodes that have a healthy replica of it. */
  readonly on: readonly string[];
  /** Those of them on which it can be read now. */
  readonly readableOn: readonly string[];
}

async function list<Kind extends keyof Kinds>(api: KubernetesApi, kind: Kind): Promise<Kinds[Kind][]> {
  return (await api.find<{ items: Kinds[Kind][] }>(`${OBJECTS}/${kind}`))?.items ?? [];
}

function condition(of: Conditioned | undefined, wanted: string): string | undefined {
  return of?.conditions?.find(({ type }) => type === wanted)?.status;
}

/** A replica that nothing uses may still be marked healthy after its disk was wiped or has failed. */
function canServe({ metadata, status }: Kinds['nodes'], { spec: { nodeID, diskID } }: Kinds['replicas']): boolean {
  const disks = Object.values(status?.diskStatus ?? {});
  const hasDisk = !diskID || disks.some((disk) => disk.diskUUID === diskID && condition(disk, 'Ready') === 'True');
  return metadata.name === nodeID && hasDisk;
}

/** `open` are the nodes that take new replicas. */
async function look(api: KubernetesApi): Promise<{ volumes: Volume[]; open: string[] }> {
  const [volumes, replicas, nodes] = await Promise.all([
    list(api, 'volumes'),
    list(api, 'replicas'),
    list(api, 'nodes'),
  ]);
  const ready = nodes.filter(({ status }) => condition(status, 'Ready') === 'True');
  const healthy = replicas.filter(
    ({ metadata, spec }) => spec.healthyAt && !spec.failedAt && !metadata.deletionTimestamp,
  );
  const readable = healthy.filter((replica) => ready.some((node) => canServe(node, replica)));
  const holders = (among: readonly Kinds['replicas'][], volume: string): string[] =>
    unique(among.filter(({ spec }) => spec.volumeName === volume).map(({ spec }) => spec.nodeID ?? ''));
  return {
    volumes: volumes.map(({ metadata: { name }, spec, status: { state, kubernetesStatus: claim } = {} }) => ({
      title: `the Longhorn volume ${claim?.pvcName ? `of ${claim.namespace ?? ''}/${claim.pvcName}` : name}`,
      wanted: spec.numberOfReplicas,
      detached: state === 'detached',
      on: holders(healthy, name),
      readableOn: holders(readable, name),
    })),
    open: ready
      .filter(({ spec, status }) => spec.allowScheduling && condition(status, 'Schedulable') !== 'False')
      .map(({ metadata }) => metadata.name),
  };
}

export const longhornGuard: StorageGuard = {
  async soleCopies(api) {
    const { volumes } = await look(api);
    return volumes.flatMap(({ title, on, readableOn }) =>
      on
        .filter((node) => readableOn.every((other) => other === node))
        .map((node) => ({ node, what: `${title}, unless its last healthy replica can be moved first` })),
    );
  },

  async evacuate(api, node) {
    const found = await api.find<Kinds['nodes']>(`${OBJECTS}/nodes/${node}`);
    if (!found || found.metadata.annotations?.[EVACUATING]) return;
    await api.patch(`${OBJECTS}/nodes/${node}`, {
      metadata: { annotations: { [EVACUATING]: String(found.spec.allowScheduling ?? false) } },
      spec: { allowScheduling: false, evictionRequested: true },
    });
  },

  /** Replicas never share a node, so a volume is held to no more of them than other nodes have or can take. */
  async assertSpare(api, node, leaving) {
    const { volumes, open } = await look(api);
    const countOthers = (nodes: readonly string[]): number => unique(nodes).filter((other) => other !== node).length;
    const objections = volumes.flatMap(({ title, wanted, detached, on, readableOn }) => {
      const elsewhere = countOthers(readableOn);
      // A detached volume is rebuilt for an eviction, but not by itself, so waiting would bring it no replica.
      const aim = leaving ? wanted : detached ? 1 : wanted - 1;
      const needed = Math.max(1, Math.min(aim, countOthers([...open, ...readableOn])));
      if (!on.includes(node) || elsewhere >= needed) return [];
      return elsewhere === 0 && !leaving
        ? [`${title} has its last healthy replica here; give it a second`]
        : [`${title} has ${elsewhere} of the ${needed} healthy replicas that it needs on other nodes`];
    });
    if (objections.length > 0) throw new Error(objections.join('; '));
  },

  async readmit(api, node) {
    const before = (await api.find<Kinds['nodes']>(`${OBJECTS}/nodes/${node}`))?.metadata.annotations?.[EVACUATING];
    if (before === undefined) return;
    await api.patch(`${OBJECTS}/nodes/${node}`, {
      metadata: { annotations: { [EVACUATING]: null } },
      spec: { allowScheduling: before === 'true', evictionRequested: false },
    });
  },
};
