// Taking a node, or only its etcd member, out of the cluster.
import { andList } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import type { Member } from '../api/etcd.ts';
import { findNode, nodePath } from '../api/nodes.ts';
import { memberOf } from '../identify.ts';
import { awaitApi, observeAgain, subjectOf, tellFolder, type StepContext, type NodeContext } from './context.ts';

/** The member goes before the service stops, since one of two cannot vote alone; and it must not restart in between. */
export async function retire(nodeContext: NodeContext): Promise<void> {
  await nodeContext.handle.hold();
  await removeOwnMember(nodeContext);
  nodeContext.controlPlane.dismiss(nodeContext.node);
  await nodeContext.handle.stop();
}

export async function stop({ node, handle, controlPlane }: NodeContext): Promise<void> {
  controlPlane.dismiss(node);
  await handle.hold();
  await handle.stop();
}

export async function setAside(nodeContext: NodeContext): Promise<void> {
  // No step comes between this and its joining, which must be at the restored version, and without an earlier restore's flags.
  if (nodeContext.node.facts.joinsUnasked) await nodeContext.handle.configure(nodeContext.assignment);
  tellFolder(nodeContext, 'its old data is', await nodeContext.handle.setAside());
  await observeAgain(nodeContext);
}

export async function wipe(nodeContext: NodeContext): Promise<void> {
  const { run, step, node, handle, controlPlane } = nodeContext;
  controlPlane.dismiss(node);
  // Without its configuration, a machine may have another address. That matters only if it is to join again.
  const joinsAgain = nodeContext.survey.nodes.includes(node) && nodeContext.goal.kind !== 'destroy';
  const mounts = await handle.wipe(joinsAgain);
  for (const mount of mounts) run.progress.say(step.subject, `left alone, as it is mounted: ${mount}`);
  const wiped = await observeAgain(nodeContext).catch((error: unknown) =>
    joinsAgain ? Promise.reject(error as Error) : undefined,
  );
  if (wiped && wiped.node.facts.holds !== 'nothing') {
    throw new Error(`cluster data is still there. Unmount or empty ${andList(mounts) || 'its data folder'}.`);
  }
}

/** Clears all that would make the cluster refuse a known name from a fresh machine. */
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
