// Refuses changes that the settings ask for, but that are unsafe or impossible.
import { hostPort, withoutPrefix } from '../../system/address.ts';
import { unique } from '../../system/collections.ts';
import { mergedByMessage, warning, type Finding, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { AddressLoss } from '../distribution.ts';
import { isToRebuild, type Goal } from '../goal.ts';
import { isDeletable } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import { controlPlanesWithData, holdsData, isControlPlane, isSeen, isUnreachable, namesOf } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { ABSENT_IS_NOT_OFF, REBUILD_ALL, rebuilding } from './hints.ts';
import { isActive, type Removals } from './node-removals.ts';
import { hasMoved } from './node-steps.ts';

const ADDRESS_LOSS = 'wiping it erases its static address';

export function absentSettings({ absent }: ClusterSpec, { nodes, unlistedNodes }: Survey): Problem[] {
  const workers = unlistedNodes.filter(
    (node) => !isControlPlane(node) && (node.registration?.managed ?? !node.registration),
  );
  const vip = nodes.find((node) => holdsData(node) && node.facts.marker?.vip)?.facts?.marker?.vip;
  const installed = { workers: andList(namesOf(workers)), 'api-vip': vip };
  return absent.flatMap((key) =>
    installed[key]
      ? [{ subject: key, message: `is absent or empty, but the cluster has ${installed[key]}. ${ABSENT_IS_NOT_OFF}` }]
      : [],
  );
}

export function takenNames(goal: Goal, { nodes, live }: Survey): Problem[] {
  return nodes.filter(isSeen).flatMap((node) => {
    const { name, knownAs, spec, registration, member } = node;
    if (name !== knownAs && live?.registrations.some((other) => other.name === name)) {
      const message = `is the name of another node, so ${knownAs} cannot take it. Remove that one first.`;
      return [{ subject: name, message }];
    }
    if (!isAnotherMachine(node) || isToRebuild(goal, name, spec.address)) return [];
    const message =
      `is empty, but the cluster has a node of that name at ${registration?.nodeIps[0] ?? member?.address ?? ''}. ` +
      `Give it another name, or let it take that node's place: ${rebuilding([name])}.`;
    return [{ subject: name, message }];
  });
}

/** An empty host may take over a node's name only if that node had the same address. */
function isAnotherMachine({ spec, facts, registration, member, machine }: SeenNode): boolean {
  if (facts.holds !== 'nothing' || machine?.remembered) return false;
  const oldIps = registration?.nodeIps ?? (member ? [member.address] : []);
  if (oldIps.length === 0 || facts.addresses.map(withoutPrefix).some((address) => oldIps.includes(address))) {
    return false;
  }
  return !registration?.managed || hostPort(registration.managed) !== hostPort(spec);
}

export function rebuildRefusals(goal: Goal, { nodes }: Survey, canRecreate: boolean): Problem[] {
  return (goal.kind === 'rebuild' ? goal.nodes : []).flatMap((wanted) => {
    const node = nodes.find(({ name, knownAs, spec }) => [name, knownAs, spec.address].includes(wanted));
    if (!node) {
      const message = `${wanted} is not a listed node. Name some of ${andList(namesOf(nodes))}, or all.`;
      return [{ subject: 'nodes', message }];
    }
    if (!isUnreachable(node) || (canRecreate && isDeletable(node.machine) && !node.spec.away)) return [];
    const message = `cannot be rebuilt: ${node.absence.cause}. Bring it back, or take it off the list and run \`up\`.`;
    return [{ subject: node.name, message }];
  });
}

/** A control plane can leave etcd and come back only while another keeps the data. */
export function onlyControlPlane({ survey, nodeRemovals }: Removals): Problem[] {
  const [only, ...others] = controlPlanesWithData(survey).filter((node) => !survey.live || isActive(node));
  const successor = nodeRemovals.find(({ node }) => node === only)?.successor;
  const hasReplacement = survey.nodes.some(
    (node) => isControlPlane(node) && isSeen(node) && node !== only && node !== successor,
  );
  if (!only || others.length > 0 || hasReplacement || !(successor ?? hasMoved(only))) return [];
  const hint = successor
    ? 'Add another first, or make the cluster afresh: `rebuild` with `nodes: all`.'
    : `To move it with its data: \`restore\` with \`snapshot: ${only.name}\`.`;
  return [{ subject: only.name, message: `is the only control plane, so it cannot leave and join again. ${hint}` }];
}

export function immutableChanges({ nodes }: Survey): Problem[] {
  const fixed = nodes.flatMap(({ differences }) => differences.filter(({ effect }) => effect === 'immutable'));
  const impossible = nodes.flatMap(({ name, differences }) =>
    differences.filter(({ effect }) => effect === 'impossible').map(({ what }) => ({ subject: name, message: what })),
  );
  const immutable = unique(fixed.map(({ what }) => what)).map((subject) => ({
    subject,
    message: `differs from what the cluster was made with, and cannot change on a running cluster. ${REBUILD_ALL}`,
  }));
  return [...immutable, ...mergedByMessage(impossible)];
}

/** A host that is wiped to join again must be found afterwards. Refuses those that DHCP is known to put elsewhere. */
export function lostAddresses(nodes: readonly SurveyedNode[]): Problem[] {
  return addressLossesOf(nodes).flatMap(({ name, earlierAddress, advice }) => {
    if (earlierAddress === undefined) return [];
    const message = `${ADDRESS_LOSS}, and DHCP last gave it ${earlierAddress}, so it would not be found again. ${advice}`;
    return [{ subject: name, message }];
  });
}

/** For the other hosts, DHCP may have the same address reserved. */
export function addressWarnings(nodes: readonly SurveyedNode[]): Finding[] {
  return addressLossesOf(nodes)
    .filter(({ earlierAddress }) => earlierAddress === undefined)
    .map(({ name, advice }) =>
      warning(name, `${ADDRESS_LOSS}, so it is found again only if DHCP gives it the same. ${advice}`),
    );
}

function addressLossesOf(nodes: readonly SurveyedNode[]): (AddressLoss & { name: string })[] {
  return nodes.flatMap(({ name, facts, machine }) =>
    facts?.addressLoss && !isDeletable(machine) ? [{ name, ...facts.addressLoss }] : [],
  );
}
