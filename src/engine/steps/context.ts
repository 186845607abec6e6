import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { Assignment, NodeHandle } from '../../cluster/distribution.ts';
import type { Step } from '../../cluster/plan/step.ts';
import { allNodes, isSeen, sharedAssignment } from '../../cluster/survey-queries.ts';
import type { SeenNode, SurveyedNode } from '../../cluster/survey.ts';
import { waitFor } from '../../system/wait.ts';
import type { Cluster } from '../session.ts';

export interface StepContext extends Omit<Cluster, 'plan'> {
  readonly step: Step;
}

/** For a step on a node that answers. */
export interface NodeContext extends StepContext {
  readonly node: SeenNode;
  readonly handle: NodeHandle;
  readonly assignment: Assignment;
}

/** A renamed node is removed under its old name, which is then the step's subject. */
export function subjectOf({ survey, step }: StepContext): SurveyedNode | undefined {
  const nodes = allNodes(survey);
  return nodes.find(({ name }) => name === step.subject) ?? nodes.find(({ knownAs }) => knownAs === step.subject);
}

export function nodeContextOf(context: StepContext): NodeContext {
  const node = subjectOf(context);
  if (!node || !isSeen(node)) throw new Error('it was not reached by the survey');
  const { version } = context.step;
  const assignment = { ...sharedAssignment(context.survey), name: node.name, ...(version && { version }) };
  return { ...context, node, handle: context.controlPlane.handleOf(node), assignment };
}

export function logFolder({ run, node }: NodeContext, what: string, folder: string | undefined): void {
  if (folder !== undefined) run.progress.say(node.name, `${what} in ${folder}`);
}

/** Waits until the other control planes are healthy. The plan checked that, but one may have failed since. */
export async function awaitTurn(context: StepContext): Promise<void> {
  const { run, step, controlPlane } = context;
  const node = subjectOf(context);
  if (!node || step.disturbs !== 'control-plane') return;
  await waitFor(run, step.subject, 'the other control planes to be healthy', () => controlPlane.assertOthersVote(node));
}

/** Replaces the node's facts and handle, after a step has made those of the survey out of date. */
export async function observeAgain(context: NodeContext): Promise<NodeContext> {
  const observation = await context.distribution.observe(context.node.spec);
  if ('absence' in observation) throw new Error(`it no longer answers: ${observation.absence.cause}`);
  context.controlPlane.replaceHandle(context.node, observation.handle);
  return { ...context, handle: observation.handle, node: { ...context.node, facts: observation.facts } };
}

/** Repeats `check` with whichever API server is ready, until it stops throwing. */
export function awaitApi<T>(
  { run, step, controlPlane }: StepContext,
  awaited: string,
  check: (api: KubernetesApi) => Promise<T>,
): Promise<T> {
  return waitFor(run, step.subject, awaited, async () => check(await controlPlane.api()));
}
