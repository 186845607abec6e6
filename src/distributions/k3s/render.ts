// Renders every file of a node. It is pure, and the survey, the steps and `render` all use it.
import { stringify } from 'yaml';
import { CLUSTER_LABEL } from '../../cluster/api/nodes.ts';
import type { Assignment, FirstStart, FixedSettings } from '../../cluster/distribution.ts';
import { API_PORT, formatTaint, vipAnnouncedBy, type ClusterSpec, type NodeSpec } from '../../cluster/spec.ts';
import { isFalse } from '../../definitions/node-config.ts';
import { familyOf, httpsUrl } from '../../system/address.ts';
import { isDefined, unique } from '../../system/collections.ts';
import { REDACTED } from '../../system/redaction.ts';
import { MARKER_FORMAT, offlineAssignment } from '../common.ts';
import { interfaceSlug, kubeVipAccess, kubeVipDaemonSet } from './kube-vip.ts';
import { formatMarker } from './marker.ts';
import { nodeSettingsOf, type K3sOptions, type NodeSettings } from './node-settings.ts';
import * as paths from './paths.ts';
import { PINNED_VERSION } from './release.ts';
import { mergeConfigs, type K3sConfig } from './settings.ts';
import { renderKillall, renderUninstaller } from './teardown.ts';
import { secureToken } from './tokens.ts';
import { renderUnit } from './unit.ts';

export interface NodeFile {
  readonly mode: string;
  readonly content: string;
}

/** Files by path. */
export type NodeFiles = ReadonlyMap<string, NodeFile>;

/** The addresses and the interface that a node uses. */
export interface Attachment {
  /** One address for each family of the pod network, in the same order. */
  readonly nodeIps: readonly [string, ...string[]];
  readonly interface: string;
}

interface Rendering {
  readonly nodeSettings: NodeSettings;
  readonly attachment: Attachment;
  readonly assignment: Assignment;
  readonly firstStart?: FirstStart | undefined;
  /** The control plane that the node's files name now. */
  readonly currentSeed?: string | undefined;
}

export function renderFiles(rendering: Rendering): NodeFiles {
  const { cluster, node, options, dataDir } = rendering.nodeSettings;
  const { registries } = options.settings;
  const vip = vipAnnouncedBy(cluster, node);
  const { interface: link } = rendering.attachment;

  // The marker is written first, so that a host with any of the other files also shows which cluster they belong to.
  const files = new Map<string, NodeFile>([
    [paths.MARKER, { mode: '644', content: marker(rendering) }],
    [paths.CONFIG, yamlFile(config(rendering))],
    [paths.JOIN, yamlFile(joining(rendering))],
  ]);
  if (registries) files.set(paths.REGISTRIES, yamlFile(registries));
  if (vip) {
    files.set(paths.manifestOf(dataDir, 'kube-vip-access'), yamlFile(...kubeVipAccess()));
    files.set(paths.manifestOf(dataDir, `kube-vip-on-${interfaceSlug(link)}`), yamlFile(kubeVipDaemonSet(vip, link)));
  }
  files.set(paths.KILLALL, { mode: '755', content: renderKillall(node.role, dataDir, vip) });
  files.set(paths.uninstallerOf(node.role), { mode: '755', content: renderUninstaller(node.role, dataDir) });
  files.set(paths.unitOf(node.role), { mode: '644', content: renderUnit(node.role, dataDir) });
  return files;
}

/** The node's immutable settings, under the names that the user writes. */
export function fixedSettings(nodeSettings: NodeSettings, inherited: FixedSettings): Record<string, string> {
  const { cluster, node, config, dataDir } = nodeSettings;
  if (node.role === 'worker') return { 'data-dir': dataDir };
  return {
    'data-dir': dataDir,
    'pod-cidr': cluster.podCidrs.join(','),
    'service-cidr': cluster.serviceCidrs.join(','),
    cni: cluster.cni,
    ...(cluster.cni === 'flannel' && { 'flannel-backend': String(config['flannel-backend'] ?? 'vxlan') }),
    'secrets-encryption': String(encryptsSecrets(nodeSettings, inherited)),
  };
}

/** An adopted cluster may have been created without encryption, and then stays so. */
function encryptsSecrets({ config }: NodeSettings, inherited: FixedSettings): boolean {
  return !isFalse(String(config['secrets-encryption'] ?? inherited['secrets-encryption']));
}

function marker({ nodeSettings, attachment, assignment, firstStart }: Rendering): string {
  const { cluster, node } = nodeSettings;
  return formatMarker({
    format: MARKER_FORMAT,
    cluster: cluster.name,
    name: assignment.name,
    role: node.role,
    vip: node.role === 'control-plane' ? cluster.vip?.address : undefined,
    nodeIp: attachment.nodeIps[0],
    secondIp: attachment.nodeIps[1],
    joined: firstStart === undefined,
    fixed: fixedSettings(nodeSettings, assignment.fixed),
  });
}

function config({ nodeSettings, attachment, assignment }: Rendering): object {
  const { cluster, node } = nodeSettings;
  // k3s adds the node's own addresses by itself. The listed one may be a name, which a kubeconfig can fall back on.
  const listedAddress = attachment.nodeIps.includes(node.address) ? undefined : node.address;
  const names = unique([cluster.vip?.address, ...cluster.apiNames, listedAddress].filter(isDefined)).sort();
  return {
    'node-name': assignment.name,
    'node-ip': attachment.nodeIps.join(','),
    'flannel-iface': attachment.interface,
    // This label identifies a Node that registers by itself, as that of a removed machine may.
    'node-label': [`${CLUSTER_LABEL}=${cluster.name}`],
    ...(node.role === 'control-plane' && {
      'cluster-cidr': cluster.podCidrs.join(','),
      'service-cidr': cluster.serviceCidrs.join(','),
      'secrets-encryption': encryptsSecrets(nodeSettings, assignment.fixed),
      ...(names.length > 0 && { 'tls-san': names }),
    }),
    ...mergeConfigs(nodeSettings.config, forCloudProvider(nodeSettings, attachment)),
  };
}

/** Only VMs wait for an external cloud controller. With one, k3s does not pass a dual-stack node-ip to the kubelet. */
function forCloudProvider({ cluster, node }: NodeSettings, { nodeIps }: Attachment): K3sConfig {
  if (!cluster.disabled.includes('cloud-controller') || !node.machine) return {};
  return { 'kubelet-arg': ['cloud-provider=external', ...(nodeIps.length > 1 ? [`node-ip=${nodeIps.join()}`] : [])] };
}

/** `cluster-init` and the taints are written for the first start only. */
function joining(rendering: Rendering): object {
  const { nodeSettings, assignment, firstStart } = rendering;
  const { authority, secrets } = assignment;
  const { role, taints } = nodeSettings.node;
  const isAlone = firstStart === 'found' || firstStart === 'reset';
  const token = (user: 'server' | 'node', password = ''): string =>
    authority === undefined || isAlone ? password : secureToken(authority, user, password);
  return {
    // The first node gets `server` too, once it has started. Without it, losing its data would found a second cluster.
    ...(!isAlone && { server: httpsUrl({ address: seed(rendering), port: API_PORT }) }),
    ...(firstStart === 'found' && { 'cluster-init': true }),
    ...(role === 'control-plane'
      ? { token: token('server', secrets.token), 'agent-token': secrets.agentToken }
      : { token: token('node', secrets.agentToken) }),
    ...(firstStart && taints.length > 0 && { 'node-taint': taints.map(formatTaint) }),
  };
}

/** The control plane to join through. A node learns the others from it, so any that is still listed can stay. */
function seed({ attachment, assignment: { controlPlaneIps }, firstStart, currentSeed }: Rendering): string {
  if (!firstStart && currentSeed !== undefined && controlPlaneIps.includes(currentSeed)) return currentSeed;
  return controlPlaneIps.find((address) => !attachment.nodeIps.includes(address)) ?? attachment.nodeIps[0];
}

// k3s reads YAML 1.1, in which a bare `no` or `0644` is not text. Keys are sorted, so their order is no change.
function yamlFile(...documents: readonly object[]): NodeFile {
  const options = { version: '1.1', sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false } as const;
  return {
    mode: '600',
    content: `${paths.HEADER}\n${documents.map((content) => stringify(content, options)).join('---\n')}`,
  };
}

/** A node's files, made without asking any host. Values that only the host knows are shown in angle brackets. */
export function renderFilesOffline(cluster: ClusterSpec, options: K3sOptions, node: NodeSpec): NodeFiles {
  const nodeIpOf = ({ nodeIp, address }: NodeSpec): string => nodeIp ?? (familyOf(address) ? address : '<node-ip>');
  const controlPlaneIps = cluster.nodes.filter(({ role }) => role === 'control-plane').map(nodeIpOf);
  const assignment = offlineAssignment(node, cluster.version ?? PINNED_VERSION, controlPlaneIps);
  return renderFiles({
    nodeSettings: nodeSettingsOf(cluster, options, node),
    attachment: { nodeIps: [nodeIpOf(node)], interface: node.interface?.name ?? '<interface>' },
    assignment: { ...assignment, secrets: { token: REDACTED, agentToken: REDACTED } },
  });
}
