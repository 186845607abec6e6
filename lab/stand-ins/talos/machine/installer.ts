// Replaces pulling an installer image. The image's name gives its version, platform and schematic.
import { parse } from 'yaml';
import { notImplemented } from '../../shared/log.ts';
import { officialExtensions } from '../extensions.ts';
import { talosReleases, type Image } from './hardware.ts';

const factory = 'http://10.77.0.1:8080/factory.talos.dev';

const fromFactory = /^factory\.talos\.dev\/(?:(metal|nocloud|openstack)-)?installer(?:-secureboot)?\/(\w+):(.+)$/;
const plain = /^ghcr\.io\/siderolabs\/installer:(.+)$/;

async function extensionsOf(schematic: string): Promise<string[] | undefined> {
  const response = await fetch(`${factory}/schematics/${schematic}`, { signal: AbortSignal.timeout(10_000) });
  if (!response.ok) return undefined;
  const { customization } = parse(await response.text()) as {
    customization: { systemExtensions?: { officialExtensions?: string[] } };
  };
  return customization.systemExtensions?.officialExtensions ?? [];
}

/** The factory has installers only for the schematics that have been uploaded. */
export async function pullInstaller(reference: string, running: Image): Promise<Image> {
  const [, platform = running.platform, schematic, tag] = fromFactory.exec(reference) ?? [];
  const version = tag ?? plain.exec(reference)?.[1];
  const extensions = schematic ? await extensionsOf(schematic) : [];
  if (!version || !extensions?.every((name) => officialExtensions.includes(name))) {
    throw new Error(`failed to pull image "${reference}": not found`);
  }
  if (!talosReleases.includes(version)) throw notImplemented(`Talos ${version}`);
  return { version, platform: platform as Image['platform'], schematic, extensions };
}
