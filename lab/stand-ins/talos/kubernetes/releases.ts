// Replaces pulling Kubernetes's images. The tag says which of the lab's releases to run.
import { readdirSync } from 'node:fs';
import { notImplemented } from '../../shared/log.ts';

export const releasesFolder = '/opt/lab/releases';

export const releases = (): string[] => readdirSync(releasesFolder);

export const versionOf = (image: string): string => /:(v\d+\.\d+\.\d+)/.exec(image)?.[1] ?? '';

export const programOf = (name: string, image: string): string => `${releasesFolder}/${versionOf(image)}/${name}`;

export const asExtras = (extraArgs: Record<string, string>): string[] =>
  Object.entries(extraArgs).map(([name, value]) => `${name}=${value}`);

/** Talos 1.12 runs Kubernetes 1.30 to 1.35. */
export function requireRelease(name: string, image: string, talosVersion: string): void {
  const version = versionOf(image);
  const invalid = `${name} image is not valid`;
  if (!version) throw new Error(`${invalid}: failed to parse Kubernetes version from image reference "${image}"`);
  const minor = Number(version.split('.')[1]);
  if (minor < 30 || minor > 35) {
    const verdict = `is too ${minor < 30 ? 'old' : 'new'} to be used with Talos ${talosVersion.slice(1)}`;
    throw new Error(`${invalid}: version of Kubernetes ${version.slice(1)} ${verdict}`);
  }
  if (!releases().includes(version)) {
    throw notImplemented(`Kubernetes ${version} (the lab has ${releases().join(', ')})`);
  }
}
