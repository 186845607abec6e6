import { setTimeout as sleep } from 'node:timers/promises';
import { hasStatus } from '../../shared/https.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import { log, messageOf } from '../../shared/log.ts';
import type { Machine } from '../machine/machine.ts';
import { hasJoined, kubeletClient } from './kubelet.ts';
import type { Pod } from './objects.ts';

async function waitUntil(what: string, seconds: number, done: () => Promise<boolean> | boolean): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await done())) {
    if (Date.now() > deadline) throw new Error(`timeout waiting for ${what}`);
    await sleep(300);
  }
}

async function evict(api: Kubernetes, { metadata: { name, namespace, uid } }: Pod): Promise<void> {
  const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } };
  await waitUntil(`${namespace}/${name} to be evicted`, 300, async () => {
    try {
      await api.send('POST', `${path}/eviction`, eviction);
      return (await api.get<Pod>(path)).metadata.uid !== uid;
    } catch (error) {
      // A disruption budget answers 429. A kubelet is forbidden to ask for a pod that has gone.
      if (hasStatus(error, 429)) return false;
      if (hasStatus(error, 404) || hasStatus(error, 403)) return true;
      throw error;
    }
  });
}

const movesElsewhere = ({ metadata }: Pod): boolean =>
  metadata.ownerReferences?.some(({ kind }) => kind !== 'DaemonSet' && kind !== 'Node') ?? false;

/** As in Talos, a pod that cannot be evicted within five minutes does not keep the node from going down. */
export async function drain(machine: Machine): Promise<void> {
  if (!hasJoined()) return;
  // The Node's controller cordons it in this stage.
  await waitUntil('the node to be cordoned', 60, () => machine.node?.spec.unschedulable ?? false);
  const api = kubeletClient(machine.config);
  const { items } = await api.get<{ items: Pod[] }>(`/api/v1/pods?fieldSelector=spec.nodeName=${machine.nodeName}`);
  const evictions = items.filter(movesElsewhere).map((pod) => evict(api, pod));
  await Promise.all(
    evictions.map((eviction) =>
      eviction.catch((error: unknown) => log('warning', `failed to evict pod: ${messageOf(error)}`)),
    ),
  );
}
