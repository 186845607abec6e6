// What the commands do around `converge`, without Pulumi: refuse or carry out the plan, then save the state.
import { listNodes, readClusterId } from '../../../src/cluster/api/nodes.ts';
import type { Assessment } from '../../../src/cluster/converge.ts';
import type { Goal } from '../../../src/cluster/goal.ts';
import { StepResults } from '../../../src/cluster/step-results.ts';
import { knownNodes } from '../../../src/cluster/record.ts';
import { Refusal, type Problem } from '../../../src/system/errors.ts';
import type { World } from '../world.ts';
import { assess, converge, inVirtualTime, Lease, takeSurvey } from './product.ts';

export interface Options {
  confirm?: string[];
  /** The number of actions after which the run dies, or the action itself. */
  killAfter?: number | string;
  /** What happens between the first plan and the one under the lock. */
  meanwhile?: () => unknown;
}

const text = (list: readonly Problem[]) => list.map(({ subject, message }) => `${subject}: ${message}`).join('\n');

export async function assessmentOf(world: World, goal: Goal) {
  const cluster = { ...world.cluster, goal };
  return assess(cluster, await takeSurvey(cluster, world.remembered));
}

/** Each stage as one line, such as "join cp3 + join w1". Uploads are left out. */
export async function preview(world: World, goal: Goal, confirm: string[]) {
  world.spec.confirm = confirm;
  const { survey, plan } = await assessmentOf(world, goal);
  const stages = plan.stages
    .map((stage) => stage.filter(({ verb }) => verb !== 'install').map(({ verb, subject }) => `${verb} ${subject}`))
    .filter((stage) => stage.length > 0)
    .map((stage) => stage.join(' + '));
  const { refusals, errors, findings } = plan;
  return { ...plan, survey, stages, refusals: text(refusals), errors: text(errors), findings: text(findings) };
}

/** `exit` is the command's exit code. */
export async function runCommand(world: World, goal: Goal, { confirm = [], killAfter, meanwhile }: Options) {
  world.spec.confirm = confirm;
  const actions = world.beginRun(goal, killAfter);
  const stepResults = new StepResults();
  const outcome = { exit: 0 as number | 'killed', actions, refusals: '', errors: '', failures: '' };
  try {
    const work = () => carryOut(world, goal, stepResults, meanwhile);
    outcome.errors = text((await inVirtualTime(() => world.engine.settle(), work)).plan.errors);
    outcome.failures = text(stepResults.failures);
    if (outcome.errors || outcome.failures) outcome.exit = 1;
  } catch (error) {
    if (world.signal.aborted) outcome.exit = 'killed';
    else if (error instanceof Refusal) Object.assign(outcome, { exit: 3, refusals: error.message });
    else throw error;
  } finally {
    world.endRun();
  }
  return outcome;
}

async function carryOut(world: World, goal: Goal, stepResults: StepResults, meanwhile?: () => unknown) {
  const first = await assessmentOf(world, goal);
  if (first.plan.refusals.length > 0) throw new Refusal(first.plan.refusals);
  meanwhile?.();

  const ends = goal.kind === 'destroy' || goal.kind === 'clear';
  const { remembered } = world;
  const cluster = { ...world.cluster, goal };
  const lease = new Lease(cluster.run);
  world.storedSecrets = ends && !cluster.distribution.needsSecretsToConnect ? undefined : first.survey.secrets;
  const last =
    first.plan.stages.length === 0
      ? first
      : await converge({ cluster, remembered, lease, stepResults }, first).finally(() => lease.release());

  if (!ends) world.record = await recordAfter(last).catch(() => world.record);
  else if (stepResults.failures.length === 0) world.record = world.storedSecrets = undefined;
  return last;
}

async function recordAfter({ controlPlane }: Assessment) {
  const { api, authority } = await controlPlane.serving();
  return { clusterId: await readClusterId(api), authority, nodes: knownNodes(await listNodes(api)) };
}
