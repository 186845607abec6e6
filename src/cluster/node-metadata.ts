import { isDeepStrictEqual } from 'node:util';
import { unique } from '../system/collections.ts';
import { CLUSTER_LABEL, NODE_ANNOTATION, type NodeAnnotation, type Registration } from './api/nodes.ts';
import type { Taint } from './spec.ts';
import type { SeenNode } from './survey.ts';

export interface MetadataChange {
  readonly changed: readonly string[];
  readonly patch: object;
}

const taintId = ({ key, effect }: Taint): string => `${key}:${effect}`;

/** The patch that gives a Node the labels and taints in the settings. Labels and taints that others have set are kept. */
export function metadataChange(
  clusterName: string,
  { spec, facts }: SeenNode,
  registration: Registration,
): MetadataChange | undefined {
  const labels: Record<string, string> = { ...spec.labels, ...facts.labels, [CLUSTER_LABEL]: clusterName };
  const annotation: NodeAnnotation = {
    format: 1,
    address: spec.address,
    port: spec.port,
    user: spec.user,
    labels: Object.keys(labels).sort(),
    taints: spec.taints.map(taintId).sort(),
  };

  const ourLabels = unique([...annotation.labels, ...(registration.managed?.labels ?? [])]);
  const ourTaints = unique([...annotation.taints, ...(registration.managed?.taints ?? [])]);
  const taintValue = (taints: readonly Taint[], id: string): string | undefined =>
    taints.filter((taint) => taintId(taint) === id).map(({ value }) => value ?? '')[0];
  const staleLabels = ourLabels.filter((key) => labels[key] !== registration.labels[key]);
  const staleTaints = ourTaints.filter((id) => taintValue(spec.taints, id) !== taintValue(registration.taints, id));

  const changed = [...staleLabels.map((key) => `label ${key}`), ...staleTaints.map((id) => `taint ${id}`)];
  if (changed.length === 0 && isDeepStrictEqual(annotation, registration.managed)) return undefined;
  return {
    changed: changed.length > 0 ? changed : [`annotation ${NODE_ANNOTATION}`],
    patch: {
      metadata: {
        resourceVersion: registration.resourceVersion,
        labels: Object.fromEntries(staleLabels.map((key) => [key, labels[key] ?? null])),
        annotations: { [NODE_ANNOTATION]: JSON.stringify(annotation) },
      },
      spec: { taints: [...registration.taints.filter((taint) => !ourTaints.includes(taintId(taint))), ...spec.taints] },
    },
  };
}
