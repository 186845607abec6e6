// Talos cannot store files, so this tool keeps its records about a node as annotations in the node's configuration.
import { marker, restoreMark, type Marker, type RestoreMark } from '../../cluster/distribution.ts';
import { MARKER_FORMAT, readRecord } from '../common.ts';
import { textAt, type Document } from './config-documents.ts';

export const MARKER = 'homelab-k8s/marker';
export const RESTORE_MARK = 'homelab-k8s/restore';
export const INSTALLED_FROM = 'homelab-k8s/installed-from';

export const annotationIn = (config: readonly Document[], name: string): string | undefined =>
  textAt(config, 'machine', 'nodeAnnotations', name);

export const markerIn = (config: readonly Document[]): Marker | undefined =>
  readRecord(marker, annotationIn(config, MARKER));

export const restoreMarkIn = (config: readonly Document[]): RestoreMark | undefined =>
  readRecord(restoreMark, annotationIn(config, RESTORE_MARK));

export function formatAnnotation(record: Marker | RestoreMark): string {
  return JSON.stringify({ format: MARKER_FORMAT, ...record });
}
