// The security groups and ports that the settings ask for. Pure.
import { API_PORT } from '../../cluster/spec.ts';
import { unique } from '../../system/collections.ts';
import { blocksOf } from './ranges.ts';
import type { Rule } from './resources.ts';
import { ADMIN_HOST, adminHostOf, allSpecs, serviceRanges, type OpenStackOptions, type VmSpec } from './vm-spec.ts';

export const SSH_PORT = 22;
const API_VIP = 'api.vip';

export type Group = 'inside' | 'login' | 'api';

export function rulesOf({ settings, systemPort = SSH_PORT }: OpenStackOptions): Record<Group, Rule[]> {
  // Neutron adds these two rules to each new group.
  const outward = ['IPv4', 'IPv6'].map((ethertype): Rule => ({ direction: 'egress', ethertype }));
  const from = (range: string): Rule => ({ direction: 'ingress', ethertype: 'IPv4', remote_ip_prefix: range });
  const open = (port: number): Rule[] =>
    unique(settings['allow-from']).map((range) => ({
      ...from(range),
      protocol: 'tcp',
      port_range_min: port,
      port_range_max: port,
    }));
  return {
    inside: [...outward, from(settings.subnet)],
    login: [...outward, ...open(systemPort)],
    api: [...outward, ...open(API_PORT)],
  };
}

/** Two rules have the same description exactly when they allow the same traffic. */
export function describeRule(rule: Rule): string {
  const { direction, ethertype, protocol, port_range_min: lowest, port_range_max: highest } = rule;
  const ports = lowest === highest ? lowest : `${lowest ?? ''}-${highest ?? ''}`;
  const group = rule.remote_group_id ?? rule.remote_address_group_id;
  const range = rule.remote_ip_prefix ?? (ethertype === 'IPv6' ? '::/0' : '0.0.0.0/0');
  const what = [protocol ?? 'all', ports].filter((word) => word !== null && word !== undefined).join(' ');
  return `${what} ${direction === 'ingress' ? 'from' : 'to'} ${group ? `the group ${group}` : range}`;
}

export interface PortPlan {
  readonly part: string;
  /** The owner's name in messages. */
  readonly owner: string;
  readonly address: string | undefined;
  readonly groups: readonly Group[];
  /** Neutron drops what a server sends from any address but its own and these. */
  readonly pairs: readonly string[];
  /** The part name of the port's floating IP, if it needs one. */
  readonly floatingIp: string | undefined;
}

/** A port with a floating IP cannot change its address. A new VIP gets a new port, and the floating IP moves to it. */
export const vipPart = (vip: string): string => `${API_VIP}.${vip}`;

export function portsOf(options: OpenStackOptions): PortPlan[] {
  const { vip } = options;
  const services = serviceRanges(options).flatMap(blocksOf);
  const portOf = ({ key, role, address }: VmSpec): PortPlan => {
    const isPublic = role === ADMIN_HOST || !adminHostOf(options);
    const isControlPlane = role === 'control-plane';
    const groups: Group[] = ['inside'];
    if (isPublic) groups.push('login');
    if (isControlPlane) groups.push('api');
    const pairs = role === ADMIN_HOST ? [] : [...(isControlPlane && vip ? [vip] : []), ...services];
    return { part: key, owner: key, address, groups, pairs, floatingIp: isPublic ? key : undefined };
  };
  const ofVip = (address: string): PortPlan => ({
    part: vipPart(address),
    owner: 'api-vip',
    address,
    groups: ['inside', 'api'],
    pairs: [],
    floatingIp: API_VIP,
  });
  return [...allSpecs(options).map(portOf), ...(vip ? [ofVip(vip)] : [])];
}
