// The end of a run: is every node Ready, and which address answers the runner?
import type { Duplex } from 'node:stream';
import { httpsUrl, type Endpoint } from '../system/address.ts';
import { messageOf, warning, type Finding, type Problem } from '../system/errors.ts';
import type { Run } from '../system/run.ts';
import type { Credentials } from '../system/tls.ts';
import { withShortTimeout, waitFor } from '../system/wait.ts';
import { KubernetesApi } from './api/kubernetes.ts';
import { findNode, listNodes, readClusterId, type Registration } from './api/nodes.ts';
import type { ControlPlane, ServingControlPlane } from './control-plane.ts';
import type { Access } from './kubeconfig.ts';
import { withJournal } from './steps/service.ts';
import { knownNodes, type ClusterRecord } from './record.ts';
import { API_PORT, type ClusterSpec } from './spec.ts';
import type { SeenNode } from './surveyed.ts';

export type Dial = (target: Endpoint) => Promise<Duplex>;

/** A cluster whose API answers. */
export interface LiveCluster {
  readonly access: Access;
  readonly record: ClusterRecord;
  readonly registrations: readonly Registration[];
}

export async function awaitReady(run: Run, controlPlane: ControlPlane, nodes: readonly SeenNode[]): Promise<Problem[]> {
  const notReady = new Map(
    (await listNodes((await controlPlane.serving()).api)).map(({ name, notReady }) => [name, notReady !== undefined]),
  );
  const awaitOne = async (node: SeenNode): Promise<Problem[]> => {
    try {
      await waitFor(run, node.name, 'its Node to be Ready', async () => {
        const registration = await findNode((await controlPlane.serving()).api, node.name);
        if (!registration || registration.notReady !== undefined) {
          throw new Error(registration?.notReady ?? 'it has no Node');
        }
      });
      return [];
    } catch (error) {
      run.signal.throwIfAborted();
      return [{ subject: node.name, message: await withJournal(controlPlane.handleOf(node), messageOf(error)) }];
    }
  };
  return (await Promise.all(nodes.filter(({ name }) => notReady.get(name) !== false).map(awaitOne))).flat();
}

export const VIP_ADVICE = 'See why with `kubectl -n kube-system describe pods -l app.kubernetes.io/name=kube-vip`.';

export type AssertApiAt = (host: string, credentials: Credentials) => Promise<void>;

export function assertApiThrough(dial: Dial): AssertApiAt {
  return (host, credentials) =>
    new KubernetesApi({ host, credentials, dial: () => dial({ address: host, port: API_PORT }) }).assertReady();
}

interface ChosenEndpoint {
  readonly endpoint: string;
  /** Set when the VIP should answer and does not. */
  readonly vipFailure?: Problem;
  readonly findings: readonly Finding[];
}

/** The first of api-names, else the VIP; without one, or while it is down, a control plane that is serving. */
async function chooseEndpoint(
  run: Run,
  { vip, apiNames }: ClusterSpec,
  { node, credentials, vipAdvice = VIP_ADVICE }: ServingControlPlane,
  assertApiAt: AssertApiAt,
): Promise<ChosenEndpoint> {
  const urlOf = (address: string): string => httpsUrl({ address, port: API_PORT });
  const reach = (host: string): Promise<void> => assertApiAt(host, credentials);

  if (vip?.managed) {
    try {
      await waitFor(run, 'api-vip', `the API to answer on ${vip.address}`, () => reach(vip.address));
    } catch (error) {
      run.signal.throwIfAborted();
      const message = `${messageOf(error)}. The kubeconfig names ${node.name} instead. ${vipAdvice}`;
      return { endpoint: urlOf(node.spec.address), vipFailure: { subject: 'api-vip', message }, findings: [] };
    }
  }
  const address = apiNames[0] ?? vip?.address ?? node.spec.address;
  const findings = await reach(address).then(
    () => [],
    (error: unknown) => [
      warning('endpoint', `the kubeconfig names ${address}, which the runner cannot use: ${messageOf(error)}`),
    ],
  );
  return { endpoint: urlOf(address), findings };
}

async function describeLive(spec: ClusterSpec, serving: ServingControlPlane, endpoint: string): Promise<LiveCluster> {
  const { api, authority, credentials } = serving;
  const [clusterId, registrations] = await Promise.all([readClusterId(api), listNodes(api)]);
  return {
    access: { clusterName: spec.name, endpoint, credentials },
    record: { clusterId, authority, nodes: knownNodes(registrations) },
    registrations,
  };
}

export interface ClusterHealth {
  readonly live?: LiveCluster;
  readonly errors: readonly Problem[];
  readonly findings: readonly Finding[];
}

export interface HealthOptions {
  readonly spec: ClusterSpec;
  readonly controlPlane: ControlPlane;
  readonly assertApiAt: AssertApiAt;
  /** The nodes that ought to turn Ready. */
  readonly expected: readonly SeenNode[];
  /** Something has already gone wrong, so a long wait is unlikely to be rewarded. */
  readonly hasFailures: boolean;
}

export async function checkClusterHealth(
  run: Run,
  { spec, controlPlane, assertApiAt, expected, hasFailures }: HealthOptions,
): Promise<ClusterHealth> {
  const waiting = hasFailures ? withShortTimeout(run) : run;
  const awaitApi = (): Promise<ServingControlPlane> =>
    waitFor(withShortTimeout(run), 'cluster', 'the API', () => controlPlane.serving());
  let serving: ServingControlPlane;
  try {
    serving = await awaitApi();
  } catch (error) {
    run.signal.throwIfAborted();
    return {
      errors: [{ subject: 'cluster', message: `${messageOf(error)}, so there is no kubeconfig.` }],
      findings: [],
    };
  }
  const [notReady, { endpoint, vipFailure, findings }] = await Promise.all([
    awaitReady(waiting, controlPlane, expected),
    chooseEndpoint(waiting, spec, serving, assertApiAt),
  ]);
  const live = await describeLive(spec, await awaitApi(), endpoint);
  return { live, errors: vipFailure ? [...notReady, vipFailure] : notReady, findings };
}
