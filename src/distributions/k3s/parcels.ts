// What the runner downloads and sends to a node.
import type { Artifact } from '../../system/downloads/downloads.ts';
import { lacksBinary, lacksImages } from './compare.ts';
import type { Inspection } from './inspection.ts';
import * as paths from './paths.ts';
import { architectureOf, binaryOf, imageArchiveOf } from './release.ts';
import { FINISH_BINARY, type Upload } from './scripts.ts';

export interface Parcel extends Pick<Upload, 'path' | 'mode' | 'receipt'> {
  readonly artifact: Artifact;
  readonly afterwards?: string;
}

export function parcelsFor({ nodeSettings, readings }: Inspection, version: string): Parcel[] {
  const architecture = architectureOf(readings.machine.trim());
  if (!architecture) throw new Error(`there is no k3s for ${readings.machine.trim()}`);
  const binary = { path: paths.BINARY, mode: '755', receipt: paths.DELIVERED_BINARY, afterwards: FINISH_BINARY };
  const images = { path: paths.imagesOf(nodeSettings.dataDir), mode: '644', receipt: paths.DELIVERED_IMAGES };
  // The images go first, so that a node which has the new binary also has what that needs.
  return [
    ...(nodeSettings.options.settings['air-gap']
      ? [{ ...images, artifact: imageArchiveOf(version, architecture) }]
      : []),
    { ...binary, artifact: binaryOf(version, architecture) },
  ];
}

export function lackingParcels(inspection: Inspection, version: string): Parcel[] {
  return parcelsFor(inspection, version).filter(({ path }) =>
    (path === paths.BINARY ? lacksBinary : lacksImages)(inspection, version),
  );
}
