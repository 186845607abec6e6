// The settings fit their pod range, but a running cluster may have more Nodes than are listed, or larger subnets.
import { overlap } from '../../system/address.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Registration } from '../api/nodes.ts';
import { capacityOf, prefixOf, type PodPool } from '../pod-subnets.ts';
import type { ClusterSpec } from '../spec.ts';
import { isJoining, namesOf, type Survey } from '../surveyed.ts';
import { isAtWork } from './node-removals.ts';

export function exhaustedPodRange({ podPools = [] }: ClusterSpec, { nodes, unlistedNodes, live }: Survey): Problem[] {
  const newcomers = nodes.filter((node) => isJoining(node) && !node.registration);
  if (!live || newcomers.length === 0) return [];
  // A node that is down is removed before the joins, and one that works only after them.
  const freed = unlistedNodes
    .filter((node) => !isAtWork(node) && node.registration?.managed)
    .map(({ knownAs }) => knownAs);
  const staying = live.registrations.filter(({ name }) => !freed.includes(name));
  const freeIn = (pool: PodPool): number =>
    Math.max(Math.floor(staying.reduce((free, node) => free - subnetsTaken(pool, node), capacityOf(pool))), 0);

  const full = podPools.find((pool) => freeIn(pool) < newcomers.length);
  if (!full) return [];
  const message =
    `${full.cidr} has room for ${freeIn(full)} more of the nodes' /${full.nodePrefix} subnets beside the cluster's ` +
    `${staying.length} Nodes, which is too few for ${andList(namesOf(newcomers))}. Remove a node in an earlier run.`;
  return [{ subject: 'pod-cidr', message }];
}

/** A Node keeps the subnet that it got under an earlier mask size. */
function subnetsTaken({ cidr, nodePrefix, allocator }: PodPool, { podCidrs }: Registration): number {
  const own = allocator === 'kubernetes' ? podCidrs?.find((subnet) => overlap(cidr, subnet)) : undefined;
  return own ? 2 ** (nodePrefix - prefixOf(own)) : 1;
}
