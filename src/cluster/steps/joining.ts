// A node's first start.
import { andList } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import { findNode, nodePath } from '../api/nodes.ts';
import type { Assignment, FirstStart } from '../distribution.ts';
import { metadataChange } from '../node-metadata.ts';
import { isControlPlane, namesOf } from '../surveyed.ts';
import { undrain } from './drain.ts';
import { awaitHealthy } from './service.ts';
import { awaitApi, tellFolder, type NodeContext } from './context.ts';

export async function found(nodeContext: NodeContext): Promise<void> {
  await startFirst(nodeContext, 'found', nodeContext.assignment);
  if (nodeContext.node.facts.joinsUnasked) await assertOnlyListed(nodeContext);
}

/** A cluster that the survey could not know of may have the same secrets. */
async function assertOnlyListed({ survey, handle }: NodeContext): Promise<void> {
  const members = await (await handle.controlPlane()).etcd.members();
  const others = members.filter(({ node }) => node !== '' && !namesOf(survey.nodes).includes(node));
  if (others.length === 0) return;
  const names = andList(others.map(({ node, address }) => `${node} at ${address}`));
  throw new Error(`it has founded nothing, but joined the cluster of ${names}, which has the same secrets.`);
}

export async function join(nodeContext: NodeContext): Promise<void> {
  const { run, node, controlPlane, assignment } = nodeContext;
  const seed = await waitFor(run, node.name, 'a control plane to join through', () => controlPlane.serving());
  const controlPlaneIps = [seed.node.nodeIp, ...assignment.controlPlaneIps];
  await startFirst(nodeContext, 'join', { ...assignment, authority: seed.authority, controlPlaneIps });
  // Storage may still remember the node that had this name as one that is leaving.
  await undrain(nodeContext);
}

/** Founding etcd on a host that has a database of its own moves the data over. */
export async function migrate(nodeContext: NodeContext): Promise<void> {
  await nodeContext.handle.stop();
  tellFolder(nodeContext, 'its old database, unit and configuration are', await nodeContext.handle.copyAside('data'));
  await found(nodeContext);
}

async function startFirst(nodeContext: NodeContext, firstStart: FirstStart, assignment: Assignment): Promise<void> {
  const { node, handle, controlPlane } = nodeContext;
  await handle.configure(assignment, firstStart);
  const since = await handle.restart();
  if (firstStart === 'found') controlPlane.admit(node);
  await awaitHealthy(nodeContext, since);
  if (isControlPlane(node)) controlPlane.admit(node);

  const authority = assignment.authority ?? (await handle.controlPlane()).authority;
  await handle.configure({ ...nodeContext.assignment, authority });
  await label(nodeContext);
}

export async function label(nodeContext: NodeContext): Promise<void> {
  const { spec, node } = nodeContext;
  // The kubelet and the controllers write to the same Node, so a conflict is ordinary.
  await awaitApi(nodeContext, 'its Node to take the labels and taints', async (api) => {
    const registration = await findNode(api, node.name);
    if (!registration) throw new Error('it has no Node');
    const change = metadataChange(spec.name, node, registration);
    if (change) await api.patch(nodePath(node.name), change.patch);
  });
}
