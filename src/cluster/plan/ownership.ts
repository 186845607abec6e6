// Touch only what is ours: is every machine the one that it is listed as, and are they all of this one cluster?
import { groupBy } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  authorityOf,
  controlPlanesOf,
  holdsData,
  isSeen,
  namesOf,
  type SeenNode,
  type Survey,
  type SurveyedNode,
} from '../surveyed.ts';
import { RESTORE_OR_REBUILD, UNINSTALL } from './ways-out.ts';

export function ownershipRefusals(spec: ClusterSpec, survey: Survey): Problem[] {
  // Each check means something only once those before it have passed.
  const checks = [strangers, swaps, splitControlPlanes, strayNodes, anotherClustersState];
  return checks.reduce<Problem[]>((found, check) => (found.length > 0 ? found : check(spec, survey)), []);
}

function strangers(spec: ClusterSpec, { nodes, record }: Survey): Problem[] {
  const remembered = ({ facts, name }: SeenNode): boolean =>
    facts.authority === record?.authority && record?.nodes.some((node) => node.name === name) === true;

  return nodes.filter(isSeen).flatMap((node) => {
    const { marker, holds } = node.facts;
    if (holds === 'nothing' || (marker ? marker.cluster === spec.name : remembered(node))) return [];
    const message = marker
      ? `belongs to another cluster, named ${marker.cluster}, and this one is ${spec.name}. ` +
        `Correct the address or cluster-name. To reuse the host, ${UNINSTALL}.`
      : 'holds another cluster, which this tool did not make, and this release cannot adopt one yet. ' +
        `Take the host off the list, or ${UNINSTALL}.`;
    return [{ subject: node.name, message }];
  });
}

function swaps(_spec: ClusterSpec, { nodes }: Survey): Problem[] {
  const expected = new Map(nodes.map((node) => [node.expectedName, node]));
  return nodes.flatMap(({ spec, facts, expectedName }) => {
    const found = facts?.marker?.name;
    const other = found === undefined || found === expectedName ? undefined : expected.get(found);
    if (!other || found === undefined) return [];
    const message =
      `${spec.address} now shows the node ${found}, which is listed at ${other.spec.address}. ` +
      'The addresses seem to have been swapped, as DHCP can do. Give each machine its own address back.';
    return [{ subject: expectedName ?? spec.address, message }];
  });
}

function splitControlPlanes(_spec: ClusterSpec, survey: Survey): Problem[] {
  const members = controlPlanesOf(survey).filter(holdsData);
  const sides = (keyOf: (node: SeenNode) => string | undefined): string[] =>
    [...groupBy(members, keyOf).values()].map((side) => `(${namesOf(side).join(', ')})`);

  const authorities = sides(({ facts }) => facts.authority);
  if (authorities.length > 1) {
    const message =
      `they belong to different clusters: ${andList(authorities)} disagree on the certificate authority. ` +
      `List only one cluster's hosts. To reuse one of the others, ${UNINSTALL}.`;
    return [{ subject: 'control-planes', message }];
  }
  const etcdClusters = sides(({ health }) => health?.etcdClusterId);
  if (etcdClusters.length > 1) {
    const message =
      `${andList(etcdClusters)} share a certificate authority but not an etcd cluster, as when old members return ` +
      `after a restore. Decide which side to keep, and on each host of the other, ${UNINSTALL}.`;
    return [{ subject: 'control-planes', message }];
  }
  return [];
}

function strayNodes(_spec: ClusterSpec, survey: Survey): Problem[] {
  const ours = authorityOf(survey);
  const trustsAnother = ({ facts }: SurveyedNode): boolean =>
    ours !== undefined && facts?.authority !== undefined && facts.authority !== ours;
  return survey.nodes.filter(trustsAnother).map(({ name }) => ({
    subject: name,
    message:
      "belongs to another cluster: it trusts another certificate authority than the control planes'. " +
      `Take it off the list, or ${UNINSTALL}.`,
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
    `Check state-backend and the addresses. If the old cluster is to come back: ${RESTORE_OR_REBUILD}.`;
  return [{ subject: 'state', message }];
}
