// Plans adopting the nodes that another installer made, without changing their settings.
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { ClusterSpec } from '../spec.ts';
import { isControlPlane, isSeen, namesOf } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { isRemembered } from './ownership.ts';
import { downMembers } from './quorum.ts';
import { backupStage, drained, unhealthyFirst } from './stages.ts';
import { planOf, oneAtATime, step, type Plan, type Step } from './step.ts';

/** That includes a node whose move from SQLite to etcd was interrupted, although it has a marker already. */
export function isAdoptable(survey: Survey, node: SurveyedNode): node is SeenNode {
  return isSeen(node) && (node.facts.usesSqlite || (node.facts.foreign !== undefined && !isRemembered(survey, node)));
}

/** The plan has only the adoptions. Other changes are planned once every node is adopted. */
export function planAdoption(spec: ClusterSpec, survey: Survey): Plan {
  const adoptable = unhealthyFirst(survey.nodes.filter((node) => isAdoptable(survey, node)));
  const interrupted = adoptable.filter(({ facts }) => !facts.foreign);
  const nodes = interrupted.length > 0 ? interrupted : adoptable;
  const foreign = nodes.filter(({ facts }) => facts.foreign);
  const usesSqlite = nodes.some(({ facts }) => facts.usesSqlite);
  // The move to etcd begins by stopping the server, so an interrupted move leaves it stopped.
  const mustBeHealthy =
    foreign.length > 0 && !(usesSqlite && nodes.filter(isControlPlane).every(({ facts }) => !facts.running));
  const refusals = [...foreign.flatMap(adoptionRefusals), ...(mustBeHealthy ? healthRefusals(spec, survey) : [])];
  if (refusals.length > 0) return planOf({ refusals });

  const rebooted = foreign.filter(({ differences }) =>
    differences.some(({ effect, replacesSystem }) => effect === 'reboot' && !replacesSystem),
  );
  const message =
    `is a cluster that this tool did not make. Adopting it replaces the configuration of ` +
    `${andList(namesOf(foreign))}, and restarts each in turn. ` +
    (rebooted.length > 0
      ? `Data stays; that drains and reboots ${andList(namesOf(rebooted))}.`
      : 'Data and pods stay.');
  const steps = (node: SeenNode): Step[] =>
    rebooted.includes(node) ? drained(survey, node, [adoption(node)], 'rebooted') : [adoption(node)];
  return planOf({
    losses: foreign.length > 0 ? [{ kind: 'cluster', subject: spec.name, message }] : [],
    stages: [
      usesSqlite ? [] : backupStage(spec, 'before-adoption'),
      ...oneAtATime(nodes.filter(isControlPlane).flatMap(steps)),
      ...oneAtATime(nodes.filter((node) => !isControlPlane(node)).flatMap(steps)),
    ],
    provisional: true,
  });
}

function adoption(node: SeenNode): Step {
  return node.facts.usesSqlite
    ? step(node, 'migrate', 'its data is not in etcd yet', 'cluster')
    : { ...step(node, 'adopt', 'another installer made it', node.spec.role), version: node.version };
}

function adoptionRefusals({ name, knownAs, spec, facts, differences, member }: SeenNode): Problem[] {
  const unstated = differences.filter(({ effect }) => effect === 'unstated').map(({ what }) => what);
  const mismatches = [
    ...(facts.holds === 'data' || unstated.length > 0 ? [] : ['it has never started']),
    ...(name === knownAs ? [] : [`it is named ${knownAs}`]),
    ...(facts.installedAs === spec.role ? [] : [`it is a ${facts.installedAs ?? ''}`]),
    ...(member && member.address !== facts.nodeIp ? [`its node-ip is ${member.address}`] : []),
  ];
  return [
    ...(facts.foreign?.obstacles ?? []).map((obstacle) => `cannot be adopted: ${obstacle}`),
    ...mismatches.map((fact) => `is adopted only as it is, and ${fact}. Correct its entry, or take it off the list.`),
    ...unstated.map((lines) => `would be changed in ways that the settings do not state. Add to them:\n${lines}`),
  ].map((message) => ({ subject: name, message }));
}

function healthRefusals(spec: ClusterSpec, survey: Survey): Problem[] {
  const down = downMembers({ ...spec, confirm: [] }, survey, []);
  if (survey.live && down.length === 0) return [];
  const cause = survey.live ? `${andList(down)} cannot be seen. List every control plane` : 'its API is down. Start it';
  return [{ subject: spec.name, message: `can be adopted only in good health, and ${cause}, then run again.` }];
}
