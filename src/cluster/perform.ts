// How each verb of the plan is carried out on one node.
import { messageOf } from '../system/errors.ts';
import { waitFor } from '../system/wait.ts';
import { findNode, lastHeartbeat, nodePath } from './api/nodes.ts';
import type { ControlPlane } from './control-plane.ts';
import type { Assignment, FirstStart, NodeHandle } from './distribution.ts';
import { memberOf } from './identify.ts';
import { metadataChange } from './node-metadata.ts';
import type { Step, Verb } from './plan/step.ts';
import { hookId } from './spec.ts';
import type { Cluster } from './survey.ts';
import { isControlPlane, type SeenNode } from './surveyed.ts';

export interface Task extends Cluster {
  readonly step: Step;
  readonly node: SeenNode;
  readonly handle: NodeHandle;
  readonly assignment: Assignment;
  readonly controlPlane: ControlPlane;
}

export const perform: Readonly<Record<Verb, (task: Task) => Promise<void>>> = {
  prepare: ({ handle, assignment }) => handle.prepare(assignment),
  'run-hook': runHook,
  install: ({ handle, assignment }) => handle.deliver(assignment),
  found: (task) => startFirst(task, 'found', task.assignment),
  forget,
  join,
  start: (task) =>
    reconfigure(
      task,
      task.node.differences.some(({ effect }) => effect === 'restart'),
    ),
  await: awaitAndSettle,
  restart: (task) => reconfigure(task, true),
  update: ({ handle, assignment }) => handle.configure(assignment),
  label,
};

async function runHook({ spec, step, handle }: Task): Promise<void> {
  const hook = spec.hooks.find((candidate) => hookId(candidate) === step.hook);
  if (hook) await handle.runHook(hook);
}

/** Clears all that would make the cluster refuse a known name from a fresh machine. */
async function forget({ run, node, controlPlane, distribution }: Task): Promise<void> {
  await waitFor(run, node.name, 'the cluster to forget it', async () => {
    const { api, etcd } = await controlPlane.serving();
    const member = memberOf(node, await etcd.members());
    if (member) await etcd.remove(member);
    await api.delete(nodePath(node.name));
    await distribution.forget(api, node.name);
    if (await findNode(api, node.name)) throw new Error('its Node is still being deleted');
  });
}

async function join(task: Task): Promise<void> {
  const { run, node, controlPlane, assignment } = task;
  const seed = await waitFor(run, node.name, 'a control plane to join through', () => controlPlane.serving());
  const controlPlaneIps = [seed.node.nodeIp, ...assignment.controlPlaneIps];
  await startFirst(task, 'join', { ...assignment, authority: seed.authority, controlPlaneIps });
}

async function startFirst(task: Task, firstStart: FirstStart, assignment: Assignment): Promise<void> {
  const { node, handle, controlPlane } = task;
  await handle.configure(assignment, firstStart);
  const since = await handle.restart();
  if (firstStart === 'found') controlPlane.admit(node);
  await awaitHealthy(task, since);
  if (isControlPlane(node)) controlPlane.admit(node);

  const authority = assignment.authority ?? (await handle.controlPlane()).authority;
  await handle.configure({ ...assignment, authority });
  await label(task);
}

async function awaitAndSettle(task: Task): Promise<void> {
  await awaitHealthy(task);
  await task.handle.configure(task.assignment);
}

/** A node that rejects its new configuration gets the old one back. */
async function reconfigure(task: Task, restart: boolean): Promise<void> {
  const { run, node, handle, assignment } = task;
  await handle.configure(assignment);
  if (!restart) {
    await handle.start();
    return awaitHealthy(task);
  }
  try {
    await awaitHealthy(task, await handle.restart());
  } catch (error) {
    run.signal.throwIfAborted();
    if (node.differences.length === 0) throw error;
    run.progress.say(node.name, 'did not come up; putting the old configuration back');
    throw new Error(`${messageOf(error)}\n${await revert(task)}`, { cause: error });
  }
}

async function revert(task: Task): Promise<string> {
  try {
    await task.handle.revert();
    await awaitHealthy(task, await task.handle.restart());
    return 'The old configuration was put back, and the node is healthy again.';
  } catch (error) {
    return `Putting the old configuration back did not heal it either: ${messageOf(error).split('\n')[0] ?? ''}`;
  }
}

/** `since` is when it was restarted: what its kubelet said before then proves nothing. */
async function awaitHealthy({ run, node, handle, controlPlane }: Task, since = new Date(1)): Promise<void> {
  try {
    await waitFor(run, node.name, 'its service to come up', () => handle.assertRunning());
    await waitFor(
      run,
      node.name,
      isControlPlane(node) ? 'it to vote and serve the API' : 'it to register',
      async () => {
        await handle.assertRunning();
        if (isControlPlane(node)) {
          await controlPlane.assertVoting(node);
          await (await handle.controlPlane()).api.assertReady();
        }
        const { api } = await controlPlane.serving();
        const called = (await findNode(api, node.name)) && (await lastHeartbeat(api, node.name)) >= since;
        if (!called) throw new Error('its kubelet has not called in');
      },
    );
  } catch (error) {
    run.signal.throwIfAborted();
    throw new Error(await withJournal(handle, messageOf(error)), { cause: error });
  }
}

export async function withJournal(handle: NodeHandle, message: string): Promise<string> {
  return handle.journal().then(
    (journal) => `${message}\nThe end of its journal:\n${journal.replace(/^/gm, '  ')}`,
    () => `${message}\nIts journal cannot be read.`,
  );
}

async function label({ spec, run, node, controlPlane }: Task): Promise<void> {
  // The kubelet and the controllers write to the same Node, so a conflict is ordinary.
  await waitFor(run, node.name, 'its Node to take the labels and taints', async () => {
    const { api } = await controlPlane.serving();
    const registration = await findNode(api, node.name);
    if (!registration) throw new Error('it has no Node');
    const change = metadataChange(spec.name, node, registration);
    if (change) await api.patch(nodePath(node.name), change.patch);
  });
}
