// What the distributions have in common: the format of their records on a node, and a node's assignment offline.
import { z } from 'zod';
import type { Absence, Assignment } from '../cluster/distribution.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import { structured } from '../system/fields.ts';

export const MARKER_FORMAT = 1;

/** Undefined unless the text is such a record, in the format of this release. */
export function readRecord<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  return schema.and(z.object({ format: z.literal(MARKER_FORMAT) })).safeParse(structured(text)).data;
}

export const SET_UP_BY_NEWER_RELEASE: Absence = {
  kind: 'locked-out',
  cause: 'a newer release of homelab-k8s set it up. Use that release.',
};

export function isFromNewerRelease(marker: string | undefined): boolean {
  return z.object({ format: z.number().gt(MARKER_FORMAT) }).safeParse(structured(marker)).success;
}

/** For `render`, which knows nothing of the running cluster. */
export function offlineAssignment(node: NodeSpec, version: string, controlPlaneIps: readonly string[]): Assignment {
  const name = node.name ?? '<host-name>';
  return { name, version, controlPlaneIps, secrets: {}, fixed: {}, authority: undefined, subnets: [] };
}
