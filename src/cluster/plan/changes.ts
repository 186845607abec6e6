// Changes that the settings ask for and that must not, or cannot yet, be made.
import semver from 'semver';
import { hostPort, withoutPrefix } from '../../system/address.ts';
import { groupBy, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Registration } from '../api/nodes.ts';
import type { ClusterSpec } from '../spec.ts';
import { holdsData, isSeen, namesOf, type SeenNode, type Survey } from '../surveyed.ts';
import { REBUILD_ALL, removeByHand } from './ways-out.ts';

/** Nodes that the cluster has and the settings do not list. */
export function unlistedNodes({ live, nodes }: Survey): Registration[] {
  const listed = new Set(nodes.flatMap(({ name, facts }) => [name, facts?.marker?.name]));
  return live?.registrations.filter(({ name }) => !listed.has(name)) ?? [];
}

export function removals(spec: ClusterSpec, survey: Survey): Problem[] {
  const ours = unlistedNodes(survey).filter(({ managed }) => managed);
  const forgotten = spec.absent.includes('workers') ? ours.filter(({ role }) => role === 'worker') : [];
  const problems = ours
    .filter((node) => !forgotten.includes(node))
    .map(({ name }) => ({
      subject: name,
      message: `is a node of this cluster, and is no longer listed. List it again, with "away: true" if it is off. ${removeByHand(name)}`,
    }));

  if (forgotten.length > 0) {
    const message = `is absent or empty, but the cluster has ${andList(forgotten.map(({ name }) => name))}. ${NOT_OFF}`;
    problems.push({ subject: 'workers', message });
  }
  const vip = survey.nodes.find((node) => holdsData(node) && node.facts.marker?.vip)?.facts?.marker?.vip;
  if (vip !== undefined && spec.absent.includes('api-vip')) {
    problems.push({ subject: 'api-vip', message: `is absent or empty, but the cluster has ${vip}. ${NOT_OFF}` });
  }
  return problems;
}

const NOT_OFF =
  'A mistyped variable looks like this, so nothing is removed: give the setting again. Only false or [] turns one off.';

/** A new name, role or place for a node, each of which means leaving the cluster first. */
export function recastNodes({ nodes }: Survey): Problem[] {
  return nodes.filter(isSeen).flatMap((node) => {
    const { name, spec, facts, registration, member } = node;
    const oldName = facts.holds === 'nothing' ? member?.node : facts.marker?.name;
    const oldRole = facts.holds === 'nothing' ? registration?.role : facts.installedAs;
    const moved = node.differences.find(({ effect }) => effect === 'rejoin');
    const problem = (change: string, old = name): Problem[] => [
      { subject: name, message: `${change} ${removeByHand(old)}` },
    ];

    if (oldName && oldName !== name) {
      return problem(`is known as ${oldName}; to be renamed, it must leave first.`, oldName);
    }
    if (isAnotherMachine(node)) {
      const where = registration?.nodeIps[0] ?? member?.address ?? '';
      return problem(
        `is empty, but the cluster has a node of that name at ${where}. Give it another name, or remove that one.`,
      );
    }
    if (oldRole && oldRole !== spec.role) {
      return problem(`is a ${oldRole}; to become a ${spec.role}, it must leave first.`);
    }
    return moved ? problem(`its ${moved.what} would change, and for that it must leave first.`) : [];
  });
}

/** Clearing a name for an empty host is safe only if the node that had the name was at this very place. */
function isAnotherMachine({ spec, facts, registration, member }: SeenNode): boolean {
  if (facts.holds !== 'nothing') return false;
  const oldIps = registration?.nodeIps ?? (member ? [member.address] : []);
  if (oldIps.length === 0 || facts.addresses.map(withoutPrefix).some((address) => oldIps.includes(address))) {
    return false;
  }
  return !registration?.managed || hostPort(registration.managed) !== hostPort(spec);
}

export function immutableChanges({ nodes }: Survey): Problem[] {
  const fixed = nodes.flatMap(({ differences }) => differences.filter(({ effect }) => effect === 'immutable'));
  return unique(fixed.map(({ what }) => what)).map((subject) => ({
    subject,
    message: `differs from what the cluster was made with, and cannot change on a running cluster. ${REBUILD_ALL}`,
  }));
}

export function versionChanges({ nodes, version }: Survey): Problem[] {
  const byVersion = groupBy(
    nodes.filter(holdsData),
    ({ facts, registration }) => facts.version ?? registration?.version,
  );
  return [...byVersion]
    .filter(([running]) => running !== version && semver.valid(running))
    .map(([running, group]) => {
      const obstacle =
        semver.compareBuild(version, running) < 0 ? 'a cluster cannot go back' : 'this release cannot upgrade yet';
      const message = `the version is ${running}, not ${version}, and ${obstacle}. Ask for the version that every node runs.`;
      return { subject: andList(namesOf(group)), message };
    });
}
