// Checks that the new hosts can join. Every failure of every host is listed at once.
import { contains, overlap, withoutPrefix } from '../../system/address.ts';
import { clashes } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Registration } from '../api/nodes.ts';
import type { Facts } from '../distribution.ts';
import { capacityOf, prefixOf, type PodPool } from '../pod-subnets.ts';
import { NODE_NAME, type ClusterSpec } from '../spec.ts';
import { allNodes, controlPlanesOf, isJoining, isSeen, namesOf } from '../survey-queries.ts';
import type { Survey, SurveyedNode } from '../survey.ts';
import { isActive } from './node-removals.ts';

const NAMING_HINT = 'Give names in the list, as in cp1=192.0.2.11.';

export function lockedOut({ nodes }: Survey): Problem[] {
  return nodes.flatMap(({ name, absence }) =>
    absence?.kind === 'locked-out' || absence?.kind === 'new-key' ? [{ subject: name, message: absence.cause }] : [],
  );
}

export function preflightRefusals({ nodes }: Survey, isToJoin: (node: SurveyedNode) => boolean = isJoining): Problem[] {
  return nodes.filter(isToJoin).flatMap(({ name, preflightErrors }) => {
    const badName =
      NODE_NAME.test(name) && name !== 'localhost' ? [] : [`its host name is no usable node name. ${NAMING_HINT}`];
    return [...preflightErrors, ...badName].map((message) => ({ subject: name, message }));
  });
}

export function duplicateHosts({ nodes }: Survey): Problem[] {
  const addressesOf = (group: readonly SurveyedNode[]): string => andList(group.map(({ spec }) => spec.address));
  const sameMachine = clashes(nodes, ({ facts }) => facts?.machineId || undefined)
    .filter(([, group]) => group.some(isJoining))
    .map(([, group]) => ({
      subject: andList(namesOf(group)),
      message:
        `${addressesOf(group)} have the same machine ID. List each machine once. If one is a clone, ` +
        'delete its /etc/machine-id and /var/lib/dbus/machine-id, and run systemd-machine-id-setup; on Talos, give its VM a new UUID.',
    }));
  const sameName = clashes(nodes, ({ name, facts, expectedName }) => (facts || expectedName ? name : undefined)).map(
    ([name, group]) => ({ subject: name, message: `${addressesOf(group)} have the same name. ${NAMING_HINT}` }),
  );
  return [...sameMachine, ...sameName];
}

export function unusableVip({ vip }: ClusterSpec, survey: Survey): Problem[] {
  if (!vip?.managed) return [];
  const problem = (message: string): Problem[] => [{ subject: 'api-vip', message: `${vip.address} ${message}` }];
  const controlPlanes = controlPlanesOf(survey).filter(isSeen);
  const announces = (facts: Facts): boolean => [facts.marker?.vip, ...(facts.vips ?? [])].includes(vip.address);
  const inUse = allNodes(survey).some(({ facts }) => facts && announces(facts));

  const owner = survey.nodes
    .filter(isSeen)
    .find(({ facts }) => !announces(facts) && facts.addresses.map(withoutPrefix).includes(vip.address));
  if (owner) return problem(`is an address of ${owner.name}. Choose one that no machine has.`);

  const elsewhere = controlPlanes.filter(({ facts }) => facts.subnets[0] && !contains(facts.subnets[0], vip.address));
  if (elsewhere.length > 0) {
    const subnets = andList(elsewhere.map(({ name, facts }) => `${name} (${facts.subnets.join(', ')})`));
    return problem(`is not on the subnet of ${subnets}. Choose a free address that all control planes can announce.`);
  }
  if (!inUse && controlPlanes.some(({ facts }) => facts.vipAnswers)) {
    return problem('is taken: another machine answers on it. Choose a free address, outside the range of DHCP.');
  }
  return [];
}

/** The settings fit their pod range, but a running cluster may have more Nodes than are listed, or larger subnets. */
export function exhaustedPodRange({ podPools = [] }: ClusterSpec, { nodes, unlistedNodes, live }: Survey): Problem[] {
  const newcomers = nodes.filter((node) => isJoining(node) && !node.registration);
  if (!live || newcomers.length === 0) return [];
  // An inactive node is removed before the joins, and an active node only after them.
  const freed = unlistedNodes
    .filter((node) => !isActive(node) && node.registration?.managed)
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
