import { andList } from '../../system/text.ts';
import type { Alarm } from '../api/etcd.ts';
import { awaitsCloudProvider } from '../cloud-provider.ts';
import { metadataChange } from '../node-metadata.ts';
import { unexplainedMembers } from '../plan/node-removals.ts';
import { isOutdated, versionsOf } from '../plan/upgrade.ts';
import type { ClusterSpec } from '../spec.ts';
import { hasNoClusterData, holdsData, isControlPlane } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { driftIn, when, type Drift } from './drift.ts';

export function clusterDrift(spec: ClusterSpec, survey: Survey): Drift[] {
  if (!survey.live) return when(!hasNoClusterData(survey), driftIn('cluster', spec.name)('its API does not answer'));
  const strays = unexplainedMembers(survey).map(({ name, member }) => ({
    ...driftIn('cluster', name)(`is a member of etcd at ${member.address} that no node explains`),
    isOptional: true,
  }));
  const unlistedNodes = survey.unlistedNodes
    .filter(({ registration, member }) => registration ?? member)
    .map(({ name, registration }) => ({
      ...driftIn('cluster', name)('is in the cluster, and is not listed', 'forget'),
      isOptional: registration !== undefined && !registration.managed,
    }));
  return [
    ...survey.nodes.filter(({ spec }) => !spec.away).flatMap(ofRegistration),
    ...survey.nodes.filter(holdsData).flatMap((node) => ofMember(spec, survey, node)),
    ...(survey.live.outdatedBuiltIns ?? []).map((name) =>
      driftIn('cluster', spec.name)(`${name} differs from the control planes' manifest for it`, 'refresh'),
    ),
    ...strays,
    ...unlistedNodes,
  ];
}

function ofRegistration(node: SurveyedNode): Drift[] {
  const { notReady, cordoned, drained } = node.registration ?? {};
  const drift = driftIn('cluster', node.name);
  return [
    ...when(holdsData(node) && !node.registration, drift('its Node is missing', 'start', 'restart', 'upgrade', 'join')),
    ...when(notReady !== undefined, drift(`its Node is NotReady: ${notReady ?? ''}`, 'start', 'join', 'power-on')),
    ...when(awaitsCloudProvider(node.registration), drift('its Node waits for a cloud controller to initialise it')),
    ...when(drained, drift('its Node is still drained by a run that did not finish', 'uncordon')),
    ...when(
      cordoned && drained !== 'cordoned',
      drift(`its Node is cordoned. When it may take pods again: kubectl uncordon ${node.name}`),
    ),
  ];
}

function ofMember(spec: ClusterSpec, survey: Survey, node: SeenNode): Drift[] {
  const { facts, health, registration } = node;
  const drift = driftIn('cluster', node.name);
  const stale = (registration && !facts.foreign && metadataChange(spec.name, node, registration)?.changed) || [];
  const isUp = isControlPlane(node) && facts.running && health !== undefined;
  return [
    ...stale.map((what) => drift(`its ${what} differs`, 'label', 'join')),
    ...when(isOutdated(survey, node), drift(`runs ${andList(versionsOf(node))}, not ${survey.version}`, 'upgrade')),
    ...when(isUp && !health.voting, drift('is not a voting member of etcd', 'start', 'join')),
    ...when(isUp && health.voting && !health.serving, drift('its API server is not ready')),
  ];
}

export function alarmDrift({ members = [] }: Survey, alarms: readonly Alarm[]): Drift[] {
  return alarms.map(({ memberId, alarm }) => {
    const node = members.find(({ id }) => id === memberId)?.node ?? 'etcd';
    return driftIn('cluster', node)(`etcd has raised the alarm ${alarm}, and takes no writes until it is disarmed`);
  });
}
