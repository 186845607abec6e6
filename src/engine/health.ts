// Checks that the nodes work, and fetches the cluster's credentials.
import { findNode, listNodes, readClusterId } from '../cluster/api/nodes.ts';
import { awaitsCloudProvider, UNINITIALIZED_TAINT } from '../cluster/cloud-provider.ts';
import type { ServingControlPlane } from '../cluster/control-plane.ts';
import { fromOutside } from '../cluster/kubeconfig.ts';
import { isUncreated } from '../cluster/machines/source.ts';
import { knownNodes } from '../cluster/record.ts';
import { API_PORT } from '../cluster/spec.ts';
import { isSeen } from '../cluster/survey-queries.ts';
import type { SeenNode } from '../cluster/survey.ts';
import { httpsUrl } from '../system/address.ts';
import { messageOf, warning, type Problem } from '../system/errors.ts';
import { waitFor, withShortTimeout } from '../system/wait.ts';
import { didEveryStepSucceed, type RunResult } from './phases.ts';
import { restorePreservedSecrets } from './preserved-secrets.ts';
import { emitNodes } from './reports.ts';
import type { Cluster } from './session.ts';
import { withJournal } from './steps/service.ts';

export const VIP_ADVICE = 'See why with `kubectl -n kube-system describe pods -l app.kubernetes.io/name=kube-vip`.';

const VOLUME_ADVICE =
  'No add-on was installed or updated, since what it stored there would land on the system disk. ' +
  'Check the disk, or correct the volume in the settings, and run `up` again.';

type Health = Pick<RunResult, 'live' | 'system' | 'errors'>;

/** For a command that has changed nothing, and so has no node to wait for. */
export function fetchCredentials(cluster: Cluster): Promise<Health> {
  return checkHealth({ ...cluster, run: withShortTimeout(cluster.run) }, []);
}

export async function checkHealthAfterChanges({ cluster }: RunResult): Promise<Health> {
  const { spec, operation, plan, controlPlane, stepResults, emit } = cluster;
  if (operation.endsCluster) return {};
  // A machine that could not be created has its own error, and "does not answer" would only mislead.
  const uncreated = stepResults.steps.filter(({ verb, status }) => verb === 'create' && status === 'failed');
  const errors = plan.errors.filter(({ subject }) => uncreated.every((step) => step.subject !== subject));
  emit({ type: 'errors', errors });
  if (!controlPlane.exists) return { errors };

  // Any other pod network comes with the add-ons or from the user, and no new node is Ready before it.
  const expected = spec.cni === 'flannel' ? nodesExpectedReady(cluster) : [];
  const health = await checkHealth(withShortWaitsAfter(errors, cluster), expected);
  // If this throws, the state records no cluster, and so keeps the preserved Secrets for the next run.
  if (health.live && operation.addOns === 'apply') await restorePreservedSecrets(cluster);
  return { ...health, errors: [...errors, ...(health.errors ?? [])] };
}

async function checkHealth(cluster: Cluster, expected: readonly SeenNode[]): Promise<Health> {
  const { run, spec, controlPlane, distribution, hostKeys, emit } = cluster;
  const awaitApi = (): Promise<ServingControlPlane> =>
    waitFor(withShortTimeout(run), 'cluster', 'the API', () => controlPlane.serving());
  run.progress.enter('Check health');
  let serving: ServingControlPlane;
  try {
    serving = await awaitApi();
  } catch (error) {
    run.signal.throwIfAborted();
    return emitErrors(cluster, [{ subject: 'cluster', message: `${messageOf(error)}, so there is no kubeconfig.` }]);
  }
  const [notReady, { address, vipErrors }] = await Promise.all([
    awaitReady(cluster, expected),
    chooseAddress(cluster, serving),
  ]);
  const { errors } = emitErrors(cluster, [...notReady, ...vipErrors]);

  const { api, authority, credentials } = await awaitApi();
  const [clusterId, registrations] = await Promise.all([readClusterId(api), listNodes(api)]);
  const record = { clusterId, authority, nodes: knownNodes(registrations) };
  const [route, endpoint] = [cluster.route(), httpsUrl({ address, port: API_PORT })];
  const access = fromOutside({ clusterName: spec.name, endpoint, credentials }, route?.publicAddresses);
  emitNodes(cluster, registrations);
  emit({ type: 'cluster', endpoint: access.endpoint, clusterId });
  run.progress.say('cluster', `the API answers at ${access.endpoint}`);
  const live = { access, record, registrations, pins: hostKeys.pins, route };
  return { live, system: await distribution.credentials?.(record.nodes), errors };
}

/** The kubeconfig names the first of api-names, else the VIP. Without a working VIP, it names a control plane. */
async function chooseAddress(
  { run, spec: { vip, apiNames }, assertApiAt, emit }: Cluster,
  { node, credentials, vipAdvice = VIP_ADVICE }: ServingControlPlane,
): Promise<{ address: string; vipErrors: Problem[] }> {
  if (vip?.managed) {
    try {
      await waitFor(run, 'api-vip', `the API to answer on ${vip.address}`, () => assertApiAt(vip.address, credentials));
    } catch (error) {
      run.signal.throwIfAborted();
      const message = `${messageOf(error)}. The kubeconfig names ${node.name} instead. ${vipAdvice}`;
      return { address: node.spec.address, vipErrors: [{ subject: 'api-vip', message }] };
    }
  }
  const address = apiNames[0] ?? vip?.address ?? node.spec.address;
  await assertApiAt(address, credentials).catch((error: unknown) => {
    const message = `the kubeconfig names ${address}, which the runner cannot use: ${messageOf(error)}`;
    emit({ type: 'findings', findings: [warning('endpoint', message)] });
  });
  return { address, vipErrors: [] };
}

/** On a system without SSH, these credentials are the only way to look at a node after a failed run. */
export async function withSystemCredentials(result: RunResult): Promise<RunResult> {
  const { operation, distribution } = result.cluster;
  if (result.system || (operation.endsCluster && didEveryStepSucceed(result))) return result;
  return { ...result, system: await distribution.credentials?.().catch(() => undefined) };
}

/** Resolves to an error for each node on which a volume from the settings is not mounted. */
export async function awaitVolumes(cluster: Cluster): Promise<readonly Problem[]> {
  const errors = await awaitOnEach(
    { ...cluster, run: withShortTimeout(cluster.run) },
    nodesExpectedReady(cluster).filter(({ machine }) => !isUncreated(machine)),
    'its volumes',
    async (node) => cluster.controlPlane.handleOf(node).assertVolumesMounted?.(),
    (_node, cause) => `${cause}. ${VOLUME_ADVICE}`,
  );
  return emitErrors(cluster, errors).errors;
}

/** Waits for what a node gets only from an add-on: its pod network, or its initialisation by the cloud controller. */
export async function awaitNodes({ cluster, live, skippedAddOns, errors = [] }: RunResult): Promise<Health> {
  const { run, spec, controlPlane } = cluster;
  const hasCloudController = spec.disabled.includes('cloud-controller');
  if (!live || skippedAddOns || (spec.cni !== 'cilium' && !hasCloudController)) return {};

  run.progress.enter('Await the nodes');
  const [waiting, expected] = [withShortWaitsAfter(errors, cluster), nodesExpectedReady(cluster)];
  const problems = await Promise.all([
    spec.cni === 'cilium' ? awaitReady(waiting, expected) : [],
    hasCloudController ? awaitInitialized(waiting, expected) : [],
  ]);
  const health = emitErrors(cluster, problems.flat());
  emitNodes(cluster, await listNodes(await controlPlane.api()));
  return health;
}

async function awaitReady(cluster: Cluster, nodes: readonly SeenNode[]): Promise<Problem[]> {
  const { controlPlane } = cluster;
  const registrations = await listNodes(await controlPlane.api());
  const ready = new Set(registrations.filter(({ notReady }) => notReady === undefined).map(({ name }) => name));
  const unready = nodes.filter(({ name }) => !ready.has(name));
  return awaitOnEach(cluster, unready, 'its Node to be Ready', async ({ name }) => {
    const { notReady } = (await findNode(await controlPlane.api(), name)) ?? { notReady: 'it has no Node' };
    if (notReady !== undefined) throw new Error(notReady);
  });
}

function awaitInitialized(cluster: Cluster, nodes: readonly SeenNode[]): Promise<Problem[]> {
  const { controlPlane } = cluster;
  return awaitOnEach(cluster, nodes, 'the cloud controller to initialise its Node', async (node) => {
    if (awaitsCloudProvider(await findNode(await controlPlane.api(), node.name))) {
      throw new Error(`it still has the taint ${UNINITIALIZED_TAINT}. The controller's log in kube-system says why.`);
    }
    // k3s restarts itself while it waits, so the PermanentError for repeated restarts must not end this wait.
    const handle = controlPlane.handleOf(node);
    await handle.assertRunning().catch((error: unknown) => Promise.reject(new Error(messageOf(error))));
  });
}

/** Resolves to an error for each node whose `check` never passes. By default, the error ends with the node's journal. */
async function awaitOnEach(
  { run, controlPlane }: Cluster,
  nodes: readonly SeenNode[],
  awaited: string,
  check: (node: SeenNode) => Promise<void>,
  explain = (node: SeenNode, cause: string): string | Promise<string> =>
    withJournal(controlPlane.handleOf(node), cause),
): Promise<Problem[]> {
  const errors = nodes.map(async (node) => {
    try {
      await waitFor(run, node.name, awaited, () => check(node));
      return [];
    } catch (error) {
      run.signal.throwIfAborted();
      return [{ subject: node.name, message: await explain(node, messageOf(error)) }];
    }
  });
  return (await Promise.all(errors)).flat();
}

function nodesExpectedReady({ survey, stepResults }: Cluster): SeenNode[] {
  const unfinished = new Set(stepResults.steps.filter(({ status }) => status !== 'done').map(({ subject }) => subject));
  return survey.nodes
    .filter(isSeen)
    .filter(({ name, facts }) => !unfinished.has(name) && facts.holds !== 'lost-data' && facts.holds !== 'unknown');
}

/** Shortens the waits once something has gone wrong, since a long one is then unlikely to help. */
function withShortWaitsAfter(errors: readonly Problem[], cluster: Cluster): Cluster {
  const hasFailures = errors.length > 0 || cluster.stepResults.steps.some(({ status }) => status !== 'done');
  return hasFailures ? { ...cluster, run: withShortTimeout(cluster.run) } : cluster;
}

function emitErrors({ emit }: Cluster, errors: readonly Problem[]): { errors: readonly Problem[] } {
  emit({ type: 'errors', errors });
  return { errors };
}
