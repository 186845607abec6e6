// Nodes of this cluster that the settings no longer list.
import { CLUSTER_LABEL, type Registration } from './api/nodes.ts';
import type { Sighting } from './identify.ts';
import type { ClusterSpec, NodeSpec } from './spec.ts';
import type { Survey, SurveyedNode } from './surveyed.ts';

/** By the cluster's word, and without that, by the state's. */
export function unlistedSpecs(
  spec: ClusterSpec,
  accounted: readonly SurveyedNode[],
  { live, record }: Pick<Survey, 'live' | 'record'>,
): NodeSpec[] {
  const names = new Set(accounted.flatMap(({ name, knownAs }) => [name, knownAs]));
  const ours = live?.registrations.flatMap((registration) => wayTo(spec, registration)) ?? record?.nodes ?? [];
  return ours
    .filter(({ name }) => !names.has(name))
    .map(({ name, role, address, port, user }) => ({
      ...{ name, role, address, port, user },
      ...{ away: false, labels: {}, taints: [] },
    }));
}

/** A machine that registers again after its removal brings the label along, but not the annotation. */
function wayTo(
  { name: cluster, defaultUser }: ClusterSpec,
  { name, role, managed, labels, nodeIps: [address = name] }: Registration,
): (Pick<NodeSpec, 'role' | 'address' | 'port' | 'user'> & { name: string })[] {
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
