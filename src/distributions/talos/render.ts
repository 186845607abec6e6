// What this tool lays over the configuration that talosctl generates. Pure: the survey, the steps and `render` use it.
import { CLUSTER_LABEL } from '../../cluster/api/nodes.ts';
import type { Assignment, FixedSettings, RestoreMark } from '../../cluster/distribution.ts';
import { API_PORT, type ClusterSpec } from '../../cluster/spec.ts';
import { familyOf, httpsUrl } from '../../system/address.ts';
import { isDefined, unique } from '../../system/collections.ts';
import type { Blueprint } from './blueprint.ts';
import { textAt, type Document } from './documents.ts';
import type { Attachment } from './hardware.ts';
import { formatNote, MARKER, RESTORE_MARK } from './marker.ts';

const ALIAS = 'net0';
const USER_VOLUME = /^\/var\/mnt\/([^/]+)/;

export interface Rendering {
  readonly blueprint: Blueprint;
  readonly assignment: Assignment;
  readonly attachment: Attachment;
  readonly platform: string;
  readonly disk: string;
  readonly installer: string;
  readonly mark?: RestoreMark | undefined;
}

export function endpointOf({ vip, apiNames }: ClusterSpec, { controlPlaneIps }: Assignment): string {
  return httpsUrl({ address: vip?.address ?? apiNames[0] ?? controlPlaneIps[0] ?? '', port: API_PORT });
}

/** By the names under which the user sets them. */
export function fixedSettings({ podCidrs, serviceCidrs, cni }: ClusterSpec): FixedSettings {
  return { 'pod-cidr': podCidrs.join(), 'service-cidr': serviceCidrs.join(), cni: cni === 'flannel' ? cni : 'none' };
}

/** Also what later nodes take over from this one. */
export function fixedAsFound(config: readonly Document[]): FixedSettings {
  const issuer = textAt(config, 'cluster', 'apiServer', 'extraArgs', 'service-account-issuer');
  return {
    'pod-cidr': textAt(config, 'cluster', 'network', 'podSubnets') ?? '10.244.0.0/16',
    'service-cidr': textAt(config, 'cluster', 'network', 'serviceSubnets') ?? '10.96.0.0/12',
    cni: (textAt(config, 'cluster', 'network', 'cni', 'name') ?? 'flannel') === 'flannel' ? 'flannel' : 'none',
    issuer: issuer ?? textAt(config, 'cluster', 'controlPlane', 'endpoint') ?? '',
  };
}

export function renderPatch(rendering: Rendering): object[] {
  const { blueprint, assignment } = rendering;
  const volumes = unique(blueprint.cluster.volumeFolders.flatMap((folder) => USER_VOLUME.exec(folder)?.[1] ?? []));
  return [
    { machine: machineOf(rendering), cluster: clusterOf(rendering) },
    document('HostnameConfig', { hostname: assignment.name, auto: 'off' }),
    ...networkOf(rendering),
    ...volumes.map((name) => document('UserVolumeConfig', { name, volumeType: 'directory' })),
  ];
}

const document = (kind: string, fields: object): object => ({ apiVersion: 'v1alpha1', kind, ...fields });
const alone = (ip: string): string[] => [`${ip}/${familyOf(ip) === 'IPv6' ? 128 : 32}`];

function takesPods({ node }: Blueprint): boolean {
  return !node.taints.some(({ key }) => key === 'node-role.kubernetes.io/control-plane');
}

function machineOf({ blueprint, assignment: { name }, disk, installer, mark }: Rendering): object {
  const { cluster, node } = blueprint;
  const isControlPlane = node.role === 'control-plane';
  return {
    install: { disk, image: installer },
    ...(familyOf(node.address) === undefined && { certSANs: [node.address] }),
    ...(node.nodeIp && { kubelet: { nodeIP: { validSubnets: alone(node.nodeIp) } } }),
    nodeLabels: {
      // A Node that registers by itself, as that of a removed machine may, is known by this.
      [CLUSTER_LABEL]: cluster.name,
      ...(isControlPlane &&
        takesPods(blueprint) && { 'node.kubernetes.io/exclude-from-external-load-balancers': { $patch: 'delete' } }),
    },
    nodeAnnotations: {
      [MARKER]: formatNote({ cluster: cluster.name, name, vip: isControlPlane ? cluster.vip?.address : undefined }),
      ...(mark && { [RESTORE_MARK]: formatNote({ source: mark.source, at: mark.at, phase: mark.phase }) }),
    },
  };
}

function clusterOf({ blueprint, assignment }: Rendering): object {
  const { cluster, node } = blueprint;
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
    allowSchedulingOnControlPlanes: takesPods(blueprint),
    apiServer: {
      certSANs: unique([cluster.vip?.address, ...cluster.apiNames, node.address].filter(isDefined)).sort(),
      // Talos signs tokens in the endpoint's name, so a new endpoint would void those of every pod.
      ...(issuer !== endpointOf(cluster, assignment) && {
        extraArgs: { 'service-account-issuer': issuer, 'api-audiences': issuer },
      }),
    },
    ...(node.nodeIp && { etcd: { advertisedSubnets: alone(node.nodeIp) } }),
    ...(cluster.disabled.includes('kube-proxy') && { proxy: { disabled: true } }),
  };
}

/** Without any document for a link, Talos asks for DHCP on all. A physical link is known by its MAC, as its name may change. */
function networkOf({
  blueprint: { cluster, node, network },
  attachment: { link, nodeIp },
  platform,
}: Rendering): object[] {
  const vip = cluster.vip?.managed && node.role === 'control-plane' ? cluster.vip.address : undefined;
  if (!vip && !network) return [];
  const name = link.mac ? ALIAS : link.name;
  const { subnet = '', gateway, nameservers = [] } = network ?? {};
  const address = `${nodeIp}/${subnet.split('/')[1] ?? ''}`;
  return [
    link.mac && document('LinkAliasConfig', { name, selector: { match: `mac(link.permanent_addr) == "${link.mac}"` } }),
    network && document('LinkConfig', { name, addresses: [{ address }], routes: [{ gateway }] }),
    // Any other platform brings its own addresses, and the user's patches those of a link that they have made.
    !network && link.mac && platform === 'metal' && document('DHCPv4Config', { name }),
    nameservers.length > 0 &&
      document('ResolverConfig', { nameservers: nameservers.map((server) => ({ address: server })) }),
    vip && document('Layer2VIPConfig', { name: vip, link: name }),
  ].filter((one) => typeof one === 'object');
}
