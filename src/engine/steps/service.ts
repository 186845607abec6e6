// Starts, restarts and upgrades a node that has joined.
import { findNode, lastHeartbeat } from '../../cluster/api/nodes.ts';
import { awaitsCloudProvider, StillStarting } from '../../cluster/cloud-provider.ts';
import { confirmValue, consentOf } from '../../cluster/confirm.ts';
import type { NodeHandle } from '../../cluster/distribution.ts';
import { rebuilding } from '../../cluster/plan/hints.ts';
import { isControlPlane } from '../../cluster/survey-queries.ts';
import { messageOf } from '../../system/errors.ts';
import { waitFor } from '../../system/wait.ts';
import { awaitTurn, logFolder, type NodeContext } from './context.ts';

export async function start(context: NodeContext): Promise<void> {
  const { run, spec, survey, node } = context;
  try {
    if (node.differences.some(({ effect }) => effect === 'restart')) await restart(context);
    else await startAsConfigured(context);
  } catch (error) {
    if (run.signal.aborted || !survey.live || !isControlPlane(node)) throw error;
    const offer = node.facts.volumesGoWithEtcd
      ? `To erase it, local volumes included, and have it join afresh: ${rebuilding([node.name])}.`
      : `To move its etcd data aside, keeping its volumes, and have it join afresh, give confirm: ${confirmValue(consentOf(spec, survey), 'node', node.name)}`;
    throw new Error(`${messageOf(error)}\n${offer}`, { cause: error });
  }
}

async function startAsConfigured(context: NodeContext): Promise<void> {
  await context.handle.configure(context.assignment);
  // A service that is stuck starting has read the old files, and needs a restart. That is safe only on a worker.
  await (isControlPlane(context.node) ? context.handle.start() : context.handle.restart());
  await awaitHealthy(context);
}

/** Starts an unlisted control plane with the configuration that it has. */
export async function wake({ run, node, handle, controlPlane }: NodeContext): Promise<void> {
  await handle.start();
  await waitFor(run, node.name, 'etcd to have a quorum', () => controlPlane.serving());
}

export async function awaitAndConfigure(context: NodeContext): Promise<void> {
  await awaitHealthy(context);
  await context.handle.configure(context.assignment);
}

/** A node that rejects its new configuration gets the old one back. */
export async function restart(context: NodeContext): Promise<void> {
  const { run, operation, survey, step, node, handle, assignment } = context;
  // A kubelet registers its Node, and drops its cached state, only when it starts.
  const inFull = operation.goal.kind === 'restore' || (survey.live !== undefined && !node.registration);
  await handle.configure(assignment);
  // Sending a release can take minutes, in which another member may have failed.
  await awaitTurn(context);
  try {
    const restarted = step.verb === 'reboot' && handle.reboot ? handle.reboot(assignment) : handle.restart(inFull);
    await awaitHealthy(context, await restarted);
  } catch (error) {
    run.signal.throwIfAborted();
    if (node.differences.length === 0) throw error;
    run.progress.say(node.name, 'did not come up; putting the old configuration back');
    throw new Error(`${messageOf(error)}\n${await revert(context)}`, { cause: error });
  }
}

/**
 * Reboots a node that is stuck while booting into its new configuration. The next plan would restart a node that is
 * still coming up, so this waits for the node as far as the state of the cluster allows.
 */
export async function recover(context: NodeContext): Promise<void> {
  await context.handle.recover?.(context.assignment);
  if (context.survey.live && context.operation.goal.kind !== 'restore') await awaitHealthy(context);
  else await awaitOnNode(context, 'its service to come up');
}

/** The release is never rolled back: etcd may already have written what the old one cannot read. */
export async function upgrade(context: NodeContext): Promise<void> {
  const { run, node, handle, assignment, controlPlane } = context;
  await handle.deliver?.(assignment);
  await restart(context);
  await waitFor(run, node.name, `it to run ${assignment.version}`, async () => {
    const { version, notReady } = (await findNode(await controlPlane.api(), node.name)) ?? {};
    if (version !== assignment.version) throw new Error(`its Node says ${version ?? 'nothing'}`);
    // A node that was not Ready before may be waiting for a pod network, which this step does not provide.
    if (notReady !== undefined && node.registration?.notReady === undefined) throw new Error(notReady);
  });
}

export async function adopt(context: NodeContext): Promise<void> {
  logFolder(context, 'its old unit and configuration are', await context.handle.copyAside?.('files'));
  await restart(context);
}

async function revert(context: NodeContext): Promise<string> {
  try {
    await context.handle.revert();
    await awaitHealthy(context, await context.handle.restart());
    return 'The old configuration was put back, and the node is healthy again.';
  } catch (error) {
    return `Putting the old configuration back did not help: ${messageOf(error).split('\n')[0] ?? ''}`;
  }
}

/** `since` is the time of the node's restart. A heartbeat from before then proves nothing. */
export async function awaitHealthy(context: NodeContext, since = new Date(1)): Promise<void> {
  const { node, handle, controlPlane } = context;
  await awaitOnNode(context, 'its service to come up');
  await awaitOnNode(context, isControlPlane(node) ? 'it to vote and serve the API' : 'it to register', async () => {
    if (isControlPlane(node)) {
      await controlPlane.assertVoting(node);
      await (await handle.controlPlane()).api.assertReady();
    }
    const api = await controlPlane.api();
    const hasHeartbeat = (await findNode(api, node.name)) && (await lastHeartbeat(api, node.name)) >= since;
    if (!hasHeartbeat) throw new Error('its kubelet has sent no heartbeat');
  });
}

/** Gives up early if the node's service keeps failing. The error ends with the node's journal. */
export async function awaitOnNode(
  context: NodeContext,
  awaited: string,
  check?: () => Promise<unknown>,
): Promise<void> {
  const { run, node, handle } = context;
  try {
    await waitFor(run, node.name, awaited, () => assertServiceUp(context).then(check));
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
    if (!awaitsCloudProvider(await findNode(await controlPlane.api(), node.name))) throw error;
  }
}

export async function withJournal(handle: NodeHandle, message: string): Promise<string> {
  return handle.journal().then(
    (journal) => `${message}\nThe end of its journal:\n${journal.replace(/^/gm, '  ')}`,
    () => `${message}\nIts journal cannot be read.`,
  );
}
