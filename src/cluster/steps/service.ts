// Starting and restarting a node that has joined.
import { messageOf } from '../../system/errors.ts';
import { waitFor } from '../../system/wait.ts';
import { findNode, lastHeartbeat } from '../api/nodes.ts';
import { awaitsCloudProvider, StillStarting } from '../cloud-provider.ts';
import { confirmValue, consentOf } from '../confirm.ts';
import type { NodeHandle } from '../distribution.ts';
import { rebuilding } from '../plan/hints.ts';
import { isControlPlane } from '../surveyed.ts';
import { awaitTurn, tellFolder, type NodeContext } from './context.ts';

export async function start(nodeContext: NodeContext): Promise<void> {
  const { run, spec, survey, node } = nodeContext;
  try {
    if (node.differences.some(({ effect }) => effect === 'restart')) await restart(nodeContext);
    else await startAsConfigured(nodeContext);
  } catch (error) {
    if (run.signal.aborted || !survey.live || !isControlPlane(node)) throw error;
    const offer = node.facts.volumesGoWithEtcd
      ? `To erase it, local volumes included, and have it join afresh: ${rebuilding([node.name])}.`
      : `To move its etcd data aside, keeping its volumes, and have it join afresh, give confirm: ${confirmValue(consentOf(spec, survey), 'node', node.name)}`;
    throw new Error(`${messageOf(error)}\n${offer}`, { cause: error });
  }
}

async function startAsConfigured(nodeContext: NodeContext): Promise<void> {
  await nodeContext.handle.configure(nodeContext.assignment);
  // A service that hangs as it starts has read older files. Only a worker can be stopped without asking.
  await (isControlPlane(nodeContext.node) ? nodeContext.handle.start() : nodeContext.handle.restart());
  await awaitHealthy(nodeContext);
}

/** As it is, since the settings no longer describe it. */
export async function wake({ run, node, handle, controlPlane }: NodeContext): Promise<void> {
  await handle.start();
  await waitFor(run, node.name, 'etcd to have a quorum', () => controlPlane.serving());
}

export async function awaitAndSettle(nodeContext: NodeContext): Promise<void> {
  await awaitHealthy(nodeContext);
  await nodeContext.handle.configure(nodeContext.assignment);
}

/** A kubelet makes its Node, and forgets what it knew, only as it starts. */
function restartService({ goal, survey, node, handle }: NodeContext): Promise<Date> {
  return handle.restart(goal.kind === 'restore' || (survey.live !== undefined && !node.registration));
}

/** A node that rejects its new configuration gets the old one back. */
export async function restart(
  nodeContext: NodeContext,
  again = (): Promise<Date> => restartService(nodeContext),
): Promise<void> {
  const { run, node, handle, assignment } = nodeContext;
  await handle.configure(assignment);
  // Sending a release can take minutes, in which another member may have failed.
  await awaitTurn(nodeContext);
  try {
    await awaitHealthy(nodeContext, await again());
  } catch (error) {
    run.signal.throwIfAborted();
    if (node.differences.length === 0) throw error;
    run.progress.say(node.name, 'did not come up; putting the old configuration back');
    throw new Error(`${messageOf(error)}\n${await revert(nodeContext)}`, { cause: error });
  }
}

export function reboot(nodeContext: NodeContext): Promise<void> {
  const { handle, assignment } = nodeContext;
  return restart(nodeContext, () => handle.reboot?.(assignment) ?? handle.restart());
}

/** The release is never taken back: etcd may already have written what the old one cannot read. */
export async function upgrade(nodeContext: NodeContext): Promise<void> {
  const { run, node, handle, assignment, controlPlane } = nodeContext;
  await handle.deliver(assignment);
  await restart(nodeContext);
  await waitFor(run, node.name, `it to run ${assignment.version}`, async () => {
    const { version, notReady } = (await findNode((await controlPlane.serving()).api, node.name)) ?? {};
    if (version !== assignment.version) throw new Error(`its Node says ${version ?? 'nothing'}`);
    // One that was not Ready before may be waiting for a pod network that is no business of this step.
    if (notReady !== undefined && node.registration?.notReady === undefined) throw new Error(notReady);
  });
}

export async function adopt(nodeContext: NodeContext): Promise<void> {
  tellFolder(nodeContext, 'its old unit and configuration are', await nodeContext.handle.copyAside('files'));
  await restart(nodeContext);
}

async function revert(nodeContext: NodeContext): Promise<string> {
  try {
    await nodeContext.handle.revert();
    await awaitHealthy(nodeContext, await nodeContext.handle.restart());
    return 'The old configuration was put back, and the node is healthy again.';
  } catch (error) {
    return `Putting the old configuration back did not heal it either: ${messageOf(error).split('\n')[0] ?? ''}`;
  }
}

/** `since` is when it was restarted: what its kubelet said before then proves nothing. */
export async function awaitHealthy(nodeContext: NodeContext, since = new Date(1)): Promise<void> {
  const { node, handle, controlPlane } = nodeContext;
  await awaitOnNode(nodeContext, 'its service to come up', () => Promise.resolve());
  await awaitOnNode(nodeContext, isControlPlane(node) ? 'it to vote and serve the API' : 'it to register', async () => {
    if (isControlPlane(node)) {
      await controlPlane.assertVoting(node);
      await (await handle.controlPlane()).api.assertReady();
    }
    const { api } = await controlPlane.serving();
    const called = (await findNode(api, node.name)) && (await lastHeartbeat(api, node.name)) >= since;
    if (!called) throw new Error('its kubelet has not called in');
  });
}

/** Gives up as soon as the service keeps failing, and shows its journal. */
export async function awaitOnNode(
  nodeContext: NodeContext,
  awaited: string,
  check: () => Promise<unknown>,
): Promise<void> {
  const { run, node, handle } = nodeContext;
  try {
    await waitFor(run, node.name, awaited, () => assertServiceUp(nodeContext).then(check));
  } catch (error) {
    run.signal.throwIfAborted();
    throw new Error(await withJournal(handle, messageOf(error)), { cause: error });
  }
}

async function assertServiceUp({ node, handle, controlPlane }: NodeContext): Promise<void> {
  try {
    await handle.assertRunning();
  } catch (error) {
    if (!(error instanceof StillStarting) || isControlPlane(node)) throw error;
    if (!awaitsCloudProvider(await findNode((await controlPlane.serving()).api, node.name))) throw error;
  }
}

export async function withJournal(handle: NodeHandle, message: string): Promise<string> {
  return handle.journal().then(
    (journal) => `${message}\nThe end of its journal:\n${journal.replace(/^/gm, '  ')}`,
    () => `${message}\nIts journal cannot be read.`,
  );
}
