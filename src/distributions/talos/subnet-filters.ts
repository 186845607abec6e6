// The subnet lists that tell the kubelet and etcd which address to use. By default Talos takes the lowest address,
// which may belong to another link, or to a Service that kube-vip announces there.
import { familyOf, overlap, type Family } from '../../system/address.ts';
import { userDocuments, type NodeSettings } from './node-settings.ts';
import { valueAt } from './config-documents.ts';

const KUBELET = ['machine', 'kubelet', 'nodeIP', 'validSubnets'];
const ETCD = ['cluster', 'etcd', 'advertisedSubnets'];

/** Talos reads such a list in order, so the exclusions must come after the entries from the user's patches. */
interface SubnetFilter {
  readonly allowed: readonly string[];
  readonly excluded: readonly string[];
}

const hostCidr = (ip: string): string => `${ip}/${familyOf(ip) === 'IPv6' ? 128 : 32}`;
const everyAddress = (family: Family | undefined): string => (family === 'IPv6' ? '::/0' : '0.0.0.0/0');
const asCidr = (subnet: string): string => (subnet.includes('/') ? subnet : hostCidr(subnet));

function fixedIpOf({ cluster, node, isLeased }: NodeSettings): string | undefined {
  const isUsable = !isLeased && cluster.podCidrs.map(familyOf).includes(familyOf(node.address));
  return node.nodeIp ?? (isUsable ? node.address : undefined);
}

/** With two families, the kubelet needs an address of each, and the API server advertises the first. */
export function kubeletFilter(nodeSettings: NodeSettings): SubnetFilter {
  const families = nodeSettings.cluster.podCidrs.map(familyOf);
  const fixedIp = fixedIpOf(nodeSettings);
  if (!fixedIp) return withoutServices(nodeSettings, KUBELET, families);
  const open = families.filter((family) => family !== familyOf(fixedIp)).map(everyAddress);
  const isSecond = families[1] === familyOf(fixedIp);
  return {
    allowed: isSecond ? [...open, hostCidr(fixedIp)] : [hostCidr(fixedIp), ...open],
    excluded: servicesIn(nodeSettings, open),
  };
}

export function etcdFilter(nodeSettings: NodeSettings): SubnetFilter {
  if (nodeSettings.node.role === 'worker') return { allowed: [], excluded: [] };
  const fixedIp = fixedIpOf(nodeSettings);
  if (fixedIp) return { allowed: [hostCidr(fixedIp)], excluded: [] };
  return withoutServices(nodeSettings, ETCD, nodeSettings.cluster.podCidrs.slice(0, 1).map(familyOf));
}

/** Subnets that the user's patches give are not widened. */
function withoutServices(
  nodeSettings: NodeSettings,
  keys: readonly string[],
  families: readonly (Family | undefined)[],
): SubnetFilter {
  const given = userDocuments(nodeSettings)
    .flatMap((document) => valueAt([document], ...keys))
    .filter((subnet): subnet is string => typeof subnet === 'string' && familyOf(subnet) !== undefined);
  if (given.length > 0) return { allowed: [], excluded: servicesIn(nodeSettings, given.map(asCidr)) };
  const open = families.map(everyAddress);
  const excluded = servicesIn(nodeSettings, open);
  return { allowed: excluded.length > 0 ? open : [], excluded };
}

function servicesIn({ loadBalancerCidrs }: NodeSettings, subnets: readonly string[]): string[] {
  return loadBalancerCidrs.filter((cidr) => subnets.some((subnet) => overlap(subnet, cidr))).map((cidr) => `!${cidr}`);
}
