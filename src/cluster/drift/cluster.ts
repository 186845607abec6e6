import { andList } from '../../system/text.ts';
import type { Alarm } from '../api/etcd.ts';
import { awaitsCloudProvider } from '../cloud-provider.ts';
import { metadataChange } from '../node-metadata.ts';
import { unexplainedMembers } from '../plan/departures.ts';
import { lags, versionsOf } from '../plan/upgrade.ts';
import type { ClusterSpec } from '../spec.ts';
import { holdsData, isControlPlane, isUnfounded, type SeenNode, type Survey, type SurveyedNode } from '../surveyed.ts';
import { lapsesOf, when, type Lapse } from './lapse.ts';

export function clusterLapses(spec: ClusterSpec, survey: Survey): Lapse[] {
  if (!survey.live) return when(!isUnfounded(survey), lapsesOf('cluster', spec.name)('its API does not answer'));
  const strays = unexplainedMembers(survey).map(({ name, member }) => ({
    ...lapsesOf('cluster', name)(`is a member of etcd at ${member.address} that no node explains`),
    offered: true,
  }));
  const leavers = survey.leavers
    .filter(({ registration, member }) => registration ?? member)
    .map(({ name, registration }) => ({
      ...lapsesOf('cluster', name)('is in the cluster, and is not listed', 'forget'),
      offered: registration !== undefined && !registration.managed,
    }));
  return [
    ...survey.nodes.filter(({ spec }) => !spec.away).flatMap(ofRegistration),
    ...survey.nodes.filter(holdsData).flatMap((node) => ofMember(spec, survey, node)),
    ...(survey.live.outdatedBuiltIns ?? []).map((name) =>
      lapsesOf('cluster', spec.name)(`${name} differs from the control planes' manifest for it`, 'refresh'),
    ),
    ...strays,
    ...leavers,
  ];
}

function ofRegistration(node: SurveyedNode): Lapse[] {
  const { notReady, cordoned, drained } = node.registration ?? {};
  const lapse = lapsesOf('cluster', node.name);
  return [
    ...when(holdsData(node) && !node.registration, lapse('its Node is missing', 'start', 'restart', 'upgrade', 'join')),
    ...when(notReady !== undefined, lapse(`its Node is NotReady: ${notReady ?? ''}`, 'start', 'join', 'power-on')),
    ...when(awaitsCloudProvider(node.registration), lapse('its Node waits for a cloud controller to initialise it')),
    ...when(drained, lapse('its Node is still drained by a run that did not finish', 'uncordon')),
    ...when(
      cordoned && drained !== 'cordoned',
      lapse(`its Node is cordoned. When it may take pods again: kubectl uncordon ${node.name}`),
    ),
  ];
}

function ofMember(spec: ClusterSpec, survey: Survey, node: SeenNode): Lapse[] {
  const { facts, health, registration } = node;
  const lapse = lapsesOf('cluster', node.name);
  const stale = (registration && !facts.foreign && metadataChange(spec.name, node, registration)?.changed) || [];
  const isUp = isControlPlane(node) && facts.running && health !== undefined;
  return [
    ...stale.map((what) => lapse(`its ${what} differs`, 'label', 'join')),
    ...when(lags(survey, node), lapse(`runs ${andList(versionsOf(node))}, not ${survey.version}`, 'upgrade')),
    ...when(isUp && !health.voting, lapse('is not a voting member of etcd', 'start', 'join')),
    ...when(isUp && health.voting && !health.serving, lapse('its API server is not ready')),
  ];
}

export function alarmLapses({ members = [] }: Survey, alarms: readonly Alarm[]): Lapse[] {
  return alarms.map(({ memberId, alarm }) => {
    const node = members.find(({ id }) => id === memberId)?.node ?? 'etcd';
    return lapsesOf('cluster', node)(`etcd has raised the alarm ${alarm}, and takes no writes until it is disarmed`);
  });
}
