import { waitFor } from '../../system/wait.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';
import type { ControlPlane } from '../control-plane.ts';
import type { Assignment, NodeHandle } from '../distribution.ts';
import type { Step } from '../plan/step.ts';
import type { Cluster } from '../survey.ts';
import { everyone, isSeen, sharedAssignment, type SeenNode, type Survey, type SurveyedNode } from '../surveyed.ts';

/** A step, with all that carrying it out takes. */
export interface Errand extends Cluster {
  readonly step: Step;
  readonly survey: Survey;
  readonly controlPlane: ControlPlane;
}

/** The same, on a node. A node that leaves does so under its old name, which is the step's subject. */
export interface Task extends Errand {
  readonly node: SeenNode;
  readonly handle: NodeHandle;
  readonly assignment: Assignment;
}

export function subjectOf({ survey, step }: Errand): SurveyedNode | undefined {
  const nodes = everyone(survey);
  return nodes.find(({ name }) => name === step.subject) ?? nodes.find(({ knownAs }) => knownAs === step.subject);
}

export function taskOf(errand: Errand): Task {
  const node = subjectOf(errand);
  if (!node || !isSeen(node)) throw new Error('it was not reached by the survey');
  const { version } = errand.step;
  const assignment = { ...sharedAssignment(errand.survey), name: node.name, ...(version && { version }) };
  return { ...errand, node, handle: errand.controlPlane.handleOf(node), assignment };
}

export function tellFolder({ run, node }: Task, what: string, folder: string | undefined): void {
  if (folder !== undefined) run.progress.say(node.name, `${what} in ${folder}`);
}

/** The plan saw the others healthy, but that was a while ago. */
export async function awaitTurn(errand: Errand): Promise<void> {
  const { run, step, controlPlane } = errand;
  const node = subjectOf(errand);
  if (!node || step.disturbs !== 'control-plane') return;
  await waitFor(run, step.subject, 'the other control planes to be healthy', () => controlPlane.assertOthersVote(node));
}

/** For after a step that leaves the survey's picture of the host behind. */
export async function observeAgain(task: Task): Promise<Task> {
  const observation = await task.distribution.observe(task.node.spec);
  if ('absence' in observation) throw new Error(`it no longer answers: ${observation.absence.cause}`);
  task.controlPlane.replaceHandle(task.node, observation.handle);
  return { ...task, handle: observation.handle, node: { ...task.node, facts: observation.facts } };
}

/** Repeats `check` with whichever API server is ready, until it stops throwing. */
export function awaitApi<T>(
  { run, step, controlPlane }: Errand,
  awaited: string,
  check: (api: KubernetesApi) => Promise<T>,
): Promise<T> {
  return waitFor(run, step.subject, awaited, async () => check((await controlPlane.serving()).api));
}
