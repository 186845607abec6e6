// Nodes of this cluster that the settings no longer list.
import { CLUSTER_LABEL, type Registration } from './api/nodes.ts';
import type { Sighting } from './identify.ts';
import type { Machine } from './machines/source.ts';
import type { ClusterSpec, NodeSpec } from './spec.ts';
import type { Survey, SurveyedNode } from './surveyed.ts';

type Way = Pick<NodeSpec, 'role' | 'address' | 'port' | 'user' | 'machine' | 'leased'> & { readonly name: string };

/** By the cluster's word, without that by the state's, and by the machines that are tagged as this cluster's. */
export function unlistedSpecs(
  spec: ClusterSpec,
  accounted: readonly SurveyedNode[],
  { live, record }: Pick<Survey, 'live' | 'record'>,
  machines: ReadonlyMap<string, Machine>,
): NodeSpec[] {
  const names = new Set(accounted.flatMap(({ name, knownAs }) => [name, knownAs]));
  const nodes = live?.registrations.flatMap((registration) => wayTo(spec, registration)) ?? record?.nodes ?? [];
  const ways = new Map<string, Way>(nodes.map((node) => [node.name, node]));
  for (const machine of machines.values()) {
    // One that is listed as a plain host is no longer this tool's to delete.
    const isListed = spec.nodes.some((node) => !node.machine && node.address === machine.address);
    if (machine.owned && !isListed) ways.set(machine.key, wayInto(spec, machine, ways.get(machine.key)));
  }
  return [...ways.values()]
    .filter(({ name }) => !names.has(name))
    .map(({ name, role, address, port, user, machine, leased }) => ({
      ...{ name, role, address, port, user, machine, leased },
      ...{ away: false, labels: {}, taints: [] },
    }));
}

function wayInto({ defaultUser }: ClusterSpec, machine: Machine, known: Way | undefined): Way {
  const { key, role = 'worker', user = defaultUser, address = known?.address } = machine;
  return { name: key, role, user, port: 22, ...known, address: address ?? key, machine: key, leased: !address };
}

/** A machine that registers again after its removal brings the label along, but not the annotation. */
function wayTo(
  { name: cluster, defaultUser }: ClusterSpec,
  { name, role, managed, labels, nodeIps: [address = name] }: Registration,
): Way[] {
  if (managed) return [{ ...managed, name, role }];
  return labels[CLUSTER_LABEL] === cluster ? [{ name, role, address, port: 22, user: defaultUser }] : [];
}

/** An address may since have passed to another machine, or its host to another cluster. Such a host is never touched. */
export function isStillTheNode(
  cluster: ClusterSpec,
  { spec, facts }: Sighting,
  authority: string | undefined,
): boolean {
  const trustsAnother = authority !== undefined && (facts?.authority ?? authority) !== authority;
  return facts?.marker?.cluster === cluster.name && facts.marker.name === spec.name && !trustsAnother;
}
