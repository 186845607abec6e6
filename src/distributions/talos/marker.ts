// Talos cannot store files, so this tool keeps its records about a node as annotations in the node's configuration.
import { z } from 'zod';
import { RESTORE_PHASES, type Marker, type RestoreMark } from '../../cluster/distribution.ts';
import { structured } from '../../system/fields.ts';
import { textAt, type Document } from './documents.ts';

const FORMAT = 1;
export const MARKER = 'homelab-k8s/marker';
export const RESTORE_MARK = 'homelab-k8s/restore';
export const INSTALLED_FROM = 'homelab-k8s/installed-from';

const marker = z.object({
  format: z.literal(FORMAT),
  cluster: z.string(),
  name: z.string(),
  vip: z.string().optional(),
});
const restoreMark = z.object({
  format: z.literal(FORMAT),
  source: z.string(),
  at: z.string(),
  phase: z.enum(RESTORE_PHASES),
});

const annotationIn = (config: readonly Document[], name: string): unknown =>
  structured(textAt(config, 'machine', 'nodeAnnotations', name));

export const markerIn = (config: readonly Document[]): Marker | undefined =>
  marker.safeParse(annotationIn(config, MARKER)).data;

export const restoreMarkIn = (config: readonly Document[]): RestoreMark | undefined =>
  restoreMark.safeParse(annotationIn(config, RESTORE_MARK)).data;

export function isFromNewerRelease(config: readonly Document[]): boolean {
  return z.object({ format: z.number().gt(FORMAT) }).safeParse(annotationIn(config, MARKER)).success;
}

export function formatNote(note: Marker | RestoreMark): string {
  return JSON.stringify({ format: FORMAT, ...note });
}
