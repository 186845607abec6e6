// The patches that this tool applies to the configuration that talosctl generates. These functions are pure.
import { CLUSTER_LABEL } from '../../cluster/api/nodes.ts';
import type { Assignment, FixedSettings, RestoreMark } from '../../cluster/distribution.ts';
import { API_PORT, takesPods, vipAnnouncedBy, type ClusterSpec, type NodeSpec } from '../../cluster/spec.ts';
import { familyOf, httpsUrl } from '../../system/address.ts';
import { isDefined, unique } from '../../system/collections.ts';
import { offlineAssignment } from '../common.ts';
import { nodeSettingsOf, userDocuments, type NodeSettings, type Patch, type TalosOptions } from './node-settings.ts';
import { formatDocuments, parseDocuments, textAt, type Document } from './config-documents.ts';
import type { Attachment } from './device-selection.ts';
import { installerOf } from './image-factory.ts';
import { formatAnnotation, INSTALLED_FROM, MARKER, RESTORE_MARK } from './annotations.ts';
import { etcdFilter, kubeletFilter } from './subnet-filters.ts';
import { PINNED_KUBERNETES, PINNED_TALOS } from './versions.ts';
import { mountsVolume } from './volumes.ts';

const ALIAS = 'net0';
const USER_VOLUME = /^\/var\/mnt\/([^/]+)/;

export interface PatchInput {
  readonly nodeSettings: NodeSettings;
  readonly assignment: Assignment;
  readonly attachment: Attachment;
  readonly platform: string;
  readonly disk: string;
  readonly installer: string;
  /** The older of the booted and the desired version of Talos. Both must accept the configuration. */
  readonly talosVersion: string;
  readonly mark?: RestoreMark | undefined;
  /** The DHCP address at which the node was installed, if that differs from its listed address. */
  readonly installedFrom?: string | undefined;
}

export function endpointOf({ vip, apiNames }: ClusterSpec, { controlPlaneIps }: Assignment): string {
  return httpsUrl({ address: vip?.address ?? apiNames[0] ?? controlPlaneIps[0] ?? '', port: API_PORT });
}

/** The settings that cannot change on a running cluster, under their names in the settings. */
export function fixedSettings({ podCidrs, serviceCidrs, cni }: ClusterSpec): FixedSettings {
  return { 'pod-cidr': podCidrs.join(), 'service-cidr': serviceCidrs.join(), cni: cni === 'flannel' ? cni : 'none' };
}

/** The same settings as a configuration has them, plus the token issuer, which new nodes inherit. */
export function fixedSettingsIn(config: readonly Document[]): FixedSettings {
  const issuer = textAt(config, 'cluster', 'apiServer', 'extraArgs', 'service-account-issuer');
  return {
    'pod-cidr': textAt(config, 'cluster', 'network', 'podSubnets') ?? '10.244.0.0/16',
    'service-cidr': textAt(config, 'cluster', 'network', 'serviceSubnets') ?? '10.96.0.0/12',
    cni: (textAt(config, 'cluster', 'network', 'cni', 'name') ?? 'flannel') === 'flannel' ? 'flannel' : 'none',
    issuer: issuer ?? textAt(config, 'cluster', 'controlPlane', 'endpoint') ?? '',
  };
}

/** All of a node's patches, in the order in which they apply. */
export function patchesOf(input: PatchInput): Patch[] {
  const { nodeSettings } = input;
  return [
    { name: 'its settings', text: formatDocuments(renderPatch(input)) },
    ...nodeSettings.patches,
    ...exclusionsOf(nodeSettings).map((one) => ({ name: "the Services' addresses", text: formatDocuments([one]) })),
  ];
}

/** The documents of all of a node's patches. */
export function patchDocuments(input: PatchInput): Document[] {
  return patchesOf(input).flatMap(({ text }) => parseDocuments(text));
}

function exclusionsOf(nodeSettings: NodeSettings): Document[] {
  const [validSubnets, advertisedSubnets] = [kubeletFilter(nodeSettings).excluded, etcdFilter(nodeSettings).excluded];
  const exclusions = {
    ...(validSubnets.length > 0 && { machine: { kubelet: { nodeIP: { validSubnets } } } }),
    ...(advertisedSubnets.length > 0 && { cluster: { etcd: { advertisedSubnets } } }),
  };
  return Object.keys(exclusions).length > 0 ? [exclusions] : [];
}

export function renderPatch(input: PatchInput): object[] {
  const { nodeSettings, assignment } = input;
  const volumes = unique(nodeSettings.cluster.volumeFolders.flatMap((folder) => USER_VOLUME.exec(folder)?.[1] ?? []));
  const userVolumes = userDocuments(nodeSettings).filter(mountsVolume);
  return [
    { machine: machineOf(input), cluster: clusterOf(input) },
    document('HostnameConfig', { hostname: assignment.name, auto: 'off' }),
    ...networkOf(input),
    ...volumes
      .filter((name) => !userVolumes.some((volume) => volume.name === name))
      .map((name) => document('UserVolumeConfig', { name, volumeType: 'directory' })),
  ];
}

const document = (kind: string, fields: object): object => ({ apiVersion: 'v1alpha1', kind, ...fields });

function machineOf({ nodeSettings, assignment: { name }, disk, installer, mark, installedFrom }: PatchInput): object {
  const { cluster, node } = nodeSettings;
  const validSubnets = kubeletFilter(nodeSettings).allowed;
  const isControlPlane = node.role === 'control-plane';
  return {
    install: { disk, image: installer },
    ...((node.behindNat === true || familyOf(node.address) === undefined) && { certSANs: [node.address] }),
    ...(validSubnets.length > 0 && { kubelet: { nodeIP: { validSubnets } } }),
    nodeLabels: {
      // This label identifies a Node that registers by itself, such as that of a removed machine.
      [CLUSTER_LABEL]: cluster.name,
      ...(isControlPlane &&
        takesPods(node) && { 'node.kubernetes.io/exclude-from-external-load-balancers': { $patch: 'delete' } }),
    },
    nodeAnnotations: {
      [MARKER]: formatAnnotation({
        cluster: cluster.name,
        name,
        vip: isControlPlane ? cluster.vip?.address : undefined,
      }),
      ...(mark && { [RESTORE_MARK]: formatAnnotation({ source: mark.source, at: mark.at, phase: mark.phase }) }),
      ...(installedFrom && { [INSTALLED_FROM]: installedFrom }),
    },
  };
}

function clusterOf({ nodeSettings, assignment }: PatchInput): object {
  const { cluster, node } = nodeSettings;
  const advertisedSubnets = etcdFilter(nodeSettings).allowed;
  const shared = {
    network: {
      podSubnets: cluster.podCidrs,
      serviceSubnets: cluster.serviceCidrs,
      ...(cluster.cni !== 'flannel' && { cni: { name: 'none' } }),
    },
    ...(cluster.disabled.includes('cloud-controller') && node.machine && { externalCloudProvider: { enabled: true } }),
  };
  if (node.role === 'worker') return shared;

  const { issuer = endpointOf(cluster, assignment) } = assignment.fixed;
  return {
    ...shared,
    allowSchedulingOnControlPlanes: takesPods(node),
    apiServer: {
      certSANs: unique([cluster.vip?.address, ...cluster.apiNames, node.address].filter(isDefined)).sort(),
      // Talos uses the endpoint as the token issuer, so a new endpoint would invalidate the token of every pod.
      ...(issuer !== endpointOf(cluster, assignment) && {
        extraArgs: { 'service-account-issuer': issuer, 'api-audiences': issuer },
      }),
    },
    ...(advertisedSubnets.length > 0 && { etcd: { advertisedSubnets } }),
    ...(cluster.disabled.includes('kube-proxy') && { proxy: { disabled: true } }),
  };
}

/** Talos asks for DHCP on every link until one has a LinkConfig. An alias or a VIP does not change that. */
function networkOf({ nodeSettings, attachment: { link, nodeIp } }: PatchInput): object[] {
  const { cluster, node, network } = nodeSettings;
  const vip = vipAnnouncedBy(cluster, node);
  if (!vip && !network) return [];
  // A link's name may change, unlike its MAC. But a link has only one alias, so the user's alias takes precedence.
  const mac = userDocuments(nodeSettings).some(({ kind }) => kind === 'LinkAliasConfig') ? undefined : link.mac;
  const name = mac ? ALIAS : link.name;
  const { subnet = '', gateway, nameservers = [] } = network ?? {};
  const address = `${nodeIp}/${subnet.split('/')[1] ?? ''}`;
  return [
    mac && document('LinkAliasConfig', { name, selector: { match: `mac(link.permanent_addr) == "${mac}"` } }),
    network && document('LinkConfig', { name, addresses: [{ address }], routes: [{ gateway }] }),
    nameservers.length > 0 &&
      document('ResolverConfig', { nameservers: nameservers.map((server) => ({ address: server })) }),
    vip && document('Layer2VIPConfig', { name: vip, link: name }),
  ].filter((one) => typeof one === 'object');
}

/** Renders a node's patches without talosctl or the node. What only the node knows is shown in angle brackets. */
export function renderPatchesOffline(
  cluster: ClusterSpec,
  options: TalosOptions,
  node: NodeSpec,
): { path: string; content: string }[] {
  const nodeSettings = nodeSettingsOf(cluster, options, node);
  const { version = PINNED_TALOS, secureBoot = false, schematic, installDisk } = nodeSettings;
  const platform = node.machine ? 'nocloud' : 'metal';
  const schematicId = typeof schematic === 'string' ? schematic : '<schematic>';
  const controlPlaneIps = cluster.nodes.filter(({ role }) => role === 'control-plane').map(({ address }) => address);
  const patches = patchesOf({
    nodeSettings,
    platform,
    talosVersion: version,
    assignment: offlineAssignment(node, cluster.version ?? PINNED_KUBERNETES, controlPlaneIps),
    attachment: {
      link: { name: node.interface?.name ?? '<link>', mac: node.interface?.mac ?? '<mac>' },
      nodeIp: node.nodeIp ?? (familyOf(node.address) ? node.address : '<address>'),
      subnet: undefined,
    },
    disk: installDisk?.path ?? '<disk>',
    installer: installerOf({ version, platform, secureBoot, schematic: schematicId }),
  });
  return patches.map(({ name, text }) => ({ path: name, content: `${text.trimEnd()}\n` }));
}
