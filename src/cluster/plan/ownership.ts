// Checks that every machine is the node that it is listed as, and that all of them belong to this cluster.
import { groupBy, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  authorityOf,
  controlPlanesOf,
  controlPlanesWithData,
  hasNoClusterData,
  holdsData,
  isSeen,
  lastRestoreOn,
  namesOf,
} from '../survey-queries.ts';
import type { SeenNode, Survey } from '../survey.ts';
import { rebuilding, RESTORE_OR_REBUILD, SWAPPED, UNINSTALL } from './hints.ts';

type Check = (spec: ClusterSpec, survey: Survey) => Problem[];

/** Returns the problems of the first check that fails, since each check assumes that the earlier ones pass. */
function firstOf(...checks: Check[]): Check {
  return (spec, survey) =>
    checks.reduce<Problem[]>((found, check) => (found.length > 0 ? found : check(spec, survey)), []);
}

export const identityRefusals = firstOf(foreignNodes, swappedAddresses);
export const membershipRefusals = firstOf(splitControlPlanes, strayNodes, anotherClustersState);
export const ownershipRefusals = firstOf(identityRefusals, membershipRefusals, unadopted);

/** The node's marker decides. If the marker is gone, the state does. */
export function isOurs(spec: ClusterSpec, survey: Survey, node: SeenNode): boolean {
  return node.facts.marker ? node.facts.marker.cluster === spec.name : isRemembered(survey, node);
}

export function isRemembered({ record }: Survey, { facts, name }: SeenNode): boolean {
  return facts.authority === record?.authority && record?.nodes.some((node) => node.name === name) === true;
}

export function describeOwner(spec: ClusterSpec, { facts: { marker } }: SeenNode): string {
  return marker
    ? `belongs to another cluster, named ${marker.cluster}, and this one is ${spec.name}`
    : 'holds another cluster, which this tool did not make';
}

/** A node from another installer can be adopted, but only together with a control plane that holds the cluster's data. */
function foreignNodes(spec: ClusterSpec, survey: Survey): Problem[] {
  const mayAdopt = ({ facts }: SeenNode): boolean => facts.foreign !== undefined && !hasNoClusterData(survey);
  return notOurs(spec, survey)
    .filter((node) => !mayAdopt(node))
    .map((node) => foreignNodeRefusal(spec, node));
}

/** For a goal that adopts nothing. */
export function wrongHosts(spec: ClusterSpec, survey: Survey): Problem[] {
  return [...swappedAddresses(spec, survey), ...notOurs(spec, survey).map((node) => foreignNodeRefusal(spec, node))];
}

function foreignNodeRefusal(spec: ClusterSpec, node: SeenNode): Problem {
  const message = `${describeOwner(spec, node)}. Correct the address or cluster-name. To reuse the host, ${UNINSTALL}.`;
  return { subject: node.name, message };
}

function unadopted(spec: ClusterSpec, survey: Survey): Problem[] {
  return notOurs(spec, survey).map((node) => ({
    subject: node.name,
    message: `${describeOwner(spec, node)}. \`up\` can adopt it.`,
  }));
}

export function notOurs(spec: ClusterSpec, survey: Survey): SeenNode[] {
  return survey.nodes.filter(isSeen).filter((node) => node.facts.holds !== 'nothing' && !isOurs(spec, survey, node));
}

export function swappedAddresses(_spec: ClusterSpec, { nodes }: Survey): Problem[] {
  const expected = new Map(nodes.map((node) => [node.expectedName, node]));
  return nodes.flatMap(({ spec, facts, expectedName }) => {
    const found = facts?.marker?.name;
    const other = found === undefined || found === expectedName ? undefined : expected.get(found);
    if (!other || found === undefined) return [];
    const message = `${spec.address} now shows the node ${found}, which is listed at ${other.spec.address}. ${SWAPPED}`;
    return [{ subject: expectedName ?? spec.address, message }];
  });
}

function splitControlPlanes(_spec: ClusterSpec, survey: Survey): Problem[] {
  const members = unique([...controlPlanesOf(survey).filter(holdsData), ...controlPlanesWithData(survey)]);
  const describe = (sides: SeenNode[][]): string => andList(sides.map((side) => `(${namesOf(side).join(', ')})`));

  const authorities = [...groupBy(members, ({ facts }) => facts.authority).values()];
  if (authorities.length > 1) {
    const message =
      `they belong to different clusters: ${describe(authorities)} disagree on the certificate authority. ` +
      `List only one cluster's hosts. To reuse one of the others, \`rebuild\` it, or ${UNINSTALL}.`;
    return [{ subject: 'control-planes', message }];
  }

  const sides = [controlPlanesWithData(survey), members.filter(({ diverged }) => diverged)];
  if (sides.some((side) => side.length === 0)) return [];
  const [restored = [], old = []] = sides.toSorted((a, b) => lastRestoreOn(b).localeCompare(lastRestoreOn(a)));
  const advice =
    lastRestoreOn(restored) === lastRestoreOn(old)
      ? 'Decide which side to keep, and `rebuild` the nodes of the other.'
      : `${describe([restored])} is the restored side. To keep it: ${rebuilding(namesOf(old))}.`;
  const message =
    `${describe(sides)} share a certificate authority but not an etcd cluster, as when old members return ` +
    `after a restore. ${advice}`;
  return [{ subject: 'control-planes', message }];
}

function strayNodes(_spec: ClusterSpec, survey: Survey): Problem[] {
  return survey.nodes
    .filter(({ diverged }) => diverged)
    .map(({ name, facts }) => ({
      subject: name,
      message:
        "belongs to another cluster: it trusts another certificate authority than the control planes'. " +
        `Take it off the list, or to reuse it, ${facts?.marker ? rebuilding([name]) : UNINSTALL}.`,
    }));
}

function anotherClustersState(spec: ClusterSpec, survey: Survey): Problem[] {
  const { record, live } = survey;
  const authority = authorityOf(survey);
  if (!record || authority === undefined) return [];
  if (live ? live.clusterId === record.clusterId : authority === record.authority) return [];
  const found = live ? `the cluster ${live.clusterId}` : 'one with another certificate authority';
  const message =
    `the state of ${spec.name} is that of the cluster ${record.clusterId}, but these hosts run ${found}. ` +
    `Check state-backend and the addresses. If the hosts are right and their cluster is not: ${RESTORE_OR_REBUILD}.`;
  return [{ subject: 'state', message }];
}
