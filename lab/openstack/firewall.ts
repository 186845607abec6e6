// A router's address translation, and the security groups of the ports behind it, as nftables rules.
import type { FloatingIp, NeutronState, Port, Rule } from './neutron-state.ts';

export interface Wiring {
  gateway: Port;
  interfaces: Port[];
  floatingIps: FloatingIp[];
  snat: boolean;
}

const protocolNumbers: Record<string, number> = { icmp: 1, ipip: 4, tcp: 6, udp: 17, gre: 47, vrrp: 112, sctp: 132 };

const belongsToServer = ({ owner }: Port): boolean => owner.startsWith('compute:');
const setOf = (addresses: string[]): string => `{ ${addresses.join(', ')} }`;

/** Undefined for a protocol that the lab does not know, which then stays blocked. */
function trafficOf({ protocol, min, max }: Rule): string | undefined {
  if (protocol === null || protocol === '0') return '';
  const number = protocolNumbers[protocol] ?? Number(protocol);
  if (Number.isNaN(number)) return undefined;
  if (min === null) return `meta l4proto ${number}`;
  if (number !== protocolNumbers.icmp) return `meta l4proto ${number} th dport ${min}-${max ?? min}`;
  return max === null ? `icmp type ${min}` : `icmp type ${min} icmp code ${max}`;
}

function peersOf({ remoteGroup, remotePrefix }: Rule, ports: Port[]): string[] {
  if (!remoteGroup) return [remotePrefix ?? '0.0.0.0/0'];
  const members = ports.filter(({ groups }) => groups.includes(remoteGroup));
  return members.flatMap(({ address, pairs }) => [address, ...pairs]);
}

function filter(direction: Rule['direction'], { interfaces }: Wiring, { ports, rules }: NeutronState): string[] {
  const [own, remote] = direction === 'ingress' ? ['daddr', 'saddr'] : ['saddr', 'daddr'];
  const servers = ports.filter(
    (port) => belongsToServer(port) && interfaces.some(({ network }) => network === port.network),
  );
  const allow = (port: Port, address: string): string[] => {
    if (!port.secured) return [`ip ${own} ${address} accept`];
    return rules
      .filter((rule) => rule.direction === direction && port.groups.includes(rule.group))
      .flatMap((rule) => {
        const [traffic, peers] = [trafficOf(rule), peersOf(rule, ports)];
        if (traffic === undefined || peers.length === 0) return [];
        return `ip ${own} ${address} ip ${remote} ${setOf(peers)} ${traffic} accept`;
      });
  };
  return [
    'ct state established,related accept',
    ...servers.flatMap((port) => [...allow(port, port.address), `ip ${own} ${port.address} drop`]),
    // Any other address, such as a VIP, gets the rules of the ports that may use it.
    ...servers.flatMap((port) => (port.secured ? port.pairs : [port.cidr]).flatMap((pair) => allow(port, pair))),
    'drop',
  ];
}

function chain(name: string, hook: string, rules: string[]): string {
  return [`chain ${name} {`, `type ${hook};`, ...rules, '}'].join('\n');
}

export function rulesetOf(wiring: Wiring, state: NeutronState): string {
  const { gateway, floatingIps, snat } = wiring;
  const translateSources = [
    // What one server sends to another's floating IP arrives from a public address too.
    'oifname != "gateway" ct status ! dnat accept',
    ...floatingIps.map(({ address, fixed }) => `ip saddr ${fixed} snat to ${address}`),
    ...(snat ? [`iifname != "gateway" snat to ${gateway.address}`] : []),
  ];
  const chains = [
    chain('leaving', 'filter hook prerouting priority dstnat - 1', [
      'iifname { "gateway", "lo" } accept',
      ...filter('egress', wiring, state),
    ]),
    chain(
      'destinations',
      'nat hook prerouting priority dstnat',
      floatingIps.map(({ address, fixed }) => `ip daddr ${address} dnat to ${fixed}`),
    ),
    chain('sources', 'nat hook postrouting priority srcnat', translateSources),
    // After the translation, because that is what a port sees.
    chain('arriving', 'filter hook postrouting priority srcnat + 1', [
      'oifname { "gateway", "lo" } accept',
      ...filter('ingress', wiring, state),
    ]),
  ];
  return ['flush ruleset', 'table ip neutron {', ...chains, '}\n'].join('\n');
}
