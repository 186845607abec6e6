// Never a second cluster, and never spend quorum.
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  controlPlanesOf,
  everyone,
  isControlPlane,
  keepersOf,
  holdsData,
  isJoining,
  isSeen,
  isUnfounded,
  isUnheard,
  namesOf,
  strayMembers,
  type Survey,
  type SurveyedNode,
} from '../surveyed.ts';
import { hasMoved } from './care.ts';
import { isAtWork, unexplainedMembers, type Departure } from './departures.ts';
import type { Step } from './step.ts';
import { lags } from './upgrade.ts';
import type { Job } from './upkeep.ts';
import { RESTORE_OR_REBUILD } from './ways-out.ts';

/** While no control plane shows a cluster, each that does not answer might hold one. */
export function unheardControlPlanes(survey: Survey): Problem[] {
  if (!isUnfounded(survey)) return [];
  return controlPlanesOf(survey)
    .filter(isUnheard)
    .map(({ name, absence }) => {
      const message =
        `does not answer (${absence.cause}). It might hold a cluster, so none is founded without it. ` +
        'Bring it back, or correct control-planes.';
      return { subject: name, message };
    });
}

export function vanishedCluster(spec: ClusterSpec, survey: Survey): Problem[] {
  if (!isUnfounded(survey) || !controlPlanesOf(survey).every(isSeen)) return [];
  const witnesses = everyone(survey).filter(
    (node) => isSeen(node) && (!isJoining(node) || (node.facts.authority !== undefined && !node.facts.founding)),
  );
  if (!survey.record && witnesses.length === 0) return [];
  const evidence = survey.record
    ? `state knows the cluster ${spec.name}`
    : `${andList(namesOf(witnesses))} once joined the cluster ${spec.name}`;
  const message =
    `${evidence}, but no control plane holds its data, and a second cluster is never founded in its place. ` +
    `Check the addresses and that every disk is mounted. If the cluster is gone: ${RESTORE_OR_REBUILD}; ` +
    'or start afresh on empty hosts under another cluster-name.';
  return [{ subject: 'cluster', message }];
}

export function lostQuorum(survey: Survey): Problem[] {
  const keepers: SurveyedNode[] = keepersOf(survey);
  if (keepers.length === 0 || survey.live || keepers.some(({ health }) => health?.voting)) return [];
  const voters = everyone(survey).filter((node) => isMember(survey, node) && !node.member?.learner);
  const size = voters.length + strayMembers(survey).filter(({ learner }) => !learner).length;
  const missing = voters.filter((node) => !keepers.includes(node) || hasMoved(node) || isAnotherMember(node));
  const left = voters.length - missing.length;
  if (left * 2 > size) return [];

  const causeOf = (node: SurveyedNode): string =>
    `${node.name} ${node.absence ? 'does not answer' : hasMoved(node) ? 'has a new address' : 'has lost its data'}`;
  const survivors = namesOf(keepers.filter((node) => survey.nodes.includes(node)));
  const fromSurvivor = survivors.map(
    (name) => `\`restore\` with \`snapshot: ${name}\` goes on from that node's own data. Or `,
  );
  const message =
    `etcd has lost its quorum: only ${left} of its ${size} members can run (${andList(missing.map(causeOf)) || 'others are not listed'}). ` +
    `Bring the missing control planes back. If they are gone for good: ${fromSurvivor[0] ?? ''}${RESTORE_OR_REBUILD}.`;
  return [{ subject: 'cluster', message }];
}

/** After a restore, one name may stand for a member on each side. */
function isAnotherMember({ health, member }: SurveyedNode): boolean {
  return health?.memberId !== undefined && member !== undefined && health.memberId !== member.id;
}

/** Members that are down, and that this run can neither bring back nor remove. */
export function downMembers({ confirm }: ClusterSpec, survey: Survey, departures: readonly Departure[]): string[] {
  const isSettled = (node: SurveyedNode): boolean => {
    if (!survey.live) return holdsData(node) && !hasMoved(node);
    if (departures.some((departure) => departure.node === node)) return true;
    // One that is neither listed nor removed would be left behind by an upgrade.
    if (survey.leavers.includes(node)) return isAtWork(node) && holdsData(node) && !lags(survey, node);
    return holdsData(node) || isJoining(node);
  };
  const expelled = unexplainedMembers(survey).flatMap(({ name, member }) => (confirm.includes(name) ? [member] : []));
  const strays = strayMembers(survey).filter((member) => !expelled.includes(member));
  // A control plane at work leaves only once all that are listed are there, since one may be its replacement.
  const awaited = departures.some(({ node }) => isControlPlane(node) && isAtWork(node)) ? controlPlanesOf(survey) : [];
  const down = everyone(survey).filter(
    (node) => (isMember(survey, node) || awaited.includes(node)) && !isSettled(node),
  );
  return [...namesOf(down), ...strays.map(({ node, address }) => node || address)];
}

/** By etcd's own list. When no member answers, by what the nodes and state show, and in doubt it is one. */
function isMember({ members, record, leavers }: Survey, node: SurveyedNode): boolean {
  if (members) return node.member !== undefined;
  if (!isControlPlane(node)) return false;
  if (isSeen(node) && !isJoining(node)) return true;
  // A host that is to be wiped stands twice, and its membership is the leaver's.
  if (!leavers.includes(node) && leavers.some(({ name }) => name === node.name)) return false;
  return record ? record.nodes.some(({ name, role }) => name === node.name && role === 'control-plane') : !isSeen(node);
}

/** While a member is down, no other control plane is disturbed, and no node gets ahead of them. The rest is done. */
export function spareQuorum(
  { live, version }: Survey,
  jobs: readonly Job[],
  down: readonly string[],
): { allowed: Job[]; postponed: Problem[] } {
  const isBehind = live?.registrations.some((node) => node.role === 'control-plane' && node.version !== version);
  const mustWait = ({ verb, disturbs }: Step): boolean =>
    down.length > 0 && (disturbs === 'control-plane' || (isBehind === true && (verb === 'upgrade' || verb === 'join')));
  const waiting = jobs.flat(2).filter((one) => mustWait(one) && one.verb !== 'drain');
  return {
    allowed: jobs.filter((job) => !job.flat().some(mustWait)),
    postponed: waiting.map(({ subject, verb, reason }) => ({
      subject,
      message: `${verb} (${reason}) is put off, to spare etcd's quorum. Run again once ${andList(down)} can be seen healthy.`,
    })),
  };
}
