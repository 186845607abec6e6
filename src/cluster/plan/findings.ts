// The errors, warnings and notices that a plan reports besides its steps.
import semver from 'semver';
import { notice, warning, type Finding, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { confirmValue, consentOf, isConfirmed } from '../confirm.ts';
import { isDeletable, isUncreated } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import { allNodes, controlPlanesOf, holdsData, isBooting, isSeen } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { rebuilding, UNINSTALL } from './hints.ts';
import { machineFindings } from './machines.ts';
import { unexplainedMembers, type Removals } from './node-removals.ts';

/** An error for each node that no step can repair. */
export function unrepairableNodes({ nodes }: Survey): Problem[] {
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

/** What the run would remove with consent. The user did not ask for these removals, so they do not refuse the run. */
export function optionalRemovals(spec: ClusterSpec, { survey, nodeRemovals }: Removals): Problem[] {
  const consent = consentOf(spec, survey);
  const members = unexplainedMembers(survey).map(({ name, member }) => ({
    subject: name,
    message: `is a member of etcd at ${member.address} that no node explains. List its host under control-planes`,
  }));
  const returned = nodeRemovals
    .filter(({ isOptional }) => isOptional)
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
    if (!absence || absence.kind === 'gone' || isDeletable(machine) || isUncreated(machine)) return [];
    const message =
      `cannot be wiped (${absence.cause.split('. ')[0] ?? ''}), so its disk may still hold the cluster's secrets. ` +
      `Erase that disk, or should the machine come back, ${UNINSTALL}.`;
    return [warning(name, message)];
  });
}

export function findingsOf(spec: ClusterSpec, survey: Survey): Finding[] {
  const findings = survey.nodes.filter(isSeen).flatMap((node) => {
    // A failed preflight check stops a host from joining, but is only a warning for a host that has joined.
    const problems = [
      ...node.facts.preflightWarnings,
      ...(node.facts.overrides ?? []),
      ...(holdsData(node) ? node.preflightErrors : []),
    ];
    return problems.map((problem) => warning(node.name, problem));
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
      .filter(({ name }) => allNodes(survey).every((node) => node.name !== name && node.knownAs !== name))
      .map(({ name }) => notice(name, 'is a Node that this tool never managed. It was left alone.')),
  ];
}

/** The log goes below the first line, which keeps it out of comments and issues. */
export function stillBooting({ name, facts }: SeenNode, consequence: string): Problem {
  const message =
    `answers, but has not finished booting. ${consequence} If its configuration is at fault, correct the settings ` +
    `and run again. To erase it: ${rebuilding([name])}.\n` +
    `The end of its boot log:\n${(facts.bootLog ?? '').replace(/^/gm, '  ')}`;
  return { subject: name, message };
}
