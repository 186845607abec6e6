// Nodes of this cluster that the settings no longer list.
import { CLUSTER_LABEL, type Registration } from './api/nodes.ts';
import type { ObservedHost } from './identify-nodes.ts';
import type { Machine } from './machines/source.ts';
import type { ClusterSpec, NodeSpec } from './spec.ts';
import type { Survey, SurveyedNode } from './survey.ts';

type NodeLogin = Pick<NodeSpec, 'role' | 'address' | 'port' | 'user' | 'machine' | 'leased'> & {
  readonly name: string;
};

/** Finds them among the cluster's Nodes, or in the state if the API is down, and among the machines with its tag. */
export function unlistedSpecs(
  spec: ClusterSpec,
  accounted: readonly SurveyedNode[],
  { live, record }: Pick<Survey, 'live' | 'record'>,
  machines: ReadonlyMap<string, Machine>,
): NodeSpec[] {
  const names = new Set(accounted.flatMap(({ name, knownAs }) => [name, knownAs]));
  const nodes = live?.registrations.flatMap((registration) => loginOfNode(spec, registration)) ?? record?.nodes ?? [];
  const logins = new Map<string, NodeLogin>(
    nodes.map(({ name, role, address, port, user }) => [name, { name, role, address, port, user }]),
  );
  for (const machine of machines.values()) {
    // A machine that is listed as a plain host must no longer be deleted by this tool.
    const isListed = spec.nodes.some((node) => !node.machine && node.address === machine.address);
    if (machine.owned && !isListed) logins.set(machine.key, loginOfMachine(spec, machine, logins.get(machine.key)));
  }
  return [...logins.values()]
    .filter(({ name }) => !names.has(name))
    .map((login) => ({ ...login, away: false, labels: {}, taints: [] }));
}

function loginOfMachine({ defaultUser }: ClusterSpec, machine: Machine, known: NodeLogin | undefined): NodeLogin {
  const { key, role = 'worker', user = defaultUser, address = known?.address } = machine;
  return { name: key, role, user, port: 22, ...known, address: address ?? key, machine: key, leased: !address };
}

/** A machine that registers again after its removal brings the label along, but not the annotation. */
function loginOfNode(
  { name: cluster, defaultUser }: ClusterSpec,
  { name, role, managed, labels, nodeIps: [address = name] }: Registration,
): NodeLogin[] {
  if (managed) return [{ ...managed, name, role }];
  return labels[CLUSTER_LABEL] === cluster ? [{ name, role, address, port: 22, user: defaultUser }] : [];
}

/** An address may since have passed to another machine, or its host to another cluster. Such a host is never touched. */
export function isStillTheNode(
  cluster: ClusterSpec,
  { spec, facts }: ObservedHost,
  authority: string | undefined,
): boolean {
  const trustsAnother = authority !== undefined && (facts?.authority ?? authority) !== authority;
  return facts?.marker?.cluster === cluster.name && facts.marker.name === spec.name && !trustsAnother;
}
