// Checks that the nodes work, and fetches the cluster's credentials.
import { listNodes } from '../cluster/api/nodes.ts';
import type { Assessment } from '../cluster/converge.ts';
import { awaitReady, checkClusterHealth } from '../cluster/health.ts';
import { fromOutside } from '../cluster/kubeconfig.ts';
import { isUnmade } from '../cluster/machines/source.ts';
import { awaitInitialized } from '../cluster/steps/initialization.ts';
import { isSeen, type SeenNode } from '../cluster/surveyed.ts';
import { messageOf, type Problem } from '../system/errors.ts';
import { waitFor, withShortTimeout } from '../system/wait.ts';
import { emitNodes } from './inspect.ts';
import type { Operation } from './operation.ts';
import { restorePreservedSecrets } from './preserved-secrets.ts';
import type { RunResult } from './result.ts';
import type { ClusterSession } from './session.ts';

type Health = Pick<RunResult, 'live' | 'system' | 'errors'>;

const VOLUME_ADVICE =
  'No add-on was installed or updated, since what it stored there would land on the system disk. ' +
  'Check the disk, or correct the volume in the settings, and run `up` again.';

/** Without `expected`, it waits for no node: that suits a command that has changed nothing. */
export async function checkHealth(
  cluster: ClusterSession,
  { survey, controlPlane }: Assessment,
  { expected = [], hasFailures = true }: { expected?: readonly SeenNode[]; hasFailures?: boolean } = {},
): Promise<Health> {
  const { run, spec, assertApiAt, emit } = cluster;
  run.progress.enter('Check health');
  const { live, errors, findings } = await checkClusterHealth(run, {
    spec,
    assertApiAt,
    controlPlane,
    expected,
    hasFailures,
  });
  emit({ type: 'errors', errors });
  emit({ type: 'findings', findings });
  if (!live) return { errors };

  const route = cluster.route();
  const access = fromOutside(live.access, route?.publicAddresses);
  emitNodes(cluster, survey, live.registrations);
  emit({ type: 'cluster', endpoint: access.endpoint, clusterId: live.record.clusterId });
  run.progress.say('cluster', `the API answers at ${access.endpoint}`);
  return {
    live: { ...live, access, pins: cluster.hostKeys.pins, route },
    system: await cluster.distribution.credentials?.(live.record.nodes),
    errors,
  };
}

export async function checkHealthAfterChanges(
  operation: Operation,
  cluster: ClusterSession,
  result: RunResult,
): Promise<Partial<RunResult>> {
  if (operation.endsCluster) return {};
  const { assessment, stepResults } = result;
  // A machine that could not be created has its own error, and "does not answer" would only mislead.
  const uncreated = stepResults.steps.filter(({ verb, status }) => verb === 'create' && status === 'failed');
  const errors = assessment.plan.errors.filter(({ subject }) => uncreated.every((step) => step.subject !== subject));
  cluster.emit({ type: 'errors', errors });
  if (!assessment.controlPlane.exists) return { errors };

  const health = await checkHealth(cluster, assessment, {
    // Another pod network comes with the add-ons, or from the user, and no new node is Ready before it.
    expected: cluster.spec.cni === 'flannel' ? nodesExpectedReady(result) : [],
    hasFailures: hasFailures({ ...result, errors }),
  });
  // If this throws, the state records no cluster, and so keeps the preserved Secrets for the next run.
  if (health.live && operation.addOns === 'apply') await restorePreservedSecrets(cluster, assessment);
  return { ...health, errors: [...errors, ...health.errors] };
}

/** Resolves to an error for each node on which a volume from the settings is not mounted. */
export async function awaitVolumes({ run, emit }: ClusterSession, result: RunResult): Promise<Problem[]> {
  const awaitOn = async (node: SeenNode): Promise<Problem[]> => {
    const handle = result.assessment.controlPlane.handleOf(node);
    try {
      await waitFor(withShortTimeout(run), node.name, 'its volumes', async () => handle.assertVolumesMounted?.());
      return [];
    } catch (error) {
      run.signal.throwIfAborted();
      return [{ subject: node.name, message: `${messageOf(error)}. ${VOLUME_ADVICE}` }];
    }
  };
  const nodes = nodesExpectedReady(result).filter(({ machine }) => !isUnmade(machine));
  const errors = (await Promise.all(nodes.map(awaitOn))).flat();
  emit({ type: 'errors', errors });
  return errors;
}

/** Waits for what a node gets only from an add-on: its pod network, or its initialisation by the cloud controller. */
export async function awaitNodes(cluster: ClusterSession, result: RunResult): Promise<Partial<RunResult>> {
  const { run, spec } = cluster;
  const { survey, controlPlane } = result.assessment;
  const hasCloudController = spec.disabled.includes('cloud-controller');
  if (!result.live || result.skippedAddOns || (spec.cni !== 'cilium' && !hasCloudController)) return {};

  run.progress.enter('Await the nodes');
  const expected = nodesExpectedReady(result);
  const waiting = hasFailures(result) ? withShortTimeout(run) : run;
  const problems = await Promise.all([
    spec.cni === 'cilium' ? awaitReady(waiting, controlPlane, expected) : [],
    hasCloudController ? awaitInitialized(waiting, controlPlane, expected) : [],
  ]);
  cluster.emit({ type: 'errors', errors: problems.flat() });
  emitNodes(cluster, survey, await listNodes((await controlPlane.serving()).api));
  return { errors: problems.flat() };
}

function nodesExpectedReady({ assessment, stepResults }: RunResult): SeenNode[] {
  const unfinished = new Set(stepResults.steps.filter(({ status }) => status !== 'done').map(({ subject }) => subject));
  return assessment.survey.nodes
    .filter(isSeen)
    .filter(({ name, facts }) => !unfinished.has(name) && facts.holds !== 'lost-data' && facts.holds !== 'unknown');
}

/** Once something has gone wrong, a long wait is unlikely to help. */
function hasFailures({ errors, stepResults }: RunResult): boolean {
  return errors.length > 0 || stepResults.steps.some(({ status }) => status !== 'done');
}
