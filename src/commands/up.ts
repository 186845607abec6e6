import { isDeepStrictEqual } from 'node:util';
import { listNodes } from '../cluster/api/nodes.ts';
import { awaitReady } from '../cluster/checkup.ts';
import { converge, type Situation } from '../cluster/converge.ts';
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import { assertLeaseFree } from '../cluster/lease.ts';
import { isSeen, recordOf, sharedAssignment, type SeenNode } from '../cluster/surveyed.ts';
import { registeredNode } from '../report/report.ts';
import type { Bootstrapped } from '../stacks/bootstrap.ts';
import { StateMoved } from '../stacks/state.ts';
import { Refusal } from '../system/errors.ts';
import { briefly, NotYet, patiently } from '../system/wait.ts';
import { applyAddOns } from './add-ons/apply.ts';
import { atBench, planAddOns } from './add-ons/bench.ts';
import { removeAddOns } from './add-ons/remove.ts';
import { suppliesFor } from './add-ons/supplies.ts';
import type { Context } from './context.ts';
import { atSite, checkHealth, survey, tellSurvey, type Site } from './site.ts';

export async function up(context: Context): Promise<void> {
  try {
    await atSite(context, upAt);
  } catch (error) {
    // The run that held the lock before this one has changed things, so look again.
    if (!(error instanceof StateMoved)) throw error;
    await atSite(context, upAt);
  }
}

async function upAt(site: Site): Promise<void> {
  const { run, spec, downloads, outcome } = site.context;

  run.progress.enter('Survey');
  const situation = await decide(site);
  const addOns = await planAddOns(site.context, situation);

  const hasAddOns = addOns.addOns.length > 0;
  if (hasAddOns || hasWork(situation)) {
    run.progress.enter('Download');
    await Promise.all([download(situation), hasAddOns && suppliesFor(downloads, addOns)]);
  }

  let last = situation;
  run.progress.enter('Lock the state');
  await inBootstrapStack(site, situation, async () => {
    // Before the nodes change, since k3s may then bring back what an add-on had replaced.
    if (addOns.removals.length > 0) {
      run.progress.enter('Remove add-ons');
      await atBench(site, situation.controlPlane, removeAddOns);
    }
    if (hasWork(situation)) {
      run.progress.enter('Apply');
      last = await converge({ ...site, remembered: site.state, ledger: outcome.ledger }, situation);
    }
    run.progress.enter('Check health');
    await conclude(site, last);
    run.progress.enter('Save the state');
  });
  if (!outcome.live) return;

  // While the API was down, nothing could be known of the add-ons.
  if (hasAddOns || situation.plan.provisional) {
    const { clusterId } = outcome.live.record;
    run.progress.enter('Add-ons');
    await atBench(site, last.controlPlane, async (bench) => applyAddOns(bench, await removeAddOns(bench), clusterId));
  }
  if (spec.cni === 'cilium') {
    run.progress.enter('Await the nodes');
    await awaitNodes(site, last);
  }
}

function hasWork({ plan }: Situation): boolean {
  return plan.stages.length > 0;
}

/** Surveys until there is a plan, or a refusal that time will not lift. */
async function decide(site: Site): Promise<Situation> {
  const { run, outcome } = site.context;
  let latest: Situation | undefined;
  try {
    return await patiently(run, async () => {
      const { plan, controlPlane, survey: found } = (latest = await survey(site));
      if (plan.refusals.length > 0) throw new (plan.worthWaiting ? NotYet : Refusal)(plan.refusals);
      if (found.live) await assertLeaseFree((await controlPlane.serving()).api);
      return latest;
    });
  } finally {
    if (latest) tellSurvey(site, latest);
    outcome.findings.push(...(latest?.plan.findings ?? []));
  }
}

/** Before the first change, so that a version that cannot be had leaves the nodes untouched. */
async function download({ survey: found, controlPlane }: Situation): Promise<void> {
  const shared = sharedAssignment(found);
  const needy = found.nodes
    .filter(isSeen)
    .filter(({ differences }) => differences.some(({ needsDelivery }) => needsDelivery));
  await Promise.all(needy.map((node) => controlPlane.handleOf(node).download({ ...shared, name: node.name })));
}

/** The nodes that ought to be Ready by now, and whether anything has gone wrong that makes a long wait pointless. */
function prospects(
  { context: { outcome } }: Site,
  { survey: found }: Situation,
): { expected: SeenNode[]; doubtful: boolean } {
  const unfinished = new Set(
    outcome.ledger.steps.filter(({ status }) => status !== 'done').map(({ subject }) => subject),
  );
  const expected = found.nodes
    .filter(isSeen)
    .filter(({ name, facts }) => !unfinished.has(name) && facts.holds !== 'lost-data');
  return { expected, doubtful: outcome.errors.length + unfinished.size > 0 };
}

async function conclude(site: Site, situation: Situation): Promise<void> {
  const { spec, outcome } = site.context;
  const { plan, controlPlane } = situation;
  outcome.errors.push(...plan.errors);
  const { expected, doubtful } = prospects(site, situation);
  // Another pod network comes with the add-ons, or from the user, and no new node is Ready before it.
  if (controlPlane.exists)
    await checkHealth(site, { controlPlane, expected: spec.cni === 'flannel' ? expected : [], doubtful });
}

async function awaitNodes(site: Site, situation: Situation): Promise<void> {
  const { run, outcome } = site.context;
  const { expected, doubtful } = prospects(site, situation);
  outcome.errors.push(...(await awaitReady(doubtful ? briefly(run) : run, situation.controlPlane, expected)));
  outcome.nodes = (await listNodes((await situation.controlPlane.serving()).api)).map(registeredNode);
}

/** Runs `work` as the bootstrap stack's Cluster. Whatever it throws is thrown once the state is saved. */
async function inBootstrapStack(site: Site, situation: Situation, work: () => Promise<void>): Promise<void> {
  const { run, spec, outcome } = site.context;
  let finished = Promise.resolve();

  const settle = async (): Promise<Bootstrapped> => {
    await (finished = work()).catch(() => undefined);
    const { live, nodes, ledger } = outcome;
    if (!live) return { failures: ledger.failures };
    const { access, record } = live;
    const outputs = {
      kubeconfig: formatKubeconfig(access),
      endpoint: access.endpoint,
      'cluster-id': record.clusterId,
      nodes,
    };
    return { record, outputs, failures: ledger.failures };
  };

  // Pulumi's SDK takes half a second to load, which no other command should pay.
  const { runBootstrap } = await import('../stacks/bootstrap.ts');
  await runBootstrap({
    run,
    workspace: site.workspace,
    name: spec.name,
    state: site.state,
    secrets: situation.survey.secrets,
    pins: site.ssh.options.hostKeys.pins,
    outdated: hasWork(situation) || !isDeepStrictEqual(recordOf(situation.survey), site.state.record),
    work: settle,
  });
  await finished;
}
