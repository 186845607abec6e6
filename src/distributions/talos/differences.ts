// How a node differs from its desired state, and what each correction takes. Messages name keys, never values.
import { isDeepStrictEqual } from 'node:util';
import type { Difference, FixedSettings } from '../../cluster/distribution.ts';
import type { ClusterSpec } from '../../cluster/spec.ts';
import { isRecord, unique } from '../../system/collections.ts';
import { listFirst } from '../../system/text.ts';
import { changedKeys, valueAt, type Document, type KeyChange } from './config-documents.ts';
import { EMPTY_SCHEMATIC, type Build } from './image-factory.ts';
import type { Image, Inspection } from './inspection.ts';
import { fixedSettings } from './config-patches.ts';
import { bootedProblem, kubernetesProblem, upgradeProblem } from './versions.ts';

/** These keys have no effect once Talos is installed. */
const INSTALL_ONLY = /^machine\.install\.(disk|diskSelector|image)(\.|$)/;
/** These keys change without disruption. Any other may restart the kubelet or the API server, or move an address. */
const HARMLESS = /^(machine\.(nodeLabels|nodeAnnotations|install|certSANs|time|logging)\b|UserVolumeConfig\/)/;
/** A control plane renders its manifests from these keys. */
const IN_MANIFESTS =
  /^(cluster\.(proxy|network|coreDNS|controlPlane|token|externalCloudProvider|inlineManifests|extraManifest)|machine\.(features|kubelet\.clusterDNS))/;
/** Talos accepts these keys without a reboot, but etcd reads them only when it starts. */
const READ_AT_BOOT = /^cluster\.etcd\./;
/** Adding this key only pins an adopted member to its current address, which needs no reboot. */
const ETCD_ADDRESS = 'cluster.etcd.advertisedSubnets';
/** Keys of older configuration formats, which the current format expresses differently. */
const SUPERSEDED =
  /^(HostnameConfig|machine\.(network\.hostname|features\.(rbac|stableHostname|apidCheckExtKeyUsage))|cluster\.(clusterName|apiServer\.disablePodSecurityPolicy))\b/;
/** These keys follow from the version of Kubernetes. */
const VERSIONED = /^(machine\.kubelet|cluster\.(apiServer|controllerManager|scheduler|proxy))\.image$/;

export function configChanges(found: readonly Document[], wanted: readonly Document[]): KeyChange[] {
  return changedKeys(found, wanted).filter(({ path }) => !INSTALL_ONLY.test(path));
}

export const needsReboot = (changes: readonly KeyChange[]): boolean =>
  changes.some(({ path, overwrites }) => READ_AT_BOOT.test(path) && (overwrites || path !== ETCD_ADDRESS));

export function configDifference(changes: readonly KeyChange[], reboots: boolean): Difference[] {
  if (changes.length === 0) return [];
  const paths = changes.map(({ path }) => path);
  const what = `its configuration differs in ${listFirst(paths, ', ')}, which takes ${reboots ? 'a' : 'no'} reboot`;
  const effect = reboots ? 'reboot' : paths.every((path) => HARMLESS.test(path)) ? 'live' : 'restart';
  return [{ what, effect, ...(paths.some((path) => IN_MANIFESTS.test(path)) && { changesManifests: true }) }];
}

export function imageDifferences(running: Image, wanted: Build): Difference[] {
  const differences = [
    running.version !== wanted.version && `it runs Talos ${running.version}, not ${wanted.version}`,
    (running.schematic ?? EMPTY_SCHEMATIC) !== wanted.schematic &&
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

/**
 * What adoption would change on a node although no setting asks for it. `patches` are the documents of all patches.
 * Everything else in `wanted` is a default of talosctl.
 */
export function adoptionDifferences(
  found: readonly Document[],
  wanted: readonly Document[],
  patches: readonly Document[],
): Difference[] {
  const isStated = ({ keys }: KeyChange): boolean => {
    const stated = patches.flatMap((patch) => valueAt([patch], ...keys) ?? []);
    const value = valueAt(wanted, ...keys);
    if (!Array.isArray(value)) return stated.length > 0;
    // A patch appends to a list, so stating one item does not cover the default items.
    const known = [...stated, valueAt(found, ...keys)].flat();
    return value.every((item) => known.some((other) => isSameItem(item, other)));
  };
  const changes = configChanges(found, wanted).filter(({ path }) => !SUPERSEDED.test(path));
  const lost = changes.filter(({ overwrites }) => overwrites);
  const gained = changes.filter((change) => !change.overwrites && !VERSIONED.test(change.path) && !isStated(change));
  return [
    ...requirePatches('that give these keys as the node has them', lost),
    ...requirePatches(
      "that state these keys or delete them (`$patch: delete`), which Talos's defaults would add",
      gained,
    ),
  ];
}

/** Talos merges list items that have the same name. */
function isSameItem(one: unknown, other: unknown): boolean {
  const hasSameName = isRecord(one) && isRecord(other) && one.name !== undefined && one.name === other.name;
  return hasSameName || isDeepStrictEqual(one, other);
}

function requirePatches(which: string, changes: readonly KeyChange[]): Difference[] {
  const what = [`talos.patches ${which}:`, ...changes.map(({ path }) => path)].join('\n');
  return changes.length > 0 ? [{ what, effect: 'unstated' }] : [];
}
