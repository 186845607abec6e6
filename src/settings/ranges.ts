// Checks the pod and Service CIDRs as Kubernetes will. They cannot change once a cluster exists.
import semver from 'semver';
import { hostBits, prefixOf } from '../cluster/pod-subnets.ts';
import { issueAt, type ClusterConfig, type ConfigValue, type NodeConfig } from '../definitions/node-config.ts';
import { canonical, contains, countUp, familyOf, overlap, withoutPrefix, type Family } from '../system/address.ts';
import { isDefined } from '../system/collections.ts';
import { issue, type Issue } from '../system/fields.ts';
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

export function rangeIssues(settings: PartialSettings, config: ClusterConfig): Issue[] {
  const { podCidrs, serviceCidrs } = cidrsOf(settings);
  const inUse = [
    settings['api-vip']?.address,
    ...config.nodes.map(({ node }) => node['node-ip'] ?? node.address),
    settings['ingress-vip'] ?? undefined,
    ...(settings['load-balancer-pool'] ?? []).flatMap(({ first, last }) => [first, last]),
  ].filter(isDefined);
  const issuesOf = (key: string, cidrs: readonly string[]): Issue[] => {
    const families = new Set(cidrs.map(familyOf));
    return [
      ...issue([key], cidrs.length === 0 || families.size < cidrs.length, 'expected one range, or one of each family'),
      ...cidrs.flatMap((cidr) => {
        const inside = inUse.find((address) => contains(cidr, address));
        return issue([key], inside, `${cidr} holds ${inside ?? ''}; expected a range that your network does not use`);
      }),
    ];
  };
  const special = SPECIAL_RANGES.find((range) => podCidrs.some((cidr) => overlap(range, cidr)));
  const sameFamilies = podCidrs.map(familyOf).join() === serviceCidrs.map(familyOf).join();

  return [
    ...issuesOf('pod-cidr', podCidrs),
    ...issuesOf('service-cidr', serviceCidrs),
    ...issue(['pod-cidr'], special, `overlaps ${special ?? ''}, whose addresses no Service can lead to`),
    ...issue(['service-cidr'], !sameFamilies, 'expected the same address families as pod-cidr, in the same order'),
    ...issue(
      [settings['service-cidr'] ? 'service-cidr' : 'pod-cidr'],
      sameFamilies && podCidrs.some((pods) => serviceCidrs.some((services) => overlap(pods, services))),
      `the pods' ${podCidrs.join(', ')} and the Services' ${serviceCidrs.join(', ')} overlap`,
    ),
    ...serviceCidrs.flatMap((cidr) => serviceSizeIssues(settings, config, cidr)),
    ...dnsIssues(config, serviceCidrs),
    ...config.controlPlanes.flatMap((node) => [
      ...overriddenRanges(node, podCidrs, serviceCidrs),
      ...advertisedFamily(node, serviceCidrs),
    ]),
  ];
}

function serviceSizeIssues(settings: PartialSettings, { shared }: ClusterConfig, cidr: string): Issue[] {
  const version = distributionOf(settings).kubernetesVersion(settings);
  const isOld = version !== undefined && semver.lt(version, '1.34.0-0');
  const [least, most] = [shared?.get('cluster-dns') ? 3 : 4, isOld ? 20 : 64];
  const prefixFor = (bits: number): number => prefixOf(cidr) + hostBits(cidr) - bits;
  const need = least === 3 ? 'Kubernetes needs eight addresses' : "the cluster's DNS takes its tenth address";
  return [
    ...issue(
      ['service-cidr'],
      hostBits(cidr) < least,
      `${cidr} is too small: ${need}; expected /${prefixFor(least)} or larger`,
    ),
    ...issue(
      ['service-cidr'],
      hostBits(cidr) > most,
      `${cidr} is too large for Kubernetes${isOld ? ' before 1.34' : ''}; expected /${prefixFor(most)} or smaller`,
    ),
  ];
}

/** If the built-in CoreDNS is disabled, cluster-dns is only the kubelets' resolver, which may have any address. */
function dnsIssues(config: ClusterConfig, serviceCidrs: readonly string[]): Issue[] {
  const entries = config.shared?.disables('coredns') ? [] : (config.shared?.items('cluster-dns') ?? []);
  const reserved = serviceCidrs
    .map(withoutPrefix)
    .flatMap((first, index) => (index === 0 ? [first, countUp(first, 1)] : [first]));
  return entries.flatMap((entry) => {
    const address = canonical(entry.value);
    if (!serviceCidrs.some((cidr) => contains(cidr, address))) {
      return issueAt(entry, `${address} is not in service-cidr, ${serviceCidrs.join(', ')}`);
    }
    return issueAt(
      reserved.includes(address) && entry,
      `${address} is an address that Kubernetes keeps in service-cidr`,
    );
  });
}

/** A range in the native configuration would override pod-cidr or service-cidr for only some components. */
function overriddenRanges(config: NodeConfig, podCidrs: readonly string[], serviceCidrs: readonly string[]): Issue[] {
  const manager = config.args('kube-controller-manager');
  const differing = (entries: readonly (ConfigValue | undefined)[], key: string, cidrs: readonly string[]): Issue[] =>
    entries.filter(isDefined).flatMap((entry) => {
      const given = entry.value.split(',').map((cidr) => cidr.trim().replace(/^[^/]*/, canonical));
      return issueAt(
        given.join() !== cidrs.join() && entry,
        `sets ${given.join(', ')}, but ${key} is ${cidrs.join(', ')}; use ${key}`,
      );
    });
  const flag = 'service-cluster-ip-range';
  return [
    ...differing([config.get('cluster-cidr'), manager.get('cluster-cidr')], 'pod-cidr', podCidrs),
    ...differing(
      [config.get('service-cidr'), config.args('kube-apiserver').get(flag), manager.get(flag)],
      'service-cidr',
      serviceCidrs,
    ),
  ];
}

function advertisedFamily(config: NodeConfig, [primary = '']: readonly string[]): Issue[] {
  const entry = config.get('advertise-address') ?? config.items('node-external-ip')[0];
  return issueAt(
    entry && familyOf(entry.value) !== familyOf(primary) && entry,
    `gives the API an address that is not of the family of the first service-cidr, ${primary}`,
  );
}
