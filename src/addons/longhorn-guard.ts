// Keeps a drain from taking the last healthy replicas of a Longhorn volume.
import type { StorageGuard } from '../cluster/storage-guard.ts';
import { unique } from '../system/collections.ts';
import { API_PATH, readVolumes, type Resources } from './longhorn-replicas.ts';

/** Annotates a Longhorn Node whose replicas this tool is evicting. Its value is the earlier allowScheduling. */
const EVACUATING = 'homelab-k8s/evacuating';

const nodePath = (name: string): string => `${API_PATH}/nodes/${name}`;

export const longhornGuard: StorageGuard = {
  async soleCopies(api) {
    const { volumes, storageNodes } = await readVolumes(api);
    return volumes.flatMap(({ title, healthyOn, readableOn }) =>
      healthyOn
        .filter((node) => readableOn.every((other) => other === node))
        .map((node) => ({
          node,
          what: `${title}, whose last healthy replica it holds, unless a drain can move that`,
          movable: true,
          storageNodes,
        })),
    );
  },

  async evacuate(api, node) {
    const found = await api.find<Resources['nodes']>(nodePath(node));
    if (!found || found.metadata.annotations?.[EVACUATING]) return;
    await api.patch(nodePath(node), {
      metadata: { annotations: { [EVACUATING]: String(found.spec.allowScheduling ?? false) } },
      spec: { allowScheduling: false, evictionRequested: true },
    });
  },

  /** Replicas never share a node, so a volume needs no more replicas than the other nodes have or can take. */
  async assertSpare(api, node, leaving) {
    const { volumes, schedulableNodes } = await readVolumes(api);
    const countOthers = (nodes: readonly string[]): number => unique(nodes).filter((other) => other !== node).length;
    const problems = volumes.flatMap(({ title, wanted, detached, healthyOn, readableOn }) => {
      const elsewhere = countOthers(readableOn);
      // Longhorn rebuilds a detached volume only for an eviction, so waiting for more replicas would never end.
      const target = leaving ? wanted : detached ? 1 : wanted - 1;
      const needed = Math.max(1, Math.min(target, countOthers([...schedulableNodes, ...readableOn])));
      if (!healthyOn.includes(node) || elsewhere >= needed) return [];
      return elsewhere === 0 && !leaving
        ? [`${title} has its last healthy replica here; give it a second`]
        : [`${title} has ${elsewhere} of the ${needed} healthy replicas that it needs on other nodes`];
    });
    if (problems.length > 0) throw new Error(problems.join('; '));
  },

  async readmit(api, node) {
    const before = (await api.find<Resources['nodes']>(nodePath(node)))?.metadata.annotations?.[EVACUATING];
    if (before === undefined) return;
    await api.patch(nodePath(node), {
      metadata: { annotations: { [EVACUATING]: null } },
      spec: { allowScheduling: before === 'true', evictionRequested: false },
    });
  },
};
