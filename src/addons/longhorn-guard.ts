// Longhorn's say before a node is drained.
import type { StorageGuard } from '../cluster/storage.ts';
import { unique } from '../system/collections.ts';
import { look, OBJECTS, type Kinds } from './longhorn-replicas.ts';

/** On a Longhorn Node whose replicas this tool has asked to leave. It holds what allowScheduling was. */
const EVACUATING = 'homelab-k8s/evacuating';

export const longhornGuard: StorageGuard = {
  async soleCopies(api) {
    const { volumes, storageNodes } = await look(api);
    return volumes.flatMap(({ title, on, readableOn }) =>
      on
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
