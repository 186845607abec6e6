// The files on a node that record its cluster, its name and its part in a restore.
import { z } from 'zod';
import type { RestoreMark } from '../../cluster/distribution.ts';
import { ROLES } from '../../cluster/spec.ts';
import { MARKER_FORMAT } from '../common.ts';

export const k3sMarker = z.object({
  format: z.literal(MARKER_FORMAT),
  cluster: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  vip: z.string().optional(),
  nodeIp: z.string(),
  /** The node's address in the other family, in a dual-stack cluster. */
  secondIp: z.string().optional(),
  /** The node has worked before, so missing data now means lost data. */
  joined: z.boolean(),
  /** The immutable settings as they were when the node joined. config.yaml is no record of them, since people edit it. */
  fixed: z.record(z.string(), z.string()),
});

export type K3sMarker = z.infer<typeof k3sMarker>;

export function formatRestoreMark({ source, at, phase }: RestoreMark): string {
  return `${JSON.stringify({ format: MARKER_FORMAT, source, at, phase }, null, 2)}\n`;
}

/** Each key gets its own line, because the probe reads "data-dir" with sed. */
export function formatMarker(content: K3sMarker): string {
  return `${JSON.stringify(content, null, 2)}\n`;
}
