// Each node takes one subnet of the pods' range. A node that gets none never runs a pod.
import { familyOf } from '../system/address.ts';

export interface PodPool {
  readonly cidr: string;
  /** The prefix length of each node's subnet. */
  readonly nodePrefix: number;
  /** Kubernetes writes a node's subnet into its Node. Cilium keeps its own records. */
  readonly allocator: 'kubernetes' | 'cilium';
}

export function prefixOf(cidr: string): number {
  return Number(cidr.split('/')[1]);
}

export function hostBits(cidr: string): number {
  return (familyOf(cidr) === 'IPv4' ? 32 : 128) - prefixOf(cidr);
}

/** How many nodes the pool has room for. */
export function capacityOf({ cidr, nodePrefix }: PodPool): number {
  return 2 ** (nodePrefix - prefixOf(cidr));
}
