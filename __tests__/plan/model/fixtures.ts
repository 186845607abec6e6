// The machines that the tests have, and a healthy cluster on them that is set up without the product.
import type { Secrets } from '../../../src/cluster/distribution.ts';
import type { ClusterSpec, NodeSpec } from '../../../src/cluster/spec.ts';
import { per } from '../distributions.ts';
import type { World } from '../world.ts';

/** Kubernetes' version, as the distribution under test spells it. */
export const release = (version = 'v1.34.3') => per({ k3s: `${version}+k3s1`, talos: version });
export const VIP = '192.0.2.10';
export const secretsNamed = (name: string) => per<Secrets>({ k3s: { token: name }, talos: { bundle: name } });
export const ADDRESSES = {
  cp1: '192.0.2.11',
  cp2: '192.0.2.12',
  cp3: '192.0.2.13',
  cp4: '192.0.2.14',
  cp5: '192.0.2.15',
  w1: '192.0.2.21',
  w2: '192.0.2.22',
};
export type Name = keyof typeof ADDRESSES;
export const NAMES = Object.keys(ADDRESSES) as Name[];
export const TRIO: Name[] = ['cp1', 'cp2', 'cp3'];
export const USUAL: Name[] = [...TRIO, 'w1', 'w2'];

export function listed(name: Name, more: Partial<NodeSpec> = {}): NodeSpec {
  const role = name.startsWith('cp') ? 'control-plane' : 'worker';
  return { role, address: ADDRESSES[name], port: 22, user: 'root', away: false, labels: {}, taints: [], ...more };
}

export function specOf(names: Name[]): ClusterSpec {
  return {
    name: 'homelab',
    nodes: names.map((name) => listed(name)),
    vip: { address: VIP, managed: true },
    cni: 'flannel',
    podCidrs: ['10.42.0.0/16'],
    serviceCidrs: ['10.43.0.0/16'],
    defaultUser: 'root',
    absent: [],
    hooks: [],
    disabled: [],
    hostNeeds: [],
    volumeFolders: [],
    apiNames: [],
    confirm: [],
    addOnNames: [],
  };
}

export function establish(world: World, version = release()) {
  const { spec, listedHosts } = world;
  const controlPlaneIps = spec.nodes.filter(({ role }) => role === 'control-plane').map(({ address }) => address);
  const shared = { version, secrets: secretsNamed('live'), fixed: {}, authority: 'ca-1', controlPlaneIps, subnets: [] };
  const nodes = listedHosts.map((host, index) => {
    const { name, address } = host;
    const node = listed(name as Name);
    const assignment = { ...shared, name };
    world.model.establish(world, host, node, assignment, index === 0);

    const login = { address, port: node.port, user: node.user };
    const annotation = { format: 1, ...login, labels: ['homelab-k8s/cluster'], taints: [] };
    world.store.contents.nodes[name].metadata.annotations['homelab-k8s/node'] = JSON.stringify(annotation);
    return { name, role: node.role, nodeIp: address, ...login };
  });
  world.record = { clusterId: 'cluster-1', authority: world.store.contents.authority, nodes };
}

/** What a `restart` step does on a node. Talos takes a new configuration at once. */
export const restarting = (name: string) =>
  per({ k3s: [`configure ${name}`, `restart ${name}`], talos: [`configure ${name}`] });

/** For `beforeAction`. */
export const failing = (doomed: string, cause: string) => (action: string) => {
  if (action.startsWith(doomed)) throw new Error(cause);
};
