// Changes that the settings ask for and that must not be made.
import { hostPort, withoutPrefix } from '../../system/address.ts';
import { unique } from '../../system/collections.ts';
import { mergedByMessage, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { isToRebuild, type Goal } from '../goal.ts';
import { isDeletable } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  holdsData,
  isControlPlane,
  isSeen,
  isUnheard,
  controlPlanesWithData,
  namesOf,
  type SeenNode,
  type Survey,
} from '../surveyed.ts';
import { hasMoved } from './node-steps.ts';
import { isAtWork, type Vacated } from './node-removals.ts';
import { ABSENT_IS_NOT_OFF, REBUILD_ALL, rebuilding } from './hints.ts';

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
      return [
        { subject: name, message: `is the name of another node, so ${knownAs} cannot take it. Remove that one first.` },
      ];
    }
    if (!isAnotherMachine(node) || isToRebuild(goal, name, spec.address)) return [];
    const message =
      `is empty, but the cluster has a node of that name at ${registration?.nodeIps[0] ?? member?.address ?? ''}. ` +
      `Give it another name, or let it take that node's place: ${rebuilding([name])}.`;
    return [{ subject: name, message }];
  });
}

/** Clearing a name for an empty host is safe only if the node that had the name was at this very place. */
function isAnotherMachine({ spec, facts, registration, member, machine }: SeenNode): boolean {
  if (facts.holds !== 'nothing' || machine?.remembered) return false;
  const oldIps = registration?.nodeIps ?? (member ? [member.address] : []);
  if (oldIps.length === 0 || facts.addresses.map(withoutPrefix).some((address) => oldIps.includes(address))) {
    return false;
  }
  return !registration?.managed || hostPort(registration.managed) !== hostPort(spec);
}

export function unrebuildable(goal: Goal, { nodes }: Survey, canMakeAnew: boolean): Problem[] {
  return (goal.kind === 'rebuild' ? goal.nodes : []).flatMap((wanted) => {
    const node = nodes.find(({ name, knownAs, spec }) => [name, knownAs, spec.address].includes(wanted));
    if (!node) {
      return [
        {
          subject: 'nodes',
          message: `${wanted} is not a listed node. Name some of ${andList(namesOf(nodes))}, or all.`,
        },
      ];
    }
    if (!isUnheard(node) || (canMakeAnew && isDeletable(node.machine) && !node.spec.away)) return [];
    const message = `cannot be rebuilt: ${node.absence.cause}. Bring it back, or take it off the list and run \`up\`.`;
    return [{ subject: node.name, message }];
  });
}

/** A control plane can leave etcd and come back only while another keeps the data. */
export function irreplaceable({ survey, nodeRemovals }: Vacated): Problem[] {
  const [only, ...others] = controlPlanesWithData(survey).filter((node) => !survey.live || isAtWork(node));
  const successor = nodeRemovals.find(({ node }) => node === only)?.successor;
  const hasHeir = survey.nodes.some(
    (node) => isControlPlane(node) && isSeen(node) && node !== only && node !== successor,
  );
  if (!only || others.length > 0 || hasHeir || !(successor ?? hasMoved(only))) return [];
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
