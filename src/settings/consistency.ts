// Settings that are each valid, and make no sense together. Keys that failed by themselves are simply missing here.
import semver from 'semver';
import { addOnIssues, platformOf, type Ground } from '../addons/index.ts';
import { backupIssues } from '../backups/settings.ts';
import type { PlatformSpec } from '../cluster/platform/add-on.ts';
import { proxmoxIssues } from '../machines/proxmox/vm-spec.ts';
import { familyOf, hostPort } from '../system/address.ts';
import { clashes } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { issue, type Issue } from '../system/fields.ts';
import { readPrivateKey } from '../system/ssh/private-key.ts';
import { andList } from '../system/text.ts';
import { contradictions } from './contradictions.ts';
import { impliedGround, withImplied } from './implied.ts';
import { formatPath } from './issues.ts';
import { clusterConfigOf } from './node-config.ts';
import { serverIssues } from './openstack.ts';
import { podPoolIssues } from './pod-pools.ts';
import { cidrsOf, rangeIssues } from './ranges.ts';
import { groupIssues, proxmoxOf, rosterOf, type Listed } from './roster.ts';
import { LIMITS, type Settings } from './schema.ts';
import { distributionIssues } from './talos.ts';

type Given = Partial<Settings>;

export function schedulesOnControlPlanes(settings: Given): boolean {
  return settings['schedule-on-control-planes'] ?? settings.distribution !== 'talos';
}

/** The cluster, as far as the add-ons need to know it. */
export function groundOf(settings: Given, config = clusterConfigOf(settings)): Ground {
  const nodes = rosterOf(settings);
  const workers = nodes.filter(({ role }) => role === 'worker');
  const hosts = !schedulesOnControlPlanes(settings) && workers.length > 0 ? workers : nodes;
  return {
    addresses: nodes.map((node) => node['node-ip'] ?? node.address),
    talos: settings.distribution === 'talos',
    vip: settings['api-vip'] ?? undefined,
    podCidrs: cidrsOf(settings).podCidrs,
    schedulable: hosts.filter(({ taints }) => taints.every(({ effect }) => effect === 'PreferNoSchedule')).length,
    ...impliedGround(settings, config),
  };
}

export function inconsistencies(given: Given): Issue[] {
  const nodes = rosterOf(given);
  const config = clusterConfigOf(given);
  const settings = withImplied(given, config);
  const ground = groundOf(settings, config);
  const platform = platformOf(settings, ground, [], { confirm: [], timeoutSeconds: 0 });
  const ofGroups = groupIssues(settings);
  const ofRanges = rangeIssues(settings, config);
  // With a wrong k3s section, its mask sizes are unknown.
  const canSizePools = ofRanges.length === 0 && settings.k3s !== undefined && nodes.length <= LIMITS.nodes;
  const ofKubernetes = (): Issue[] => [
    ...contradictions(settings, config, platform),
    ...(canSizePools ? podPoolIssues(settings, config, platform) : []),
  ];
  return [
    ...(ofGroups.length > 0 ? ofGroups : repeatedNodes(nodes)),
    ...vipIssues(settings, nodes),
    ...distinct(ofRanges),
    ...keyIssues(settings),
    ...distributionIssues(settings, nodes),
    ...backupIssues(settings.backups),
    ...versionIssues(settings),
    ...addOnIssues(settings, ground),
    ...(settings.distribution === 'none' ? needsKubernetes(settings, platform) : distinct(ofKubernetes())),
  ];
}

/** An older k3s is otherwise allowed, since an adopted cluster must be upgraded through each minor version. */
function versionIssues({ 'k3s-version': version, 'ingress-vip': address }: Given): Issue[] {
  return issue(
    ['k3s-version'],
    address && version && semver.lt(version, '1.30.0'),
    'expected v1.30.0 or later, whose ValidatingAdmissionPolicy ingress-vip needs',
  );
}

/** One setting may be at fault on many nodes. */
function distinct(issues: readonly Issue[]): Issue[] {
  return [...new Map(issues.map((one) => [`${formatPath(one.path)} ${one.message}`, one])).values()];
}

/** These mean something only once every setting of the machines is at hand. */
export function machineIssues(settings: Given): Issue[] {
  const nodes = rosterOf(settings);
  const proxmox = proxmoxOf(settings, nodes);
  const { podCidrs, serviceCidrs } = cidrsOf(settings);
  const [homeless] = proxmox ? [] : nodes.filter(({ vm }) => vm);
  return [
    ...(proxmox ? proxmoxIssues(proxmox) : []),
    ...issue([...(homeless?.path ?? []), 'proxmox'], homeless, 'needs proxmox.hosts'),
    ...serverIssues(settings, nodes, [...podCidrs, ...serviceCidrs]),
    ...issue(
      ['distribution'],
      settings.distribution === 'none' && !proxmox && !settings.openstack,
      'none makes machines only, so it needs proxmox or openstack',
    ),
  ];
}

function repeatedNodes(nodes: readonly Listed[]): Issue[] {
  const repeats = (what: string, keyOf: (node: Listed) => string | undefined): Issue[] =>
    clashes(nodes, keyOf).flatMap(([key, group]) =>
      group.slice(1).map(({ path }) => ({ path, message: `the ${what} ${key} is listed twice` })),
    );
  return [
    ...(nodes.length > LIMITS.nodes
      ? [{ path: ['workers'], message: `expected at most ${LIMITS.nodes} nodes in all` }]
      : []),
    ...repeats('address', (node) => (node.port === 22 ? node.address : hostPort(node))),
    ...repeats('name', ({ name }) => name),
    ...repeats('node-ip', (node) => node['node-ip']),
  ];
}

function vipIssues(settings: Given, nodes: readonly Listed[]): Issue[] {
  const vip = settings['api-vip'];
  if (!vip?.managed) return [];
  const wrong = (message: string): Issue[] => [{ path: ['api-vip'], message: `${vip.address} ${message}` }];
  if (nodes.some((node) => [node.address, node['node-ip']].includes(vip.address))) {
    return wrong("is a node's address; expected one that no machine has");
  }
  const [primary = ''] = cidrsOf(settings).podCidrs;
  return familyOf(primary) === familyOf(vip.address)
    ? []
    : wrong(`is not of the family of the first pod-cidr, ${primary}`);
}

function needsKubernetes(settings: Given, { addOns }: PlatformSpec): Issue[] {
  const wanted = [...addOns.map(({ name }) => name), ...(settings.hooks?.['after-up'].length ? ['after-up'] : [])];
  return issue(['distribution'], wanted.length > 0, `is none, so there is no Kubernetes for ${andList(wanted)}`);
}

function keyIssues({ 'ssh-private-key': key, 'ssh-key-passphrase': passphrase }: Given): Issue[] {
  try {
    if (key !== undefined) readPrivateKey(key, passphrase);
    return [];
  } catch (error) {
    return [{ path: ['ssh-private-key'], message: messageOf(error) }];
  }
}
