// How a node departs from what it is to be, and what closing each gap takes. It names keys, never values.
import type { Difference, FixedSettings } from '../../cluster/distribution.ts';
import type { ClusterSpec } from '../../cluster/spec.ts';
import { unique } from '../../system/collections.ts';
import { some } from '../../system/text.ts';
import { changedKeys, type Document, type KeyChange } from './documents.ts';
import { PLAIN, type Build } from './factory.ts';
import type { Image } from './inspection.ts';
import { fixedSettings } from './render.ts';
import { kubernetesProblem, talosProblem, upgradeProblem } from './versions.ts';

/** These say how it was installed, and have no effect on a node that is. */
const SPENT = /^machine\.install\.(disk|diskSelector|image)(\.|$)/;
/** A change in any other key may restart the kubelet or the API server, or move an address. */
const HARMLESS = /^(machine\.(nodeLabels|nodeAnnotations|install|certSANs|time|logging)\b|UserVolumeConfig\/)/;
/** Talos takes these at once, but etcd reads them only as it starts. */
const READ_AT_BOOT = /^cluster\.etcd\./;
/** Adding it only holds an adopted member to the address that it has. */
const ETCD_ADDRESS = 'cluster.etcd.advertisedSubnets';
/** What a configuration of an older dialect has, and this one has in another way. */
const SUPERSEDED =
  /^(HostnameConfig|machine\.(network\.hostname|features\.(rbac|stableHostname|apidCheckExtKeyUsage))|cluster\.(clusterName|apiServer\.disablePodSecurityPolicy))\b/;

export function configChanges(found: readonly Document[], wanted: readonly Document[]): KeyChange[] {
  return changedKeys(found, wanted).filter(({ path }) => !SPENT.test(path));
}

export const needsBoot = (changes: readonly KeyChange[]): boolean =>
  changes.some(({ path, overwrites }) => READ_AT_BOOT.test(path) && (overwrites || path !== ETCD_ADDRESS));

export function configDifference(changes: readonly KeyChange[], reboots: boolean): Difference[] {
  if (changes.length === 0) return [];
  const paths = changes.map(({ path }) => path);
  const what = `its configuration differs in ${some(paths, ', ')}, which takes ${reboots ? 'a' : 'no'} reboot`;
  return [{ what, effect: reboots ? 'reboot' : paths.every((path) => HARMLESS.test(path)) ? 'live' : 'restart' }];
}

/** What adopting it would take from it. */
export function unstatedKeys(changes: readonly KeyChange[]): Difference[] {
  const lost = changes.filter(({ path, overwrites }) => overwrites && !SUPERSEDED.test(path)).map(({ path }) => path);
  return lost.length > 0
    ? [{ what: `talos.patches that give these keys as the node has them:\n${lost.join('\n')}`, effect: 'unstated' }]
    : [];
}

export function imageDifferences(running: Image, wanted: Build): Difference[] {
  const differences = [
    running.version !== wanted.version && `it runs Talos ${running.version}, not ${wanted.version}`,
    (running.schematic ?? PLAIN) !== wanted.schematic &&
      `its extensions or schematic differ from ${wanted.schematic.slice(0, 12)}`,
  ];
  return differences.flatMap((what) => (what ? [{ what, effect: 'reboot', replacesSystem: true }] : []));
}

/** `installed` is the image on its disk, if it has one. */
export function obstacles(installed: Image | undefined, wanted: Build, kubernetes: readonly string[]): Difference[] {
  const problems = [
    installed && talosProblem(installed.version)?.concat('. Upgrade it with talosctl first'),
    installed && upgradeProblem(installed.version, wanted.version),
    installed &&
      installed.secureBoot !== wanted.secureBoot &&
      'secure-boot differs from how it boots, which only installing it anew can change',
    ...kubernetes.map((version) => kubernetesProblem(wanted.version, version)),
  ];
  return unique(problems).flatMap((problem) => (problem ? [{ what: `${problem}.`, effect: 'impossible' }] : []));
}

/** The names of the settings that differ from what a node or a backup was made with. */
export function conflicts(cluster: ClusterSpec, fixed: FixedSettings): string[] {
  return Object.entries(fixedSettings(cluster)).flatMap(([key, value]) => ((fixed[key] ?? value) === value ? [] : key));
}
