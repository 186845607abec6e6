// Never a second cluster, and never spend quorum.
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  controlPlanesOf,
  holdsData,
  isJoining,
  isSeen,
  isUnfounded,
  namesOf,
  strayMembers,
  type Survey,
  type SurveyedNode,
} from '../surveyed.ts';
import { RESTORE_OR_REBUILD } from './ways-out.ts';

/** While no control plane shows a cluster, each that does not answer might hold one. */
export function unheardControlPlanes(survey: Survey): Problem[] {
  if (!isUnfounded(survey)) return [];
  return controlPlanesOf(survey).flatMap(({ name, absence }) => {
    if (!absence || absence.kind === 'locked-out') return [];
    const message =
      `does not answer (${absence.cause}). It might hold a cluster, so none is founded without it. ` +
      'Bring it back, or correct control-planes.';
    return [{ subject: name, message }];
  });
}

export function vanishedCluster(spec: ClusterSpec, survey: Survey): Problem[] {
  if (!isUnfounded(survey) || !controlPlanesOf(survey).every(isSeen)) return [];
  const witnesses = survey.nodes.filter(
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
  if (isUnfounded(survey) || survey.nodes.some(({ health }) => health?.voting)) return [];
  const voters = survey.nodes.filter((node) => isMember(survey, node) && !node.member?.learner);
  const size = voters.length + strayMembers(survey).filter(({ learner }) => !learner).length;
  const missing = voters.filter((node) => !holdsData(node));
  const left = voters.length - missing.length;
  if (left * 2 > size) return [];

  const causes = missing.map(({ name, absence }) => `${name} ${absence ? 'does not answer' : 'has lost its data'}`);
  const message =
    `etcd has lost its quorum: only ${left} of its ${size} members can run (${andList(causes) || 'others are not listed'}). ` +
    `Bring the missing control planes back. If they are gone for good: ${RESTORE_OR_REBUILD}.`;
  return [{ subject: 'cluster', message }];
}

/** Members that are down and that this run cannot bring back. While there is one, no other is disturbed. */
export function downMembers(survey: Survey): string[] {
  const returns = (node: SurveyedNode): boolean => holdsData(node) || (isJoining(node) && survey.live !== undefined);
  const down = survey.nodes.filter((node) => isMember(survey, node) && !returns(node));
  return [...namesOf(down), ...strayMembers(survey).map(({ node, address }) => node || address)];
}

/** By etcd's own list. When no member answers, by what the nodes and state show, and in doubt it is one. */
function isMember({ members, record }: Survey, node: SurveyedNode): boolean {
  if (members) return node.member !== undefined;
  if (node.spec.role !== 'control-plane') return false;
  if (isSeen(node) && !isJoining(node)) return true;
  return record ? record.nodes.some(({ name }) => name === node.name) : !isSeen(node);
}
