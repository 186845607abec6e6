import { isDeepStrictEqual } from 'node:util';
import { converge, type Situation } from '../cluster/converge.ts';
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import { assertLeaseFree } from '../cluster/lease.ts';
import { isSeen, recordOf, sharedAssignment } from '../cluster/surveyed.ts';
import type { Bootstrapped } from '../stacks/bootstrap.ts';
import { StateMoved } from '../stacks/state.ts';
import { Refusal } from '../system/errors.ts';
import { NotYet, patiently } from '../system/wait.ts';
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
  const { progress } = site.context.run;

  progress.enter('Survey');
  const situation = await decide(site);

  if (situation.plan.stages.flat().some(({ verb }) => verb === 'install')) {
    progress.enter('Download');
    await download(situation);
  }

  progress.enter('Lock the state');
  await inBootstrapStack(site, situation, async () => {
    let last = situation;
    if (hasWork(situation)) {
      progress.enter('Apply');
      last = await converge({ ...site, remembered: site.state, ledger: site.context.outcome.ledger }, situation);
    }
    progress.enter('Check health');
    await conclude(site, last);
    progress.enter('Save the state');
  });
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

async function conclude(site: Site, { survey: found, plan, controlPlane }: Situation): Promise<void> {
  const { errors, ledger } = site.context.outcome;
  errors.push(...plan.errors);
  const unfinished = new Set(ledger.steps.filter(({ status }) => status !== 'done').map(({ subject }) => subject));
  const expected = found.nodes
    .filter(isSeen)
    .filter(({ name, facts }) => !unfinished.has(name) && facts.holds !== 'lost-data');
  if (controlPlane.exists)
    await checkHealth(site, { controlPlane, expected, doubtful: errors.length + unfinished.size > 0 });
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
