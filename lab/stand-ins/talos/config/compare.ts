import { isDeepStrictEqual } from 'node:util';
import { run } from '../../shared/programs.ts';
import { withFile, type Config } from './load.ts';

const machineKeys = `acceptedCAs ca certSANs controlPlane install kernel kubelet logging network nodeAnnotations nodeLabels
  nodeTaints pods registries seccompProfiles sysctls sysfs time`;
const featureKeys = 'hostDNS imageCache kubePrism kubernetesTalosAPIAccess nodeAddressSortAlgorithm';

/** The keys that Talos 1.12 applies without a reboot. Documents other than v1alpha1 never need one. */
const immediate = new Set([
  'debug',
  'cluster',
  ...machineKeys.split(/\s+/).map((key) => `machine.${key}`),
  ...featureKeys.split(' ').map((key) => `machine.features.${key}`),
]);

function withoutImmediate(value: unknown, prefix = ''): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key]) => !immediate.has(prefix + key));
  return Object.fromEntries(kept.map(([key, entry]) => [key, withoutImmediate(entry, `${prefix}${key}.`)]));
}

export const needsReboot = (current: Config, next: Config): boolean =>
  !isDeepStrictEqual(withoutImmediate(current.main), withoutImmediate(next.main));

/** A unified diff, which includes secrets. It is empty when only comments or the order of keys differ. */
export function difference(current: Config, next: Config): Promise<string> {
  const script = 'diff --unified --label a --label b "$1" - || [ $? = 1 ]';
  return withFile(current.canonical, (file) => run(['sh', '-c', script, 'diff', file], next.canonical));
}
