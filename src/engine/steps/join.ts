// A node's first start.
import { findNode, nodePath } from '../../cluster/api/nodes.ts';
import type { Assignment, FirstStart } from '../../cluster/distribution.ts';
import { metadataChange } from '../../cluster/node-metadata.ts';
import { isControlPlane, namesOf } from '../../cluster/survey-queries.ts';
import { andList } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import { awaitApi, logFolder, type NodeContext } from './context.ts';
import { undrain } from './drain.ts';
import { awaitHealthy } from './service.ts';

export async function found(context: NodeContext): Promise<void> {
  await startFirst(context, 'found', context.assignment);
  if (context.node.facts.joinsAutomatically) await assertOnlyListed(context);
}

/** The node may have joined an unlisted cluster that has the same secrets, instead of founding one. */
async function assertOnlyListed({ survey, handle }: NodeContext): Promise<void> {
  const members = await (await handle.controlPlane()).etcd.members();
  const others = members.filter(({ node }) => node !== '' && !namesOf(survey.nodes).includes(node));
  if (others.length === 0) return;
  const names = andList(others.map(({ node, address }) => `${node} at ${address}`));
  throw new Error(`instead of founding a cluster, it joined the cluster of ${names}, which has the same secrets.`);
}

export async function join(context: NodeContext): Promise<void> {
  const { run, node, controlPlane, assignment } = context;
  const seed = await waitFor(run, node.name, 'a control plane to join through', () => controlPlane.serving());
  const controlPlaneIps = [seed.node.nodeIp, ...assignment.controlPlaneIps];
  await startFirst(context, 'join', { ...assignment, authority: seed.authority, controlPlaneIps });
  // The storage add-on may still be evacuating an earlier node of this name.
  await undrain(context);
}

/** Founding etcd on a host that has its own database moves the data into etcd. */
export async function migrate(context: NodeContext): Promise<void> {
  await context.handle.stop?.();
  logFolder(context, 'its old database, unit and configuration are', await context.handle.copyAside?.('data'));
  await found(context);
}

async function startFirst(context: NodeContext, firstStart: FirstStart, assignment: Assignment): Promise<void> {
  const { node, handle, controlPlane } = context;
  await handle.configure(assignment, firstStart);
  const since = await handle.restart();
  if (firstStart === 'found') controlPlane.admit(node);
  await awaitHealthy(context, since);
  if (isControlPlane(node)) controlPlane.admit(node);

  const authority = assignment.authority ?? (await handle.controlPlane()).authority;
  await handle.configure({ ...context.assignment, authority });
  await label(context);
}

export async function label(context: NodeContext): Promise<void> {
  const { spec, node } = context;
  // The kubelet and the controllers write to the same Node, so conflicts are common.
  await awaitApi(context, 'its Node to take the labels and taints', async (api) => {
    const registration = await findNode(api, node.name);
    if (!registration) throw new Error('it has no Node');
    const change = metadataChange(spec.name, node, registration);
    if (change) await api.patch(nodePath(node.name), change.patch);
  });
}
