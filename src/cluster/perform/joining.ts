// A node's first start.
import { andList } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import { findNode, nodePath } from '../api/nodes.ts';
import type { Assignment, FirstStart } from '../distribution.ts';
import { metadataChange } from '../node-metadata.ts';
import { isControlPlane, namesOf } from '../surveyed.ts';
import { undrain } from './drain.ts';
import { awaitHealthy } from './service.ts';
import { awaitApi, tellFolder, type Task } from './task.ts';

export async function found(task: Task): Promise<void> {
  await startFirst(task, 'found', task.assignment);
  if (task.node.facts.joinsUnasked) await assertOnlyListed(task);
}

/** A cluster that the survey could not know of may have the same secrets. */
async function assertOnlyListed({ survey, handle }: Task): Promise<void> {
  const members = await (await handle.controlPlane()).etcd.members();
  const others = members.filter(({ node }) => node !== '' && !namesOf(survey.nodes).includes(node));
  if (others.length === 0) return;
  const names = andList(others.map(({ node, address }) => `${node} at ${address}`));
  throw new Error(`it has founded nothing, but joined the cluster of ${names}, which has the same secrets.`);
}

export async function join(task: Task): Promise<void> {
  const { run, node, controlPlane, assignment } = task;
  const seed = await waitFor(run, node.name, 'a control plane to join through', () => controlPlane.serving());
  const controlPlaneIps = [seed.node.nodeIp, ...assignment.controlPlaneIps];
  await startFirst(task, 'join', { ...assignment, authority: seed.authority, controlPlaneIps });
  // Storage may still remember the node that had this name as one that is leaving.
  await undrain(task);
}

/** Founding etcd on a host that has a database of its own moves the data over. */
export async function migrate(task: Task): Promise<void> {
  await task.handle.stop();
  tellFolder(task, 'its old database, unit and configuration are', await task.handle.copyAside('data'));
  await found(task);
}

async function startFirst(task: Task, firstStart: FirstStart, assignment: Assignment): Promise<void> {
  const { node, handle, controlPlane } = task;
  await handle.configure(assignment, firstStart);
  const since = await handle.restart();
  if (firstStart === 'found') controlPlane.admit(node);
  await awaitHealthy(task, since);
  if (isControlPlane(node)) controlPlane.admit(node);

  const authority = assignment.authority ?? (await handle.controlPlane()).authority;
  await handle.configure({ ...task.assignment, authority });
  await label(task);
}

export async function label(task: Task): Promise<void> {
  const { spec, node } = task;
  // The kubelet and the controllers write to the same Node, so a conflict is ordinary.
  await awaitApi(task, 'its Node to take the labels and taints', async (api) => {
    const registration = await findNode(api, node.name);
    if (!registration) throw new Error('it has no Node');
    const change = metadataChange(spec.name, node, registration);
    if (change) await api.patch(nodePath(node.name), change.patch);
  });
}
