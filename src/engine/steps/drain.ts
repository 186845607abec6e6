import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { cordon, uncordon } from '../../cluster/api/nodes.ts';
import { evict, listPodsOn, type Pod } from '../../cluster/api/pods.ts';
import { messageOf } from '../../system/errors.ts';
import { withShortTimeout } from '../../system/wait.ts';
import { awaitApi, type StepContext } from './context.ts';

const MAX_NAMED = 10;

/** A blocked drain is undone at once. A cancelled drain is undone by the next run. */
export async function drain(context: StepContext): Promise<void> {
  const { run, guards, step } = context;
  const { subject: name, leaving = false } = step;
  try {
    await awaitApi(context, 'it to be cordoned', async (api) => {
      await cordon(api, name);
      if (leaving) await Promise.all(guards.map((guard) => guard.evacuate(api, name)));
    });
    await awaitApi(context, 'storage to be able to spare it', (api) =>
      Promise.all(guards.map((guard) => guard.assertSpare(api, name, leaving))),
    );
    // Pods that tolerate the cordon may come back, so only those that are there now count.
    const pods = (await awaitApi(context, 'a list of its pods', (api) => listPodsOn(api, name))).filter((pod) =>
      mustBeEvicted(pod, leaving),
    );
    await awaitApi(context, 'its pods to go', (api) => evictAll(api, name, pods));
  } catch (error) {
    run.signal.throwIfAborted();
    await undrain({ ...context, run: withShortTimeout(run) });
    throw new Error(`${messageOf(error)}\nThe drain was given up, and the node takes pods again.`, { cause: error });
  }
}

export async function undrain(context: StepContext): Promise<void> {
  const { guards, step } = context;
  await awaitApi(context, 'it to be uncordoned', async (api) => {
    await Promise.all(guards.map((guard) => guard.readmit(api, step.subject)));
    await uncordon(api, step.subject);
  });
}

/** Nothing would recreate a pod without an owner, and on a node that stays such a pod survives the restart. */
function mustBeEvicted({ ownerKind }: Pod, leaving: boolean): boolean {
  return ownerKind === undefined ? leaving : !['DaemonSet', 'Node'].includes(ownerKind);
}

async function evictAll(api: KubernetesApi, node: string, pods: readonly Pod[]): Promise<void> {
  const left = (await listPodsOn(api, node)).filter(({ uid }) => pods.some((pod) => pod.uid === uid));
  const causes = await Promise.all(left.map(async (pod) => `\n${pod.namespace}/${pod.name}: ${await evict(api, pod)}`));
  if (left.length > 0) throw new Error(`${left.length} left${causes.slice(0, MAX_NAMED).join('')}`);
}
