// What a plan has to say beside its steps.
import semver from 'semver';
import { notice, warning, type Finding, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { confirmValue, consentOf, isConfirmed } from '../confirm.ts';
import { isDeletable, isUnmade } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  controlPlanesOf,
  everyone,
  holdsData,
  isBooting,
  isSeen,
  type Survey,
  type SurveyedNode,
} from '../surveyed.ts';
import { stillBooting } from './booting.ts';
import { unexplainedMembers, type Vacated } from './node-removals.ts';
import { machineFindings } from './machines.ts';
import { rebuilding, UNINSTALL } from './hints.ts';

/** What is wrong, and is left alone. */
export function leftAlone({ nodes }: Survey): Problem[] {
  return nodes.flatMap((node) => {
    const { name, absence, facts } = node;
    if (isBooting(node)) return [stillBooting(node, 'It was left alone.')];
    if (absence?.kind === 'silent') {
      const message = `does not answer (${absence.cause}). Bring it back and run again, or mark it "away: true".`;
      return [{ subject: name, message }];
    }
    if (facts?.holds !== 'lost-data') return [];
    const message =
      'had joined the cluster, but its data is missing, as when a disk is not mounted. It was left alone. ' +
      `Mount the disk and run again. If the data is gone for good: ${rebuilding([name])}.`;
    return [{ subject: name, message }];
  });
}

/** What the run would remove with consent. The user asked for no loss, so it does not stop the rest. */
export function offers(spec: ClusterSpec, { survey, nodeRemovals }: Vacated): Problem[] {
  const consent = consentOf(spec, survey);
  const members = unexplainedMembers(survey).map(({ name, member }) => ({
    subject: name,
    message: `is a member of etcd at ${member.address} that no node explains. List its host under control-planes`,
  }));
  const returned = nodeRemovals
    .filter(({ offered }) => offered)
    .map(({ node, reason, loses }) => ({
      subject: node.name,
      message: `${reason}. Removing it would lose ${andList(loses)}. List it`,
    }));
  return [...members, ...returned]
    .filter(({ subject }) => !isConfirmed(consent, 'node', subject))
    .map(({ subject, message }) => ({
      subject,
      message: `${message}, or to remove it, give confirm: ${confirmValue(consent, 'node', subject)}`,
    }));
}

export function unreachedUnlistedNodes(nodes: readonly SurveyedNode[]): Finding[] {
  return nodes.flatMap(({ name, absence, machine }) => {
    if (!absence || absence.kind === 'gone' || isDeletable(machine) || isUnmade(machine)) return [];
    const message =
      `cannot be wiped (${absence.cause.split('. ')[0] ?? ''}), so its disk may still hold the cluster's secrets. ` +
      `Erase that disk, or should the machine come back, ${UNINSTALL}.`;
    return [warning(name, message)];
  });
}

export function findingsOf(spec: ClusterSpec, survey: Survey): Finding[] {
  const findings = survey.nodes.filter(isSeen).flatMap((node) => {
    // What keeps a host from joining is no reason to stop looking after one that has.
    const troubles = [...node.facts.cautions, ...(node.facts.overrides ?? []), ...(holdsData(node) ? node.unfit : [])];
    return troubles.map((trouble) => warning(node.name, trouble));
  });

  const count = controlPlanesOf(survey).length;
  if (count % 2 === 0) {
    const message = `${count} is an even number, and survives no more failures than ${count - 1}. Use an odd number.`;
    findings.push(warning('control-planes', message));
  }
  if (spec.version === undefined && semver.compareBuild(survey.pinnedVersion, survey.version) > 0) {
    findings.push(
      notice('version', `the cluster keeps ${survey.version}; this release pins the newer ${survey.pinnedVersion}.`),
    );
  }
  return [
    ...findings,
    ...machineFindings(survey),
    ...survey.nodes
      .filter(({ spec }) => spec.away)
      .map(({ name }) => notice(name, 'is marked away, and was not asked.')),
    ...(survey.live?.registrations ?? [])
      .filter(({ name }) => everyone(survey).every((node) => node.name !== name && node.knownAs !== name))
      .map(({ name }) => notice(name, 'is a Node that this tool never managed. It was left alone.')),
  ];
}
