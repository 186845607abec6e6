// Checks the pod and Service CIDRs as Kubernetes will. They cannot change once a cluster exists.
import semver from 'semver';
import { hostBits, prefixOf } from '../cluster/pod-subnets.ts';
import type { ClusterConfig, ConfigValue, NodeConfig } from '../definitions/node-config.ts';
import { canonical, contains, countUp, familyOf, overlap, withoutPrefix, type Family } from '../system/address.ts';
import { isDefined } from '../system/collections.ts';
import { issue, type Issues } from '../system/fields.ts';
import { distributionOf } from './definitions.ts';
import { expandNodes } from './node-groups.ts';
import type { PartialSettings } from './schema.ts';

const DEFAULT_CIDRS = {
  IPv4: { pods: '10.42.0.0/16', services: '10.43.0.0/16' },
  IPv6: { pods: 'fd00:42::/56', services: 'fd00:43::/112' },
};

/** Kubernetes refuses a pod's address in these as an endpoint of a Service: loopback, link-local and multicast. */
const SPECIAL_RANGES = ['127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/4', 'fe80::/10', 'ff00::/8'];

export function cidrsOf(settings: PartialSettings): { podCidrs: string[]; serviceCidrs: string[] } {
  const { 'pod-cidr': pods, 'service-cidr': services, 'api-vip': vip } = settings;
  const controlPlanes = expandNodes({ ...settings, workers: [] });
  const addresses = vip?.managed ? [vip.address] : controlPlanes.map((node) => node['node-ip'] ?? node.address);
  const allIpv6 = addresses.length > 0 && addresses.every((address) => familyOf(address) === 'IPv6');
  const families: Family[] = (pods ?? services)?.map(familyOf).filter(isDefined) ?? [allIpv6 ? 'IPv6' : 'IPv4'];
  return {
    podCidrs: pods ?? families.map((family) => DEFAULT_CIDRS[family].pods),
    serviceCidrs: services ?? families.map((family) => DEFAULT_CIDRS[family].services),
  };
}

export function* rangeIssues(settings: PartialSettings, config: ClusterConfig): Issues {
  const { podCidrs, serviceCidrs } = cidrsOf(settings);
  const inUse = [
    settings['api-vip']?.address,
    ...config.nodes.map(({ node }) => node['node-ip'] ?? node.address),
    settings['ingress-vip'] ?? undefined,
    ...(settings['load-balancer-pool'] ?? []).flatMap(({ first, last }) => [first, last]),
  ].filter(isDefined);
  for (const [key, cidrs] of Object.entries({ 'pod-cidr': podCidrs, 'service-cidr': serviceCidrs })) {
    const families = new Set(cidrs.map(familyOf));
    if (cidrs.length === 0 || families.size < cidrs.length) {
      yield issue([key], 'expected one range, or one of each family');
    }
    for (const cidr of cidrs) {
      const inside = inUse.find((address) => contains(cidr, address));
      if (inside) yield issue([key], `${cidr} holds ${inside}; expected a range that your network does not use`);
    }
  }
  const special = SPECIAL_RANGES.find((range) => podCidrs.some((cidr) => overlap(range, cidr)));
  if (special) yield issue(['pod-cidr'], `overlaps ${special}, whose addresses no Service can lead to`);
  if (podCidrs.map(familyOf).join() !== serviceCidrs.map(familyOf).join()) {
    yield issue(['service-cidr'], 'expected the same address families as pod-cidr, in the same order');
  } else if (podCidrs.some((pods) => serviceCidrs.some((services) => overlap(pods, services)))) {
    const key = settings['service-cidr'] ? 'service-cidr' : 'pod-cidr';
    yield issue([key], `the pods' ${podCidrs.join(', ')} and the Services' ${serviceCidrs.join(', ')} overlap`);
  }
  for (const cidr of serviceCidrs) yield* serviceSizeIssues(settings, config, cidr);
  yield* dnsIssues(config, serviceCidrs);
  for (const node of config.controlPlanes) {
    yield* overriddenRanges(node, podCidrs, serviceCidrs);
    yield* advertisedFamily(node, serviceCidrs);
  }
}

function* serviceSizeIssues(settings: PartialSettings, { shared }: ClusterConfig, cidr: string): Issues {
  const version = distributionOf(settings).kubernetesVersion(settings);
  const isOld = version !== undefined && semver.lt(version, '1.34.0-0');
  const [minBits, maxBits] = [shared?.get('cluster-dns') ? 3 : 4, isOld ? 20 : 64];
  const prefixFor = (bits: number): number => prefixOf(cidr) + hostBits(cidr) - bits;
  if (hostBits(cidr) < minBits) {
    const need = minBits === 3 ? 'Kubernetes needs eight addresses' : "the cluster's DNS takes its tenth address";
    yield issue(['service-cidr'], `${cidr} is too small: ${need}; expected /${prefixFor(minBits)} or larger`);
  } else if (hostBits(cidr) > maxBits) {
    const release = isOld ? 'Kubernetes before 1.34' : 'Kubernetes';
    yield issue(['service-cidr'], `${cidr} is too large for ${release}; expected /${prefixFor(maxBits)} or smaller`);
  }
}

/** If the built-in CoreDNS is disabled, cluster-dns is only the kubelets' resolver, which may have any address. */
function* dnsIssues({ shared }: ClusterConfig, serviceCidrs: readonly string[]): Issues {
  if (!shared || shared.disables('coredns')) return;
  const reserved = serviceCidrs
    .map(withoutPrefix)
    .flatMap((first, index) => (index === 0 ? [first, countUp(first, 1)] : [first]));
  for (const { path, value } of shared.items('cluster-dns')) {
    const address = canonical(value);
    const isInside = serviceCidrs.some((cidr) => contains(cidr, address));
    if (!isInside) yield issue(path, `${address} is not in service-cidr, ${serviceCidrs.join(', ')}`);
    else if (reserved.includes(address)) {
      yield issue(path, `${address} is an address that Kubernetes keeps in service-cidr`);
    }
  }
}

/** A range in the native configuration would override pod-cidr or service-cidr for only some components. */
function* overriddenRanges(config: NodeConfig, podCidrs: readonly string[], serviceCidrs: readonly string[]): Issues {
  const [apiServer, manager] = [config.args('kube-apiserver'), config.args('kube-controller-manager')];
  const flag = 'service-cluster-ip-range';
  yield* differing('pod-cidr', podCidrs, [config.get('cluster-cidr'), manager.get('cluster-cidr')]);
  yield* differing('service-cidr', serviceCidrs, [config.get('service-cidr'), apiServer.get(flag), manager.get(flag)]);
}

function* differing(key: string, cidrs: readonly string[], entries: readonly (ConfigValue | undefined)[]): Issues {
  const wanted = cidrs.join(', ');
  for (const { path, value } of entries.filter(isDefined)) {
    const given = value.split(',').map((cidr) => cidr.trim().replace(/^[^/]*/, canonical));
    if (given.join() !== cidrs.join()) {
      yield issue(path, `sets ${given.join(', ')}, but ${key} is ${wanted}; use ${key}`);
    }
  }
}

function* advertisedFamily(config: NodeConfig, [primary = '']: readonly string[]): Issues {
  const entry = config.get('advertise-address') ?? config.items('node-external-ip')[0];
  if (!entry || familyOf(entry.value) === familyOf(primary)) return;
  yield issue(entry.path, `gives the API an address that is not of the family of the first service-cidr, ${primary}`);
}
