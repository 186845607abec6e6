// What a plan has to say beside its steps.
import semver from 'semver';
import { notice, warning, type Finding, type Problem } from '../../system/errors.ts';
import type { ClusterSpec } from '../spec.ts';
import { controlPlanesOf, holdsData, isSeen, strayMembers, type Survey } from '../surveyed.ts';
import { unlistedNodes } from './changes.ts';
import { UNINSTALL } from './ways-out.ts';

/** What is wrong, and is left alone. */
export function leftAlone(survey: Survey): Problem[] {
  const nodes = survey.nodes.flatMap(({ name, absence, facts }) => {
    if (absence?.kind === 'silent') {
      const message = `does not answer (${absence.cause}). Bring it back and run again, or mark it "away: true".`;
      return [{ subject: name, message }];
    }
    if (facts?.holds !== 'lost-data') return [];
    const message =
      'had joined the cluster, but its data is missing, as when a disk is not mounted. It was left alone. ' +
      `Mount the disk and run again. If the data is gone for good, \`rebuild\` it by hand: ${UNINSTALL}, then run again.`;
    return [{ subject: name, message }];
  });

  const registered = new Set(survey.live?.registrations.map(({ name }) => name));
  const members = strayMembers(survey)
    .filter(({ node }) => survey.live && !registered.has(node))
    .map(({ id, node, address }) => ({
      subject: 'etcd',
      message:
        `has a member that no node explains: ${node || 'unnamed'} at ${address}. List its host under control-planes, ` +
        `or run \`etcdctl member remove ${BigInt(id).toString(16)}\`; this release cannot remove one yet.`,
    }));
  return [...nodes, ...members];
}

export function findingsOf(spec: ClusterSpec, survey: Survey): Finding[] {
  const findings = survey.nodes.filter(isSeen).flatMap((node) => {
    // What keeps a host from joining is no reason to stop looking after one that has.
    const troubles = [...node.facts.cautions, ...(holdsData(node) ? node.unfit : [])];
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
    ...survey.nodes
      .filter(({ spec }) => spec.away)
      .map(({ name }) => notice(name, 'is marked away, and was not asked.')),
    ...unlistedNodes(survey)
      .filter(({ managed }) => !managed)
      .map(({ name }) => notice(name, 'is a Node that this tool never managed. It was left alone.')),
  ];
}
