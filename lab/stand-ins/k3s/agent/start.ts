import { randomBytes } from 'node:crypto';
import { readOrCreate, write } from '../../shared/files.ts';
import { hasStatus } from '../../shared/https.ts';
import { kubeconfig, Kubernetes, type Access } from '../../shared/kubernetes.ts';
import { startPodNetwork } from '../../shared/pod-network.ts';
import { retry } from '../../shared/retry.ts';
import { notifyReady } from '../components.ts';
import { requireAddressFamilies, usesFlannel, type Cluster } from '../settings/cluster.ts';
import type { Machine } from '../settings/machine.ts';
import { configuredToken, connect, type Supervisor, type Token } from '../settings/token.ts';
import { Balancer } from './balancer.ts';
import { startContainerd } from './containerd.ts';
import { startKubelet, startKubeProxy } from './kubelet.ts';

export const nodePassword = (): string =>
  readOrCreate('/etc/rancher/node/password', () => `${randomBytes(16).toString('hex')}\n`).trim();

async function fetchCertificates(
  { name, addresses }: Machine,
  supervisor: Supervisor,
): Promise<Record<string, string>> {
  const headers = { 'k3s-node-name': name, 'k3s-node-password': nodePassword(), 'k3s-node-ip': addresses.join(',') };
  try {
    return await supervisor('/v1-k3s/node-files', headers);
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    throw new Error(
      "Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry",
      { cause: error },
    );
  }
}

function describeNode({ role, options, name, addresses }: Machine, cluster: Cluster): object {
  const nodeArgs = { 'k3s.io/node-args': JSON.stringify([role, ...options.redacted()]) };
  // k3s sets these labels at every start, and never removes one.
  const labels = Object.fromEntries(
    options.list('node-label').map((label): [string, string] => {
      const [key = '', ...value] = label.split('=');
      return [key, value.join('=')];
    }),
  );
  if (cluster.critical['disable-cloud-controller']) return { labels, annotations: nodeArgs };
  return {
    labels: { ...labels, 'node.kubernetes.io/instance-type': 'k3s' },
    annotations: { ...nodeArgs, 'k3s.io/hostname': name, 'k3s.io/internal-ip': addresses.join(',') },
  };
}

/** k3s's network policy controller starts only on an initialised Node, and ends k3s if that takes 15 minutes. */
async function awaitCloudProvider(name: string, api: Kubernetes): Promise<void> {
  const taint = 'node.cloudprovider.kubernetes.io/uninitialized';
  const deadline = Date.now() + 15 * 60_000;
  const isInitialized = await retry('Network policy controller is waiting', 500, async () => {
    if (Date.now() > deadline) return false;
    const { spec } = await api.get<{ spec: { taints?: { key: string }[] } }>(`/api/v1/nodes/${name}`);
    if (spec.taints?.some(({ key }) => key === taint)) throw new Error(`the Node has the taint ${taint}`);
    return true;
  });
  if (!isInitialized) throw new Error(`network policy controller gave up waiting for the removal of ${taint}`);
}

/** Starts the node components, on servers and agents alike. A refused login is retried for ever, as in k3s. */
export async function startNode(machine: Machine, url: string, token: Token): Promise<Supervisor> {
  const folder = `${machine.dataFolder}/agent`;
  const supervisor = await retry(
    `Failed to validate connection to cluster at ${machine.options.text('server') ?? url}`,
    1000,
    () => connect(url, 'node', token),
  );
  const [cluster, files] = await retry(
    'Waiting to retrieve agent configuration; server is not ready',
    1000,
    async () => [await supervisor<Cluster>('/v1-k3s/config'), await fetchCertificates(machine, supervisor)] as const,
  );
  requireAddressFamilies(machine, cluster);
  for (const [file, content] of Object.entries(files)) write(`${folder}/${file}`, content);

  const access = (client: string): Access => ({
    url,
    authority: `${folder}/server-ca.crt`,
    client: `${folder}/client-${client}`,
  });
  for (const client of ['kubelet', 'kube-proxy', 'k3s-controller']) {
    write(`${folder}/${client.replace('-', '')}.kubeconfig`, kubeconfig(access(client)));
  }

  // A server has already started containerd.
  if (machine.role === 'agent') await startContainerd(machine, cluster);
  await startKubelet(machine, cluster);
  const asKubelet = new Kubernetes(access('kubelet'));
  await retry('Waiting for the node to register', 300, () =>
    asKubelet.patchNode(machine.name, describeNode(machine, cluster)),
  );
  if (!cluster.disableKubeProxy) startKubeProxy(machine, cluster);
  if (usesFlannel(cluster)) {
    const network = { name: machine.name, ranges: cluster.critical['cluster-cidr'], folder: `${folder}/etc/cni/net.d` };
    await startPodNetwork(network, new Kubernetes(access('k3s-controller')));
  }
  if (!cluster.critical['disable-network-policy']) await awaitCloudProvider(machine.name, asKubelet);
  return supervisor;
}

export async function runAgent(machine: Machine): Promise<void> {
  const token = await configuredToken(machine.options, 'token');
  const server = machine.options.text('server');
  if (!token) throw new Error('--token is required');
  if (!server) throw new Error('--server is required');
  const balancer = new Balancer(machine, server);
  const url = await balancer.listen();
  const supervisor = await startNode(machine, url, token);
  await balancer.follow(supervisor);
  await notifyReady();
}
