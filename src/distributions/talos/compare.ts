// How a node departs from what it is to be, and what closing each gap takes. It names keys, never values.
import type { Difference, FixedSettings } from '../../cluster/distribution.ts';
import type { ClusterSpec } from '../../cluster/spec.ts';
import { unique } from '../../system/collections.ts';
import { some } from '../../system/text.ts';
import { changedKeys, type Document, type KeyChange } from './documents.ts';
import { PLAIN, type Build } from './factory.ts';
import type { Image, Inspection } from './inspection.ts';
import { fixedSettings } from './render.ts';
import { bootedProblem, kubernetesProblem, upgradeProblem } from './versions.ts';

/** These say how it was installed, and have no effect on a node that is. */
const SPENT = /^machine\.install\.(disk|diskSelector|image)(\.|$)/;
/** A change in any other key may restart the kubelet or the API server, or move an address. */
const HARMLESS = /^(machine\.(nodeLabels|nodeAnnotations|install|certSANs|time|logging)\b|UserVolumeConfig\/)/;
/** A control plane renders its manifests from these. */
const IN_MANIFESTS =
  /^(cluster\.(proxy|network|coreDNS|controlPlane|token|externalCloudProvider|inlineManifests|extraManifest)|machine\.(features|kubelet\.clusterDNS))/;
/** Talos takes these at once, but etcd reads them only as it starts. */
const READ_AT_BOOT = /^cluster\.etcd\./;
/** Adding it only holds an adopted member to the address that it has. */
const ETCD_ADDRESS = 'cluster.etcd.advertisedSubnets';

export function configChanges(found: readonly Document[], wanted: readonly Document[]): KeyChange[] {
  return changedKeys(found, wanted).filter(({ path }) => !SPENT.test(path));
}

export const needsBoot = (changes: readonly KeyChange[]): boolean =>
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

/** What a node has booted judges the configuration that it is sent, even if that is only an ISO. */
export function obstacles(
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

/** The names of the settings that differ from what a node or a backup was made with. */
export function conflicts(cluster: ClusterSpec, fixed: FixedSettings): string[] {
  return Object.entries(fixedSettings(cluster)).flatMap(([key, value]) => ((fixed[key] ?? value) === value ? [] : key));
}
