// Taking a node, or only its etcd member, out of the cluster.
import { andList } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import type { Member } from '../api/etcd.ts';
import { findNode, nodePath } from '../api/nodes.ts';
import { memberOf } from '../identify.ts';
import { awaitApi, observeAgain, subjectOf, tellFolder, type Errand, type Task } from './task.ts';

/** The member goes before the service stops, since one of two cannot vote alone; and it must not restart in between. */
export async function retire(task: Task): Promise<void> {
  await task.handle.hold();
  await removeOwnMember(task);
  task.controlPlane.dismiss(task.node);
  await task.handle.stop();
}

export async function stop({ node, handle, controlPlane }: Task): Promise<void> {
  controlPlane.dismiss(node);
  await handle.hold();
  await handle.stop();
}

export async function setAside(task: Task): Promise<void> {
  // No step comes between this and its joining, which must be at the restored version, and without an earlier restore's flags.
  if (task.node.facts.joinsUnasked) await task.handle.configure(task.assignment);
  tellFolder(task, 'its old data is', await task.handle.setAside());
  await observeAgain(task);
}

export async function wipe(task: Task): Promise<void> {
  const { run, step, node, handle, controlPlane } = task;
  controlPlane.dismiss(node);
  // Without its configuration, a machine may have another address. That matters only if it is to join again.
  const joinsAgain = task.survey.nodes.includes(node) && task.goal.kind !== 'destroy';
  const mounts = await handle.wipe(joinsAgain);
  for (const mount of mounts) run.progress.say(step.subject, `left alone, as it is mounted: ${mount}`);
  const wiped = await observeAgain(task).catch((error: unknown) =>
    joinsAgain ? Promise.reject(error as Error) : undefined,
  );
  if (wiped && wiped.node.facts.holds !== 'nothing') {
    throw new Error(`cluster data is still there. Unmount or empty ${andList(mounts) || 'its data folder'}.`);
  }
}

/** Clears all that would make the cluster refuse a known name from a fresh machine. */
export async function forget(errand: Errand): Promise<void> {
  const { step, distribution } = errand;
  await removeOwnMember(errand);
  await awaitApi(errand, 'the cluster to forget it', async (api) => {
    await distribution.forget?.(api, step.subject);
    await api.delete(nodePath(step.subject));
    if (await findNode(api, step.subject)) throw new Error('its Node is still being deleted');
  });
}

export function expel(errand: Errand): Promise<void> {
  return removeMember(errand, (members) => members.find(({ id }) => id === errand.step.memberId));
}

function removeOwnMember(errand: Errand): Promise<void> {
  const node = { name: errand.step.subject, nodeIp: subjectOf(errand)?.nodeIp ?? '' };
  return removeMember(errand, (members) => memberOf(node, members));
}

function removeMember(
  { run, step, controlPlane }: Errand,
  find: (members: readonly Member[]) => Member | undefined,
): Promise<void> {
  return waitFor(run, step.subject, 'its member to leave etcd', () => controlPlane.removeMember(find));
}
