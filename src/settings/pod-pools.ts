// Works out how the pod CIDRs are divided into node subnets, and checks that all nodes fit.
import { isRelease, partsOf, type AddOn } from '../cluster/platform/add-on.ts';
import { capacityOf, hostBits, prefixOf, type PodPool } from '../cluster/pod-subnets.ts';
import { issueAt, isTrue, type ClusterConfig, type ConfigValue, type NodeConfig } from '../definitions/node-config.ts';
import { familyOf } from '../system/address.ts';
import { isDefined, isRecord } from '../system/collections.ts';
import { formatPath, issue, type Issue, type Issues } from '../system/fields.ts';
import { cidrsOf } from './ranges.ts';
import type { PartialSettings } from './schema.ts';

const MASK_FLAG = 'node-cidr-mask-size';
const DEFAULT_NODE_PREFIX = { kubernetes: { IPv4: 24, IPv6: 64 }, cilium: { IPv4: 24, IPv6: 120 } };
/** Both allocators keep a bitmap of the subnets, and limit its size for IPv6. */
const MAX_IPV6_SUBNET_BITS = 16;

interface Pool extends PodPool {
  /** The setting that chooses `nodePrefix`. */
  readonly setBy: string;
  /** The pod network allocates from this pool alone in its family, so the pool limits the number of nodes. */
  readonly isLimit: boolean;
}

/** The pools that limit the number of nodes. With `cni: none` they are unknown. */
export function podPoolsOf(settings: PartialSettings, config: ClusterConfig, addOns: readonly AddOn[]): PodPool[] {
  return poolsOf(settings, config, addOns)
    .filter(({ isLimit }) => isLimit)
    .map(({ cidr, nodePrefix, allocator }) => ({ cidr, nodePrefix, allocator }));
}

export function podPoolIssues(settings: PartialSettings, config: ClusterConfig, addOns: readonly AddOn[]): Issue[] {
  const { podCidrs } = cidrsOf(settings);
  const needsAllocator = usesNodeCidrs(settings, addOns);
  const ofFlags = config.controlPlanes.flatMap((node) =>
    allocates(node)
      ? [...maskFlagIssues(node, podCidrs)]
      : issueAt(
          needsAllocator && node.args('kube-controller-manager').get('allocate-node-cidrs'),
          `with allocate-node-cidrs=false the nodes get no subnets, but cni is ${settings.cni ?? ''}, which needs them`,
        ),
  );
  if (ofFlags.length > 0) return ofFlags;
  const problems = poolsOf(settings, config, addOns).flatMap((pool) => sizeProblem(pool, config.nodes.length) ?? []);
  return problems.map((problem) => issue(['pod-cidr'], problem));
}

function sizeProblem(pool: Pool, nodes: number): string | undefined {
  const { cidr, nodePrefix, setBy, isLimit } = pool;
  const subnetBits = nodePrefix - prefixOf(cidr);
  const each = `each node takes a /${nodePrefix}`;
  const advice = (prefix: number, size: string): string => `expected /${prefix} or ${size}, or another ${setBy}`;
  const enough = advice(nodePrefix - (isLimit ? Math.ceil(Math.log2(Math.max(nodes, 1))) : 0), 'larger');
  if (subnetBits < 0) return `${each}, which does not fit into ${cidr}; ${enough}`;
  if (familyOf(cidr) === 'IPv6' && subnetBits > MAX_IPV6_SUBNET_BITS) {
    return `${each}, and ${cidr} has more of those than can be managed; ${advice(nodePrefix - MAX_IPV6_SUBNET_BITS, 'smaller')}`;
  }
  if (!isLimit) return undefined;
  if (hostBits(cidr) - subnetBits < 2) return `${each}, which has no address for a pod; expected another ${setBy}`;
  const room = capacityOf(pool);
  return nodes > room ? `${each}, so ${cidr} has room for ${room} of the ${nodes} nodes; ${enough}` : undefined;
}

function poolsOf(settings: PartialSettings, { controlPlanes }: ClusterConfig, addOns: readonly AddOn[]): Pool[] {
  const { podCidrs } = cidrsOf(settings);
  const isLimit = usesNodeCidrs(settings, addOns);
  // Any control plane may become the leader, and its allocator must start even if the pod network ignores it.
  const ofKubernetes = controlPlanes.filter(allocates).flatMap((node) =>
    podCidrs.map((cidr): Pool => {
      const family = familyOf(cidr) ?? 'IPv4';
      const flags = maskFlagsOf(node);
      const given = flags.find(({ key }) => [MASK_FLAG, `${MASK_FLAG}-${family.toLowerCase()}`].includes(key));
      const nodePrefix = Number(given?.value ?? DEFAULT_NODE_PREFIX.kubernetes[family]);
      const setBy = given
        ? `${given.key} in ${formatPath(given.path)}`
        : `${MASK_FLAG}-${family.toLowerCase()} for kube-controller-manager`;
      return { cidr, nodePrefix, allocator: 'kubernetes', setBy, isLimit };
    }),
  );
  return [...ofKubernetes, ...ciliumPools(podCidrs, ciliumIpam(addOns))];
}

function allocates(config: NodeConfig): boolean {
  return isTrue(config.args('kube-controller-manager').get('allocate-node-cidrs')?.value ?? 'true');
}

/** The controller manager treats 0 as unset. */
function maskFlagsOf(config: NodeConfig): ConfigValue[] {
  const args = config.args('kube-controller-manager');
  return [MASK_FLAG, `${MASK_FLAG}-ipv4`, `${MASK_FLAG}-ipv6`]
    .map((name) => args.get(name))
    .filter(isDefined)
    .filter(({ value }) => value !== '0');
}

function* maskFlagIssues(config: NodeConfig, podCidrs: readonly string[]): Issues {
  const flags = maskFlagsOf(config);
  const byFamily = podCidrs.map((cidr) => `${MASK_FLAG}-${familyOf(cidr)?.toLowerCase() ?? ''}`);
  const allowed = podCidrs.length === 1 && flags.length === 1 ? [MASK_FLAG, ...byFamily] : byFamily;
  const expected = `with the pod-cidr ${podCidrs.join(', ')}, expected only ${byFamily.join(' and ')}`;
  for (const { key, value, path } of flags) {
    if (!/^\d+$/.test(value)) yield issue(path, `expected a prefix length for ${key}, such as 24`);
    if (!allowed.includes(key)) yield issue(path, `${expected}, not ${key}`);
  }
}

/** The `ipam` values of the Cilium release, with the user's merged in. */
function ciliumIpam(addOns: readonly AddOn[]): Record<string, unknown> | undefined {
  const values = addOns
    .filter(({ name }) => name === 'cilium')
    .flatMap(partsOf)
    .find(isRelease)?.values;
  return isRecord(values) && isRecord(values.ipam) ? values.ipam : undefined;
}

function usesNodeCidrs({ cni }: PartialSettings, addOns: readonly AddOn[]): boolean {
  return cni === 'flannel' || ciliumIpam(addOns)?.mode === 'kubernetes';
}

function ciliumPools(podCidrs: readonly string[], ipam: Record<string, unknown> | undefined): Pool[] {
  if (!ipam || (ipam.mode ?? 'cluster-pool') !== 'cluster-pool' || !isRecord(ipam.operator)) return [];
  const { operator } = ipam;
  return podCidrs.flatMap((cidr): Pool[] => {
    const family = familyOf(cidr) ?? 'IPv4';
    const [listKey, maskKey] = [`clusterPool${family}PodCIDRList`, `clusterPool${family}MaskSize`];
    const listed = [operator[listKey]].flat();
    const nodePrefix = Number(operator[maskKey] ?? DEFAULT_NODE_PREFIX.cilium[family]);
    const setBy = `cilium.values.ipam.operator.${maskKey}`;
    return listed.includes(cidr)
      ? [{ cidr, nodePrefix, allocator: 'cilium', setBy, isLimit: listed.length === 1 }]
      : [];
  });
}
