// Compares a node with its settings, and says what it takes to apply each difference.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Assignment, Difference, FixedSettings, Secrets } from '../../cluster/distribution.ts';
import { itemsIn } from '../../definitions/node-config.ts';
import { unique } from '../../system/collections.ts';
import { expiryIn } from '../../system/text.ts';
import { unstatedSettings } from './adoption.ts';
import type { NodeSettings } from './node-settings.ts';
import { seedIn, yamlKeys, type Inspection } from './inspection.ts';
import { SHARED_SERVER_KEYS } from './keys.ts';
import * as paths from './paths.ts';
import { fixedSettings, renderFiles, type NodeFiles } from './render.ts';

// k3s renews a certificate at startup once it has under 120 days left, so with this limit a restart always renews it.
const RENEW_UNDER_DAYS = 90;

export function compare(inspection: Inspection, assignment: Assignment): Difference[] {
  const { nodeSettings, network, files, foreign, holds } = inspection;
  const wanted = renderFiles({ nodeSettings, attachment: network, assignment, currentSeed: seedIn(files) });
  const fixed = fixedSettings(nodeSettings, assignment.fixed);
  return [
    ...immutableDifferences(inspection),
    ...(foreign ? unstatedSettings(inspection, yamlKeys(wanted, paths.CONFIG), fixed) : []),
    ...missingArtifacts(inspection, assignment.version),
    ...(holds === 'data' ? serviceDifferences(inspection, wanted) : []),
  ];
}

/** The names of the settings that differ from what a node or a backup was made with. */
export function fixedSettingConflicts(nodeSettings: NodeSettings, fixed: FixedSettings, secrets?: Secrets): string[] {
  const { token } = nodeSettings.options;
  const wanted = fixedSettings(nodeSettings, fixed);
  const changed = Object.keys(wanted).filter((key) => key in fixed && fixed[key] !== wanted[key]);
  const isOtherToken = token !== undefined && secrets !== undefined && secrets.token !== token;
  return isOtherToken ? [...changed, 'k3s-token'] : changed;
}

/** The paths to write, and those of this tool's own files that are no longer wanted. */
export function changedPaths(found: NodeFiles, wanted: NodeFiles): { write: string[]; remove: string[] } {
  const isOurs = (path: string): boolean =>
    path === paths.MARKER || found.get(path)?.content.startsWith(paths.HEADER) === true;
  return {
    write: [...wanted.keys()].filter((path) => !isDeepStrictEqual(found.get(path), wanted.get(path))),
    remove: [...found.keys()].filter((path) => !wanted.has(path) && isOurs(path)),
  };
}

export function lacksBinary({ readings, holds, version: installed }: Inspection, version: string): boolean {
  const [deliveredVersion, deliveredDigest] = readings.deliveredBinary.trim().split(' ');
  if (deliveredVersion === version) return deliveredDigest !== readings.binaryDigest.split(' ')[0];
  // A working node that someone upgraded by hand keeps its binary.
  return holds !== 'data' || installed !== version;
}

export function lacksImages({ readings, nodeSettings }: Inspection, version: string): boolean {
  return nodeSettings.options.settings['air-gap'] && !readings.deliveredImages.startsWith(`${version} `);
}

function missingArtifacts(inspection: Inspection, version: string): Difference[] {
  const binary = inspection.readings.binaryDigest && inspection.holds === 'data' ? 'is not as released' : 'is missing';
  return [
    ...(lacksBinary(inspection, version) ? [`k3s ${version} ${binary}`] : []),
    ...(lacksImages(inspection, version) ? [`the images of k3s ${version} are missing`] : []),
  ].map((what) => ({ what, effect: 'restart', needsDelivery: true }));
}

function immutableDifferences({ nodeSettings, marker, network, secrets, holds }: Inspection): Difference[] {
  const isFixed = marker?.role === nodeSettings.node.role && (marker.joined || holds === 'data');
  const changed = fixedSettingConflicts(nodeSettings, isFixed ? marker.fixed : {}, secrets);

  // A control plane's address is part of its membership in etcd.
  const moved = isFixed && marker.role === 'control-plane' && holds === 'data' && marker.nodeIp !== network.nodeIps[0];
  return [
    ...changed.map((what): Difference => ({ what, effect: 'immutable' })),
    ...(moved ? [{ what: `node-ip (${marker.nodeIp})`, effect: 'rejoin' } as const] : []),
  ];
}

function serviceDifferences(inspection: Inspection, wanted: NodeFiles): Difference[] {
  const { nodeSettings, readings, files, running, marker, certificateDaysLeft: days } = inspection;
  const { write, remove } = changedPaths(files, wanted);
  const loadedAtStart = [paths.CONFIG, paths.REGISTRIES, paths.unitOf(nodeSettings.node.role)];
  // A node whose service does not come up may be stuck on its old join settings.
  if (marker?.joined && !running) loadedAtStart.push(paths.JOIN);

  const differences = [...write, ...remove].map((path): Difference => {
    const sameText = files.get(path)?.content === wanted.get(path)?.content;
    const effect = loadedAtStart.includes(path) && !sameText ? 'restart' : 'live';
    const mustMatch =
      path === paths.CONFIG && changedKeys(path, files, wanted).some((key) => SHARED_SERVER_KEYS.includes(key));
    // Another installer may have disabled components with flags, which config.yaml does not show.
    const disables =
      path === paths.CONFIG && files.has(path) && !inspection.foreign ? newlyDisabled(files, wanted) : [];
    return { what: describe(path, files, wanted), effect, mustMatch, ...(disables.length > 0 && { disables }) };
  });
  const runsOldFiles = running && readings.startedWith !== readings.filesDigest;
  if (runsOldFiles && differences.every(({ effect }) => effect === 'live')) {
    differences.push({ what: 'the service still runs an older configuration', effect: 'restart' });
  }
  if (days < RENEW_UNDER_DAYS) {
    differences.push({ what: `a certificate ${expiryIn(days)}`, effect: 'restart', isCausedByTime: true });
  }
  if (!inspection.enabled) differences.push({ what: 'the service is not enabled', effect: 'live' });
  return differences;
}

function newlyDisabled(found: NodeFiles, wanted: NodeFiles): string[] {
  const disabledIn = (files: NodeFiles): string[] => itemsIn([yamlKeys(files, paths.CONFIG).disable].flat().join());
  return disabledIn(wanted).filter((name) => !disabledIn(found).includes(name));
}

function describe(path: string, found: NodeFiles, wanted: NodeFiles): string {
  const name = basename(path);
  if (!found.has(path)) return `${name} is missing`;
  if (!wanted.has(path)) return `${name} is no longer needed`;
  if (found.get(path)?.content === wanted.get(path)?.content) return `${name} has the wrong mode`;

  const keys = changedKeys(path, found, wanted);
  const nameable =
    /\.(yaml|json)$/.test(name) && keys.length > 0 && keys.every((key) => /^[a-zA-Z][\w-]{0,40}$/.test(key));
  return nameable ? `${name} differs in ${keys.join(', ')}` : `${name} differs`;
}

function changedKeys(path: string, found: NodeFiles, wanted: NodeFiles): string[] {
  const [was, is] = [yamlKeys(found, path), yamlKeys(wanted, path)];
  return unique([...Object.keys(was), ...Object.keys(is)]).filter((key) => !isDeepStrictEqual(was[key], is[key]));
}
