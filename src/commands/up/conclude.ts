// How `up` checks what it has done.
import { listNodes } from '../../cluster/api/nodes.ts';
import { awaitReady } from '../../cluster/health.ts';
import type { Assessment } from '../../cluster/converge.ts';
import { awaitInitialized } from '../../cluster/steps/initialization.ts';
import { isSeen, type SeenNode } from '../../cluster/surveyed.ts';
import { registeredNodes } from '../../report/report.ts';
import { withShortTimeout } from '../../system/wait.ts';
import { checkHealth, type Site } from '../site.ts';

/** The nodes that ought to be Ready by now, and whether anything has gone wrong that makes a long wait pointless. */
export function prospects(
  { context: { outcome } }: Site,
  { survey: found }: Assessment,
): { expected: SeenNode[]; hasFailures: boolean } {
  const unfinished = new Set(
    outcome.stepResults.steps.filter(({ status }) => status !== 'done').map(({ subject }) => subject),
  );
  const expected = found.nodes
    .filter(isSeen)
    .filter(({ name, facts }) => !unfinished.has(name) && facts.holds !== 'lost-data' && facts.holds !== 'unknown');
  return { expected, hasFailures: outcome.errors.length + unfinished.size > 0 };
}

export async function conclude(site: Site, assessment: Assessment): Promise<void> {
  const { spec, outcome } = site.context;
  const { plan, controlPlane } = assessment;
  // A machine that could not be made has its error, and "does not answer" would only mislead.
  const unmade = outcome.stepResults.steps.filter(({ verb, status }) => verb === 'create' && status === 'failed');
  outcome.errors.push(...plan.errors.filter(({ subject }) => unmade.every((step) => step.subject !== subject)));
  const { expected, hasFailures } = prospects(site, assessment);
  // Another pod network comes with the add-ons, or from the user, and no new node is Ready before it.
  if (controlPlane.exists) {
    await checkHealth(site, { controlPlane, expected: spec.cni === 'flannel' ? expected : [], hasFailures });
  }
}

/** For what a node gets only from an add-on: its pod network, or its initialisation by the cloud controller. */
export async function awaitNodes(site: Site, assessment: Assessment): Promise<void> {
  const { run, spec, outcome } = site.context;
  const { controlPlane } = assessment;
  const hasCloudController = spec.disabled.includes('cloud-controller');
  if (spec.cni !== 'cilium' && !hasCloudController) return;

  run.progress.enter('Await the nodes');
  const { expected, hasFailures } = prospects(site, assessment);
  const waiting = hasFailures ? withShortTimeout(run) : run;
  const problems = await Promise.all([
    spec.cni === 'cilium' ? awaitReady(waiting, controlPlane, expected) : [],
    hasCloudController ? awaitInitialized(waiting, controlPlane, expected) : [],
  ]);
  outcome.errors.push(...problems.flat());
  outcome.nodes = registeredNodes(await listNodes((await controlPlane.serving()).api), outcome.nodes);
}
