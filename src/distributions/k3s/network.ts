// Which of a host's addresses and interfaces the node uses. No interface name is ever assumed.
import { z } from 'zod';
import { canonical, contains, familyOf, networkOf } from '../../system/address.ts';
import { isDefined } from '../../system/collections.ts';
import { structured } from '../../system/fields.ts';
import type { NodeSettings } from './node-settings.ts';
import type { K3sMarker } from './marker.ts';
import type { Readings } from './probe.ts';
import type { Attachment } from './render.ts';

const addressInfo = z.object({
  local: z.string(),
  prefixlen: z.number(),
  scope: z.string(),
  temporary: z.boolean().optional(),
  dynamic: z.boolean().optional(),
});
const ipAddressOutput = z.array(
  z.object({ ifname: z.string(), address: z.string().default(''), addr_info: z.array(addressInfo).default([]) }),
);

interface HostAddress {
  readonly ip: string;
  readonly cidr: string;
  readonly interface: string;
  readonly mac: string;
}

export interface Network extends Attachment {
  /** The network of each of nodeIps. */
  readonly subnets: readonly string[];
  readonly addresses: readonly HostAddress[];
  /** Set when the settings ask for an address or interface that the host lacks. The other fields are then guesses. */
  readonly problem?: string;
}

export function chooseNetwork(nodeSettings: NodeSettings, readings: Readings, marker: K3sMarker | undefined): Network {
  const { cluster, node } = nodeSettings;
  const addresses = hostAddresses(readings);
  const guess = { nodeIps: [node.nodeIp ?? node.address], interface: '', subnets: [], addresses } as const;

  const { name, mac } = node.interface ?? {};
  const eligible = addresses
    .filter(({ ip }) => ip !== marker?.vip)
    .filter((address) => (name ?? address.interface) === address.interface && (mac ?? address.mac) === address.mac);
  const where = node.interface ? `the interface ${name ?? mac ?? ''}` : 'the host';
  const held = `It has ${addresses.map(({ ip, interface: link }) => `${ip} on ${link}`).join(', ') || 'no address'}.`;

  const preferred = preferredAddress(nodeSettings, readings, marker, eligible);
  const wanted = node.nodeIp ? `the node-ip ${node.nodeIp}` : 'a usable address';
  if (!preferred) return { ...guess, problem: `${where} lacks ${wanted}. ${held}` };

  const sameLink = eligible.filter((address) => address.interface === preferred.interface);
  const onLink = [preferred, ...sameLink.filter(({ ip }) => ip === marker?.secondIp), ...sameLink];
  const chosen = cluster.podCidrs.map((cidr) => onLink.find(({ ip }) => familyOf(ip) === familyOf(cidr)));
  const [primary, ...others] = chosen.filter(isDefined);
  if (!primary || chosen.includes(undefined)) {
    const family = familyOf(cluster.podCidrs[chosen.indexOf(undefined)] ?? '') ?? '';
    return { ...guess, problem: `${preferred.interface} has no ${family} address, which pod-cidr needs. ${held}` };
  }
  const subnets = [primary, ...others].map(({ cidr }) => networkOf(cidr));
  return { nodeIps: [primary.ip, ...others.map(({ ip }) => ip)], interface: preferred.interface, subnets, addresses };
}

function preferredAddress(
  { cluster: { vip }, node }: NodeSettings,
  readings: Readings,
  marker: K3sMarker | undefined,
  eligible: readonly HostAddress[],
): HostAddress | undefined {
  const find = (ip: string | undefined, among = eligible): HostAddress | undefined =>
    among.find((held) => held.ip === ip);
  if (node.nodeIp) return find(node.nodeIp);

  const reachedAt = canonical(readings.sshConnection.split(' ')[2] ?? '');
  const onVipSubnet = eligible.filter(({ cidr, ip }) => vip && ip !== vip.address && contains(cidr, vip.address));
  const defaultLink = /\bdev (\S+)/.exec(readings.defaultRoutes)?.[1];
  return (
    find(marker?.nodeIp) ??
    find(reachedAt, onVipSubnet) ??
    onVipSubnet[0] ??
    find(reachedAt) ??
    eligible.find((address) => address.interface === defaultLink) ??
    eligible[0]
  );
}

function hostAddresses({ links }: Readings): HostAddress[] {
  return (ipAddressOutput.safeParse(structured(links)).data ?? []).flatMap(({ ifname, address: mac, addr_info }) =>
    addr_info
      .filter(({ scope, temporary }) => scope === 'global' && !temporary)
      // Static addresses come first, since a dynamic one may change.
      .sort((a, b) => Number(a.dynamic ?? false) - Number(b.dynamic ?? false))
      .map(({ local, prefixlen }) => {
        const ip = canonical(local);
        return { ip, cidr: `${ip}/${prefixlen}`, interface: ifname, mac };
      }),
  );
}
