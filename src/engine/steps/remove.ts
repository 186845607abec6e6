// Takes a node, or only its etcd member, out of the cluster.
import type { Member } from '../../cluster/api/etcd.ts';
import { findNode, nodePath } from '../../cluster/api/nodes.ts';
import { memberOf } from '../../cluster/identify-nodes.ts';
import { andList } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import { awaitApi, logFolder, observeAgain, subjectOf, type NodeContext, type StepContext } from './context.ts';

/** The member is removed before its service stops, or two members would lose quorum. `hold` prevents a restart. */
export async function retire(context: NodeContext): Promise<void> {
  await context.handle.hold?.();
  await removeOwnMember(context);
  context.controlPlane.dismiss(context.node);
  await context.handle.stop?.();
}

export async function stop({ node, handle, controlPlane }: NodeContext): Promise<void> {
  controlPlane.dismiss(node);
  await handle.hold?.();
  await handle.stop?.();
}

export async function setAside(context: NodeContext): Promise<void> {
  // Such a node joins by itself right after this step. It must have the restored version, and no earlier restore's flags.
  if (context.node.facts.joinsAutomatically) await context.handle.configure(context.assignment);
  logFolder(context, 'its old data is', await context.handle.setAside());
  await observeAgain(context);
}

export async function wipe(context: NodeContext): Promise<void> {
  const { run, step, node, handle, controlPlane } = context;
  controlPlane.dismiss(node);
  // Without its configuration, a machine may have another address. That matters only if it is to join again.
  const joinsAgain = context.survey.nodes.includes(node) && context.operation.goal.kind !== 'destroy';
  const mounts = await handle.wipe(joinsAgain);
  for (const mount of mounts) run.progress.say(step.subject, `left alone, as it is mounted: ${mount}`);
  const wiped = await observeAgain(context).catch((error: unknown) =>
    joinsAgain ? Promise.reject(error as Error) : undefined,
  );
  if (wiped && wiped.node.facts.holds !== 'nothing') {
    throw new Error(`cluster data is still there. Unmount or empty ${andList(mounts) || 'its data folder'}.`);
  }
}

/** Deletes everything that would make the cluster refuse a fresh machine with this node's name. */
export async function forget(context: StepContext): Promise<void> {
  const { step, distribution } = context;
  await removeOwnMember(context);
  await awaitApi(context, 'the cluster to forget it', async (api) => {
    await distribution.forget?.(api, step.subject);
    await api.delete(nodePath(step.subject));
    if (await findNode(api, step.subject)) throw new Error('its Node is still being deleted');
  });
}

export function expel(context: StepContext): Promise<void> {
  return removeMember(context, (members) => members.find(({ id }) => id === context.step.memberId));
}

function removeOwnMember(context: StepContext): Promise<void> {
  const node = { name: context.step.subject, nodeIp: subjectOf(context)?.nodeIp ?? '' };
  return removeMember(context, (members) => memberOf(node, members));
}

function removeMember(
  { run, step, controlPlane }: StepContext,
  find: (members: readonly Member[]) => Member | undefined,
): Promise<void> {
  return waitFor(run, step.subject, 'its member to leave etcd', () => controlPlane.removeMember(find));
}
