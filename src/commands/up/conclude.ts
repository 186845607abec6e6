// How `up` checks what it has done.
import { listNodes } from '../../cluster/api/nodes.ts';
import { awaitReady } from '../../cluster/checkup.ts';
import type { Situation } from '../../cluster/converge.ts';
import { awaitInitialized } from '../../cluster/perform/initialization.ts';
import { isSeen, type SeenNode } from '../../cluster/surveyed.ts';
import { registeredNodes } from '../../report/report.ts';
import { briefly } from '../../system/wait.ts';
import { checkHealth, type Site } from '../site.ts';

/** The nodes that ought to be Ready by now, and whether anything has gone wrong that makes a long wait pointless. */
export function prospects(
  { context: { outcome } }: Site,
  { survey: found }: Situation,
): { expected: SeenNode[]; doubtful: boolean } {
  const unfinished = new Set(
    outcome.ledger.steps.filter(({ status }) => status !== 'done').map(({ subject }) => subject),
  );
  const expected = found.nodes
    .filter(isSeen)
    .filter(({ name, facts }) => !unfinished.has(name) && facts.holds !== 'lost-data' && facts.holds !== 'unknown');
  return { expected, doubtful: outcome.errors.length + unfinished.size > 0 };
}

export async function conclude(site: Site, situation: Situation): Promise<void> {
  const { spec, outcome } = site.context;
  const { plan, controlPlane } = situation;
  // A machine that could not be made has its error, and "does not answer" would only mislead.
  const unmade = outcome.ledger.steps.filter(({ verb, status }) => verb === 'create' && status === 'failed');
  outcome.errors.push(...plan.errors.filter(({ subject }) => unmade.every((step) => step.subject !== subject)));
  const { expected, doubtful } = prospects(site, situation);
  // Another pod network comes with the add-ons, or from the user, and no new node is Ready before it.
  if (controlPlane.exists) {
    await checkHealth(site, { controlPlane, expected: spec.cni === 'flannel' ? expected : [], doubtful });
  }
}

/** For what a node gets only from an add-on: its pod network, or its initialisation by the cloud controller. */
export async function awaitNodes(site: Site, situation: Situation): Promise<void> {
  const { run, spec, outcome } = site.context;
  const { controlPlane } = situation;
  const hasCloudController = spec.disabled.includes('cloud-controller');
  if (spec.cni !== 'cilium' && !hasCloudController) return;

  run.progress.enter('Await the nodes');
  const { expected, doubtful } = prospects(site, situation);
  const waiting = doubtful ? briefly(run) : run;
  const problems = await Promise.all([
    spec.cni === 'cilium' ? awaitReady(waiting, controlPlane, expected) : [],
    hasCloudController ? awaitInitialized(waiting, controlPlane, expected) : [],
  ]);
  outcome.errors.push(...problems.flat());
  outcome.nodes = registeredNodes(await listNodes((await controlPlane.serving()).api), outcome.nodes);
}
