// Talos cannot store files, so this tool keeps its records about a node as annotations in the node's configuration.
import { z } from 'zod';
import type { Marker, RestoreMark } from '../../cluster/distribution.ts';
import { structured } from '../../system/fields.ts';
import { MARKER_FORMAT, readRestoreMark } from '../common.ts';
import { textAt, type Document } from './documents.ts';

export const MARKER = 'homelab-k8s/marker';
export const RESTORE_MARK = 'homelab-k8s/restore';
export const INSTALLED_FROM = 'homelab-k8s/installed-from';

const marker = z.object({
  format: z.literal(MARKER_FORMAT),
  cluster: z.string(),
  name: z.string(),
  vip: z.string().optional(),
});

export const annotationIn = (config: readonly Document[], name: string): string | undefined =>
  textAt(config, 'machine', 'nodeAnnotations', name);

export const markerIn = (config: readonly Document[]): Marker | undefined =>
  marker.safeParse(structured(annotationIn(config, MARKER))).data;

export const restoreMarkIn = (config: readonly Document[]): RestoreMark | undefined =>
  readRestoreMark(annotationIn(config, RESTORE_MARK));

export function formatNote(note: Marker | RestoreMark): string {
  return JSON.stringify({ format: MARKER_FORMAT, ...note });
}
