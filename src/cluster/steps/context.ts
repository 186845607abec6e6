import { waitFor } from '../../system/wait.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';
import type { ControlPlane } from '../control-plane.ts';
import type { Assignment, NodeHandle } from '../distribution.ts';
import type { Step } from '../plan/step.ts';
import type { Cluster } from '../survey.ts';
import { everyone, isSeen, sharedAssignment, type SeenNode, type Survey, type SurveyedNode } from '../surveyed.ts';

/** A step, with all that carrying it out takes. */
export interface StepContext extends Cluster {
  readonly step: Step;
  readonly survey: Survey;
  readonly controlPlane: ControlPlane;
}

/** The same, on a node. A node that leaves does so under its old name, which is the step's subject. */
export interface NodeContext extends StepContext {
  readonly node: SeenNode;
  readonly handle: NodeHandle;
  readonly assignment: Assignment;
}

export function subjectOf({ survey, step }: StepContext): SurveyedNode | undefined {
  const nodes = everyone(survey);
  return nodes.find(({ name }) => name === step.subject) ?? nodes.find(({ knownAs }) => knownAs === step.subject);
}

export function nodeContextOf(context: StepContext): NodeContext {
  const node = subjectOf(context);
  if (!node || !isSeen(node)) throw new Error('it was not reached by the survey');
  const { version } = context.step;
  const assignment = { ...sharedAssignment(context.survey), name: node.name, ...(version && { version }) };
  return { ...context, node, handle: context.controlPlane.handleOf(node), assignment };
}

export function tellFolder({ run, node }: NodeContext, what: string, folder: string | undefined): void {
  if (folder !== undefined) run.progress.say(node.name, `${what} in ${folder}`);
}

/** The plan saw the others healthy, but that was a while ago. */
export async function awaitTurn(context: StepContext): Promise<void> {
  const { run, step, controlPlane } = context;
  const node = subjectOf(context);
  if (!node || step.disturbs !== 'control-plane') return;
  await waitFor(run, step.subject, 'the other control planes to be healthy', () => controlPlane.assertOthersVote(node));
}

/** For after a step that leaves the survey's picture of the host behind. */
export async function observeAgain(nodeContext: NodeContext): Promise<NodeContext> {
  const observation = await nodeContext.distribution.observe(nodeContext.node.spec);
  if ('absence' in observation) throw new Error(`it no longer answers: ${observation.absence.cause}`);
  nodeContext.controlPlane.replaceHandle(nodeContext.node, observation.handle);
  return { ...nodeContext, handle: observation.handle, node: { ...nodeContext.node, facts: observation.facts } };
}

/** Repeats `check` with whichever API server is ready, until it stops throwing. */
export function awaitApi<T>(
  { run, step, controlPlane }: StepContext,
  awaited: string,
  check: (api: KubernetesApi) => Promise<T>,
): Promise<T> {
  return waitFor(run, step.subject, awaited, async () => check((await controlPlane.serving()).api));
}
