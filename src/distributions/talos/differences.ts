// How a node differs from its desired state, and what each correction takes. Messages name keys, never values.
import type { Difference, FixedSettings } from '../../cluster/distribution.ts';
import type { ClusterSpec } from '../../cluster/spec.ts';
import { unique } from '../../system/collections.ts';
import { some } from '../../system/text.ts';
import { changedKeys, type Document, type KeyChange } from './documents.ts';
import { PLAIN, type Build } from './factory.ts';
import type { Image, Inspection } from './inspection.ts';
import { fixedSettings } from './render.ts';
import { bootedProblem, kubernetesProblem, upgradeProblem } from './versions.ts';

/** These keys have no effect once Talos is installed. */
const INSTALL_ONLY = /^machine\.install\.(disk|diskSelector|image)(\.|$)/;
/** A change in any other key may restart the kubelet or the API server, or move an address. */
const HARMLESS = /^(machine\.(nodeLabels|nodeAnnotations|install|certSANs|time|logging)\b|UserVolumeConfig\/)/;
/** A control plane renders its manifests from these. */
const IN_MANIFESTS =
  /^(cluster\.(proxy|network|coreDNS|controlPlane|token|externalCloudProvider|inlineManifests|extraManifest)|machine\.(features|kubelet\.clusterDNS))/;
/** Talos accepts these keys without a reboot, but etcd reads them only when it starts. */
const READ_AT_BOOT = /^cluster\.etcd\./;
/** Adding this key only pins an adopted member to its current address, which needs no reboot. */
const ETCD_ADDRESS = 'cluster.etcd.advertisedSubnets';

export function configChanges(found: readonly Document[], wanted: readonly Document[]): KeyChange[] {
  return changedKeys(found, wanted).filter(({ path }) => !INSTALL_ONLY.test(path));
}

export const needsReboot = (changes: readonly KeyChange[]): boolean =>
  changes.some(({ path, overwrites }) => READ_AT_BOOT.test(path) && (overwrites || path !== ETCD_ADDRESS));

export function configDifference(changes: readonly KeyChange[], reboots: boolean): Difference[] {
  if (changes.length === 0) return [];
  const paths = changes.map(({ path }) => path);
  const what = `its configuration differs in ${some(paths, ', ')}, which takes ${reboots ? 'a' : 'no'} reboot`;
  const effect = reboots ? 'reboot' : paths.every((path) => HARMLESS.test(path)) ? 'live' : 'restart';
  return [{ what, effect, ...(paths.some((path) => IN_MANIFESTS.test(path)) && { changesManifests: true }) }];
}

export function imageDifferences(running: Image, wanted: Build): Difference[] {
  const differences = [
    running.version !== wanted.version && `it runs Talos ${running.version}, not ${wanted.version}`,
    (running.schematic ?? PLAIN) !== wanted.schematic &&
      `its extensions or schematic differ from ${wanted.schematic.slice(0, 12)}`,
  ];
  return differences.flatMap((what) => (what ? [{ what, effect: 'reboot', replacesSystem: true }] : []));
}

/** The Talos that a node has booted validates the new configuration, even if it only runs from an ISO. */
export function versionObstacles(
  { image, systemDisk }: Pick<Inspection, 'image' | 'systemDisk'>,
  wanted: Build,
  kubernetes: { readonly now: string; readonly target: string },
): Difference[] {
  const isInstalled = systemDisk !== undefined;
  const unsupported = bootedProblem(image.version, isInstalled);
  const ofWanted = [kubernetes.now, kubernetes.target].map((version) => kubernetesProblem(wanted.version, version));
  const ofBooted = ofWanted.some(Boolean) ? undefined : kubernetesProblem(image.version, kubernetes.now);
  const problems = unsupported
    ? [unsupported]
    : [
        isInstalled && upgradeProblem(image.version, wanted.version),
        isInstalled &&
          image.secureBoot !== wanted.secureBoot &&
          'secure-boot differs from how it boots, which only installing it anew can change',
        ...ofWanted,
        ofBooted?.concat(`, and that is what it has booted. Boot it from an image of ${wanted.version}`),
      ];
  return unique(problems).flatMap((problem) => (problem ? [{ what: `${problem}.`, effect: 'impossible' }] : []));
}

/** The names of the settings that differ from those with which a node or a backup was made. */
export function fixedSettingConflicts(cluster: ClusterSpec, fixed: FixedSettings): string[] {
  return Object.entries(fixedSettings(cluster)).flatMap(([key, value]) => ((fixed[key] ?? value) === value ? [] : key));
}
