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

interface Kinds {
  volumes: {
    metadata: Metadata;
    spec: { numberOfReplicas: number };
    status?: { kubernetesStatus?: { namespace?: string; pvcName?: string } };
  };
  replicas: { spec: { volumeName: string; nodeID?: string; healthyAt?: string; failedAt?: string } };
  nodes: {
    metadata: Metadata;
    spec: { allowScheduling?: boolean };
    status?: { conditions?: { type: string; status: string }[] | null };
  };
}

interface Volume {
  readonly title: string;
  readonly wanted: number;
  /** The nodes that have a healthy replica of it. */
  readonly on: readonly string[];
}

async function list<Kind extends keyof Kinds>(api: KubernetesApi, kind: Kind): Promise<Kinds[Kind][]> {
  return (await api.find<{ items: Kinds[Kind][] }>(`${OBJECTS}/${kind}`))?.items ?? [];
}

/** `up` are the nodes whose replicas can be read, and `open` those that take new ones, or will again. */
async function look(api: KubernetesApi): Promise<{ volumes: Volume[]; up: string[]; open: string[] }> {
  const [volumes, replicas, nodes] = await Promise.all([
    list(api, 'volumes'),
    list(api, 'replicas'),
    list(api, 'nodes'),
  ]);
  const ready = nodes.filter(({ status }) =>
    status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True'),
  );
  const healthy = replicas.map(({ spec }) => spec).filter(({ healthyAt, failedAt }) => healthyAt && !failedAt);
  return {
    volumes: volumes.map(({ metadata: { name }, spec, status: { kubernetesStatus: claim } = {} }) => ({
      title: `the Longhorn volume ${claim?.pvcName ? `of ${claim.namespace ?? ''}/${claim.pvcName}` : name}`,
      wanted: spec.numberOfReplicas,
      on: unique(healthy.filter(({ volumeName }) => volumeName === name).map(({ nodeID = '' }) => nodeID)),
    })),
    up: ready.map(({ metadata }) => metadata.name),
    open: ready.filter(({ spec }) => spec.allowScheduling).map(({ metadata }) => metadata.name),
  };
}

export const longhornGuard: StorageGuard = {
  async soleCopies(api) {
    const { volumes, up } = await look(api);
    return volumes.flatMap(({ title, on }) =>
      on
        .filter((node) => !on.some((other) => other !== node && up.includes(other)))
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

  /** Replicas never share a node, so a volume is held to no more of them than there are other nodes to take one. */
  async assertSpare(api, node, leaving) {
    const { volumes, up, open } = await look(api);
    const room = open.filter((other) => other !== node).length;
    const objections = volumes.flatMap(({ title, wanted, on }) => {
      const elsewhere = on.filter((other) => other !== node && up.includes(other)).length;
      const needed = Math.max(1, Math.min(leaving ? wanted : wanted - 1, room));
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
