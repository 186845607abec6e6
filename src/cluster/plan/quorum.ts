// The rules that prevent a second cluster, and that protect etcd's quorum.
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { confirmsNode } from '../confirm.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  allNodes,
  controlPlanesOf,
  controlPlanesWithData,
  hasNoClusterData,
  holdsData,
  isBooting,
  isControlPlane,
  isJoining,
  isSeen,
  isUnreachable,
  namesOf,
  strayMembers,
} from '../survey-queries.ts';
import type { Survey, SurveyedNode } from '../survey.ts';
import { stillBooting } from './findings.ts';
import { RESTORE_OR_REBUILD } from './hints.ts';
import { isActive, unexplainedMembers, type NodeRemoval } from './node-removals.ts';
import { hasMoved, needsNewSystem } from './node-steps.ts';
import type { Job } from './rollout.ts';
import type { Step } from './step.ts';
import { isOutdated } from './upgrade.ts';

/** While no control plane shows a cluster, each that does not answer or is still booting might hold one. */
export function unreachableControlPlanes(survey: Survey): Problem[] {
  if (!hasNoClusterData(survey)) return [];
  const booting = controlPlanesOf(survey)
    .filter(isBooting)
    .map((node) => stillBooting(node, 'It might hold a cluster, so none is founded beside it.'));
  const unreachable = controlPlanesOf(survey)
    .filter(isUnreachable)
    .map(({ name, absence }) => {
      const message =
        `does not answer (${absence.cause}). It might hold a cluster, so none is founded without it. ` +
        'Bring it back, or correct control-planes.';
      return { subject: name, message };
    });
  return [...unreachable, ...booting];
}

export function missingClusterData(spec: ClusterSpec, survey: Survey): Problem[] {
  if (!hasNoClusterData(survey) || controlPlanesOf(survey).some((node) => !node.facts || isBooting(node))) return [];
  // An unlisted node that is still booting shows no sign of having joined, and is wiped before a cluster is founded.
  const formerMembers = [...survey.nodes, ...survey.unlistedNodes.filter((node) => !isBooting(node))].filter(
    (node) => isSeen(node) && (!isJoining(node) || (node.facts.authority !== undefined && !node.facts.founding)),
  );
  if (!survey.record && formerMembers.length === 0) return [];
  const evidence = survey.record
    ? `state knows the cluster ${spec.name}`
    : `${andList(namesOf(formerMembers))} once joined the cluster ${spec.name}`;
  const message =
    `${evidence}, but no control plane holds its data, and a second cluster is never founded in its place. ` +
    `Check the addresses and that every disk is mounted. If the cluster is gone: ${RESTORE_OR_REBUILD}; ` +
    'or start afresh on empty hosts under another cluster-name.';
  return [{ subject: 'cluster', message }];
}

export function lostQuorum(survey: Survey): Problem[] {
  const survivors: SurveyedNode[] = controlPlanesWithData(survey);
  if (survivors.length === 0 || survey.live || survivors.some(({ health }) => health?.voting)) return [];
  const voters = allNodes(survey).filter((node) => isMember(survey, node) && !node.member?.learner);
  const size = voters.length + strayMembers(survey).filter(({ learner }) => !learner).length;
  const missing = voters.filter((node) => !survivors.includes(node) || hasMoved(node) || isAnotherMember(node));
  const left = voters.length - missing.length;
  if (left * 2 > size) return [];

  const message =
    `etcd has lost its quorum: only ${left} of its ${size} members can run (${andList(missing.map(whyMissing)) || 'others are not listed'}). ` +
    quorumAdvice(survey);
  const booting = missing.filter(isBooting).map((node) => stillBooting(node, 'Until it has, it cannot vote.'));
  return [{ subject: 'cluster', message }, ...booting];
}

function whyMissing(node: SurveyedNode): string {
  if (node.absence) return `${node.name} does not answer`;
  if (hasMoved(node)) return `${node.name} has a new address`;
  return `${node.name} ${node.facts?.holds === 'unknown' ? 'is still booting' : 'has lost its data'}`;
}

/** Members that run without a leader may not list the others. Then only starting them shows if they are a quorum. */
export function missingLeader(survey: Survey): Problem[] {
  const survivors = controlPlanesWithData(survey);
  if (survey.members || survivors.some(({ health }) => health?.voting) || !survivors.some(runsEtcd)) return [];
  const message = `etcd has no leader. Unless it is only starting, it has lost its quorum. ${quorumAdvice(survey)}`;
  return [{ subject: 'cluster', message }];
}

const runsEtcd = ({ health }: SurveyedNode): boolean => health?.memberId !== undefined;

function quorumAdvice(survey: Survey): string {
  // A control plane whose etcd does not run may have been removed long ago.
  const listed = controlPlanesWithData(survey).filter((node) => survey.nodes.includes(node));
  const survivor = listed.find(runsEtcd) ?? listed[0];
  const fromSurvivor =
    survivor && `\`restore\` with \`snapshot: ${survivor.name}\` goes on from that node's own data. Or `;
  return `Bring the missing control planes back. If they are gone for good: ${fromSurvivor ?? ''}${RESTORE_OR_REBUILD}.`;
}

/** After a restore, one name may stand for a member on each side. */
function isAnotherMember({ health, member }: SurveyedNode): boolean {
  return health?.memberId !== undefined && member !== undefined && health.memberId !== member.id;
}

/** Members that are down, and that this run can neither bring back nor remove. */
export function downMembers(spec: ClusterSpec, survey: Survey, nodeRemovals: readonly NodeRemoval[]): string[] {
  const isAccountedFor = (node: SurveyedNode): boolean => {
    if (!survey.live) return holdsData(node) && !hasMoved(node);
    if (nodeRemovals.some((nodeRemoval) => nodeRemoval.node === node)) return true;
    // A node that is neither listed nor removed would be left behind by an upgrade.
    if (survey.unlistedNodes.includes(node)) return isActive(node) && holdsData(node) && !isOutdated(survey, node);
    return holdsData(node) || isJoining(node);
  };
  const expelled = unexplainedMembers(survey).flatMap(({ name, member }) =>
    confirmsNode(spec, survey, name) ? [member] : [],
  );
  const strays = strayMembers(survey).filter((member) => !expelled.includes(member));
  // An active control plane is removed only when all listed ones are present, since one may be its replacement.
  const awaited = nodeRemovals.some(({ node }) => isControlPlane(node) && isActive(node))
    ? controlPlanesOf(survey)
    : [];
  const down = allNodes(survey).filter(
    (node) => (isMember(survey, node) || awaited.includes(node)) && !isAccountedFor(node),
  );
  return [...namesOf(down), ...strays.map(({ node, address }) => node || address)];
}

/** etcd's own list decides. If no member answers, the nodes and the state decide, and a doubtful node counts as a member. */
function isMember({ members, record, unlistedNodes }: Survey, node: SurveyedNode): boolean {
  if (members) return node.member !== undefined;
  if (!isControlPlane(node)) return false;
  if (isSeen(node) && !isJoining(node)) return true;
  // A host that is wiped to join again appears twice, and the membership belongs to its unlisted entry.
  if (!unlistedNodes.includes(node) && unlistedNodes.some(({ name }) => name === node.name)) return false;
  return record ? record.nodes.some(({ name, role }) => name === node.name && role === 'control-plane') : !isSeen(node);
}

/** The control planes that would get a new operating system while etcd has two members, which cannot spare one. */
export function pairedUpgrades(survey: Survey, nodeRemovals: readonly NodeRemoval[]): string[] {
  // Empty hosts join before that turn, and active nodes are removed after it.
  const active = nodeRemovals.filter(({ node }) => isActive(node));
  const listed = controlPlanesOf(survey)
    .filter((node) => isSeen(node) || node.member !== undefined)
    .filter((node) => active.every(({ successor }) => successor !== node));
  const size = listed.length + active.filter(({ node }) => isControlPlane(node)).length;
  return survey.live && size === 2 ? namesOf(listed.filter(holdsData).filter(needsNewSystem)) : [];
}

/**
 * While a member is down, no other control plane is disturbed, and no node gets a newer version than the control planes.
 * Kubernetes is not upgraded either while the `paired` nodes wait for a new system. All other jobs are allowed.
 */
export function protectQuorum(
  { live, version }: Survey,
  jobs: readonly Job[],
  down: readonly string[],
  paired: readonly string[],
): { allowed: Job[]; postponed: Problem[] } {
  const isBehind = live?.registrations.some((node) => node.role === 'control-plane' && node.version !== version);
  const getsAhead = ({ verb }: Step): boolean => isBehind === true && (verb === 'upgrade' || verb === 'join');
  const makesPair = ({ verb, disturbs }: Step): boolean => verb === 'join' && disturbs === 'control-plane';
  const needsSystem = ({ verb, subject }: Step): boolean =>
    verb === 'refresh' || (verb === 'reboot' && paired.includes(subject));
  const mustWait = (one: Step): boolean =>
    down.length > 0
      ? one.disturbs === 'control-plane' || getsAhead(one)
      : paired.length > 0 && !makesPair(one) && (getsAhead(one) || needsSystem(one));
  const hint =
    down.length > 0
      ? `Run again once ${andList(down)} can be seen healthy.`
      : 'The system of one of two members cannot be upgraded. Add a third control plane, or go down to one.';
  const waiting = jobs.flat(2).filter((one) => mustWait(one) && one.verb !== 'drain');
  return {
    allowed: jobs.filter((job) => !job.flat().some(mustWait)),
    postponed: waiting.map(({ subject, verb, reason }) => ({
      subject,
      message: `${verb} (${reason}) is put off, to spare etcd's quorum. ${hint}`,
    })),
  };
}
