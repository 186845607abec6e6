// What `talosctl health` has a control plane check, in Talos's order.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ChannelCredentials } from '@grpc/grpc-js';
import { parse } from 'yaml';
import { messageOf } from '../../shared/log.ts';
import { reachEtcd } from '../etcd/cluster.ts';
import { components } from '../kubernetes/components.ts';
import { adminClient } from '../kubernetes/credentials.ts';
import { isReady, type KubernetesNode, type Pod } from '../kubernetes/objects.ts';
import type { Machine } from '../machine/machine.ts';
import { ask } from './client.ts';
import { requireControlPlane } from './etcd.ts';
import { apidPort } from './router.ts';
import type { Call, Handlers } from './server.ts';

interface Nodes {
  controlPlanes: string[];
  workers: string[];
}

/** Resolves to the names of the nodes or pods that fail the check. */
type Check = () => Promise<string[]>;

const missing = (wanted: string[], found: string[]): string[] => wanted.filter((entry) => !found.includes(entry));
const mismatch = (a: string[], b: string[]): string[] => [...missing(a, b), ...missing(b, a)];

function checks(machine: Machine, credentials: ChannelCredentials, nodes: Nodes): Record<string, Check> {
  const { controlPlanes } = nodes;
  const all = [...controlPlanes, ...nodes.workers];

  async function failingAt(
    addresses: string[],
    type: string,
    id: string,
    wanted: [string, unknown],
  ): Promise<string[]> {
    const passes = async (address: string): Promise<boolean> => {
      const peer = { address: `${address}:${apidPort}`, credentials };
      const query = { namespace: 'runtime', type, id };
      const { resource } = await ask<{ resource: { spec: { yaml: string } } }>(peer, 'Get', query, {
        'talos-role': 'os:reader',
      });
      return (parse(resource.spec.yaml) as Record<string, unknown>)[wanted[0]] === wanted[1];
    };
    const results = await Promise.all(addresses.map((address) => passes(address).catch(() => false)));
    return addresses.filter((_, index) => !results[index]);
  }
  const unhealthy = (id: string, addresses: string[]): Promise<string[]> =>
    failingAt(addresses, 'Services.v1alpha1.talos.dev', id, ['healthy', true]);

  const list = async <T>(path: string): Promise<T[]> => (await adminClient().get<{ items: T[] }>(path)).items;
  const nodesWhere = async (test: (node: KubernetesNode) => boolean): Promise<string[]> =>
    (await list<KubernetesNode>('/api/v1/nodes'))
      .filter(test)
      .map(({ status }) => status.addresses?.[0]?.address ?? '');
  async function withoutReadyPod(app: string, addresses: string[]): Promise<string[]> {
    const pods = await list<Pod>(`/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app=${app}`);
    const served = pods.filter(isReady).map(({ status }) => status.hostIP ?? '');
    return missing(addresses, served).map((address) => `${app} on ${address}`);
  }

  return {
    'etcd to be healthy': () => unhealthy('etcd', controlPlanes),
    'etcd members to be control plane nodes': async () => {
      const members = await (await reachEtcd(machine)).members();
      return mismatch(
        controlPlanes,
        members.flatMap(({ peerURLs }) => peerURLs.map((url) => new URL(url).hostname)),
      );
    },
    'apid to be ready': () => unhealthy('apid', all),
    'kubelet to be healthy': () => unhealthy('kubelet', all),
    'all nodes to finish boot sequence': () =>
      failingAt(all, 'MachineStatuses.runtime.talos.dev', 'machine', ['stage', 'running']),
    'all k8s nodes to report': async () => mismatch(all, await nodesWhere(() => true)),
    'all control plane components to be ready': async () =>
      (await Promise.all(components.map(({ name }) => withoutReadyPod(name, controlPlanes)))).flat(),
    'all k8s nodes to report ready': () => nodesWhere((node) => !isReady(node)),
    'kube-proxy to report ready': () => withoutReadyPod('kube-proxy', machine.config.cluster.proxy.disabled ? [] : all),
    'all k8s nodes to report schedulable': () => nodesWhere(({ spec }) => spec.unschedulable === true),
  };
}

function discovered({ members }: Machine): Nodes {
  const of = (type: string): string[] =>
    members.filter(({ machineType }) => machineType === type).flatMap(({ addresses }) => addresses.slice(0, 1));
  return { controlPlanes: of('controlplane'), workers: of('worker') };
}

export const healthCalls = (machine: Machine, credentials: ChannelCredentials): Handlers => ({
  async *HealthCheck(
    { timeout, nodes }: { timeout: { seconds: string } | null; nodes: Nodes | null },
    { signal }: Call,
  ) {
    requireControlPlane(machine, 'health');
    const deadline = Date.now() + Number(timeout?.seconds ?? 0) * 1000;
    const expected = nodes && nodes.controlPlanes.length + nodes.workers.length > 0 ? nodes : discovered(machine);
    yield { message: `discovered nodes: ${JSON.stringify([...expected.controlPlanes, ...expected.workers])}` };
    for (const [goal, check] of Object.entries(checks(machine, credentials, expected))) {
      for (let last = ''; last !== 'OK';) {
        if (last) await sleep(500, undefined, { signal });
        if (Date.now() > deadline) throw new Error('context deadline exceeded');
        const state = await check().then(
          (failing) => (failing.length > 0 ? `not ${failing.join(', ')}` : 'OK'),
          messageOf,
        );
        if (state !== last) yield { message: `waiting for ${goal}: ${state}` };
        last = state;
      }
    }
  },
});
