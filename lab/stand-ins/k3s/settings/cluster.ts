import { isIPv6 } from 'node:net';
import ipaddr from 'ipaddr.js';
import { log, notImplemented } from '../../shared/log.ts';
import type { Machine } from './machine.ts';

/** What a server tells the nodes that join it. */
export interface Cluster {
  /** Must be the same on every server. */
  critical: Record<string, unknown> & {
    'cluster-cidr': string[];
    'service-cidr': string[];
    'cluster-dns': string[];
    'cluster-domain': string;
    'flannel-backend': string;
    'disable-cloud-controller': boolean;
  };
  disableKubeProxy: boolean;
}

export const isIPv6Range = (range: string): boolean => range.includes(':');

export const usesFlannel = (cluster: Cluster): boolean => cluster.critical['flannel-backend'] !== 'none';

export function addressInRange(range: string, offset: number): string {
  const bytes = (isIPv6Range(range) ? ipaddr.IPv6 : ipaddr.IPv4).networkAddressFromCIDR(range).toByteArray();
  return ipaddr.fromByteArray(bytes.with(-1, (bytes.at(-1) ?? 0) + offset)).toString();
}

export function loopback(cluster: Cluster): string {
  return isIPv6Range(cluster.critical['service-cidr'][0] ?? '') ? '::1' : '127.0.0.1';
}

export function describeCluster({ options, addresses }: Machine): Cluster {
  const ranges = (name: string, ipv4: string, ipv6: string): string[] => {
    const given = options.items(name);
    const invalid = given.find((range) => !ipaddr.isValidCIDR(range));
    if (invalid) throw new Error(`invalid ${name} ${invalid}: invalid CIDR address`);
    return given.length > 0 ? given : [isIPv6(addresses[0]) ? ipv6 : ipv4];
  };
  const services = ranges('service-cidr', '10.43.0.0/16', 'fd00:43::/112');
  const dns = options.items('cluster-dns');
  const backend = options.text('flannel-backend') ?? 'vxlan';
  if (backend === 'wireguard-native') throw notImplemented('--flannel-backend=wireguard-native');
  if (!['vxlan', 'host-gw', 'none'].includes(backend)) {
    throw new Error(`Cannot configure unknown flannel backend '${backend}'`);
  }
  const switches = `disable-helm-controller disable-network-policy embedded-registry flannel-external-ip
    flannel-ipv6-masq secrets-encryption supervisor-metrics`.split(/\s+/);
  return {
    critical: {
      ...Object.fromEntries(switches.map((name) => [name, options.isOn(name)])),
      'cluster-cidr': ranges('cluster-cidr', '10.42.0.0/16', 'fd00:42::/56'),
      'service-cidr': services,
      'cluster-dns': dns.length > 0 ? dns : services.map((range) => addressInRange(range, 10)),
      'cluster-domain': options.text('cluster-domain') ?? 'cluster.local',
      'flannel-backend': backend,
      'disable-cloud-controller': options.isOn('disable-cloud-controller'),
      'disable-servicelb': options.items('disable').includes('servicelb'),
      'egress-selector-mode': options.text('egress-selector-mode') ?? 'agent',
      'secrets-encryption-provider': options.text('secrets-encryption-provider') ?? 'aescbc',
    },
    disableKubeProxy: options.isOn('disable-kube-proxy'),
  };
}

export function requireSameCriticalValues(ours: Cluster, theirs: Cluster): void {
  const differing = Object.keys(ours.critical).filter(
    (name) => JSON.stringify(ours.critical[name]) !== JSON.stringify(theirs.critical[name]),
  );
  for (const name of differing) log('warning', `critical configuration mismatched: ${name}`);
  if (differing.length > 0) throw new Error('critical configuration value mismatch between servers');
}

export function requireAddressFamilies({ addresses }: Machine, cluster: Cluster): void {
  const ranges = cluster.critical['cluster-cidr'];
  if (ranges.every((range) => addresses.some((address) => isIPv6(address) === isIPv6Range(range)))) return;
  throw new Error(
    `cluster-cidr: [${ranges.join(' ')}] and node-ip: [${addresses.join(' ')}], must share the same IP version (IPv4, IPv6 or dual-stack)`,
  );
}
