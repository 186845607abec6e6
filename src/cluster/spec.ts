import { hostPort } from '../system/address.ts';
import type { Login } from '../system/ssh/connect.ts';
import { sha256 } from '../system/text.ts';
import type { PodPool } from './pod-subnets.ts';

export const API_PORT = 6443;

export const NODE_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

export const ROLES = ['control-plane', 'worker'] as const;

export type Role = (typeof ROLES)[number];

export interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

/** A node as the user lists it. */
export interface NodeSpec extends Login {
  readonly role: Role;
  readonly name?: string;
  readonly nodeIp?: string;
  readonly interface?: { readonly name?: string; readonly mac?: string };
  /** The node's key at the machine source, if it is a virtual machine. */
  readonly machine?: string | undefined;
  /** Its address comes from DHCP and is not known yet, so `address` leads nowhere. */
  readonly leased?: boolean;
  /** `address` is not its own, but leads to `nodeIp`, as a floating IP does. */
  readonly behindNat?: boolean;
  readonly away: boolean;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Taint[];
}

export interface Vip {
  readonly address: string;
  /** False when something else serves the address. */
  readonly managed: boolean;
}

export interface Hook {
  readonly run: string;
  readonly roles: readonly Role[];
}

/** A built-in component of a distribution that can be turned off. */
export type Component = 'cloud-controller' | 'kube-proxy' | 'local-storage' | 'servicelb' | 'traefik';

/** Something that an add-on needs on every host. `met` and `works` are shell conditions. */
export interface HostNeed {
  readonly what: string;
  readonly met: string;
  readonly script: string;
  /** A condition that no script can make true, and the warning for a host on which it is false. */
  readonly works?: string;
  readonly otherwise?: string;
}

/** The cluster as the user wants it. */
export interface ClusterSpec {
  readonly name: string;
  /** Only the machines are wanted, without Kubernetes. */
  readonly bare: boolean;
  readonly version?: string;
  readonly nodes: readonly NodeSpec[];
  readonly vip?: Vip;
  /** Settings that are missing, rather than turned off. What they installed must not be removed. */
  readonly absent: readonly ('workers' | 'api-vip')[];
  readonly apiNames: readonly string[];
  readonly podCidrs: readonly string[];
  readonly serviceCidrs: readonly string[];
  /** The ranges that each node needs a subnet of. */
  readonly podPools?: readonly PodPool[];
  readonly cni: 'flannel' | 'cilium' | 'none';
  readonly disabled: readonly Component[];
  readonly hostNeeds: readonly HostNeed[];
  /** Where add-ons keep volumes on each host. */
  readonly volumeFolders: readonly string[];
  /** The system extensions that add-ons need, on a system without packages. */
  readonly extensions: readonly string[];
  readonly hooks: readonly Hook[];
  /** The login for a node that is not listed, when nothing else says how to reach it. */
  readonly defaultUser: string;
  /** The names of what may be lost. */
  readonly confirm: readonly string[];
  /** The add-ons that the settings turn on or off. `confirm` must distinguish them from a node of the same name. */
  readonly addOnNames: readonly string[];
}

/** Identifies a listed node, whatever address DHCP has given it. */
export function keyOf(node: Pick<NodeSpec, 'name' | 'address' | 'port'>): string {
  return node.name ?? (node.port === 22 ? node.address : hostPort(node));
}

export const CONTROL_PLANE_TAINT: Taint = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };

export function takesPods({ taints }: NodeSpec): boolean {
  return taints.every(({ key }) => key !== CONTROL_PLANE_TAINT.key);
}

/** The API's address, if this node is one of those that take turns to hold it. */
export function vipAnnouncedBy({ vip }: ClusterSpec, { role }: NodeSpec): string | undefined {
  return vip?.managed && role === 'control-plane' ? vip.address : undefined;
}

/** A hook is identified by its text, so it runs again when the text changes. */
export function hookId({ run }: Pick<Hook, 'run'>): string {
  return sha256(run).slice(0, 16);
}

export function formatTaint({ key, value, effect }: Taint): string {
  return `${key}${value ? `=${value}` : ''}:${effect}`;
}
