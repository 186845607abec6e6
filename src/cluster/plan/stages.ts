// The order of the work.
import { groupBy } from '../../system/collections.ts';
import { hookId, type ClusterSpec } from '../spec.ts';
import { holdsData, isControlPlane, isJoining, isSeen, type SeenNode, type Survey } from '../surveyed.ts';
import * as care from './care.ts';
import type { Stage, Step } from './step.ts';

export function foundingStages(spec: ClusterSpec, survey: Survey): Stage[] {
  const nodes = survey.nodes.filter(isSeen);
  const controlPlanes = nodes.filter(isControlPlane);
  // A founder that was interrupted may already have made the certificate authority.
  const founder = controlPlanes.find(({ facts }) => facts.founding) ?? controlPlanes[0];
  if (!founder) return [];
  const others = nodes.filter((node) => node !== founder);
  const reason = founder.facts.founding ? 'an earlier run began to' : 'no control plane holds a cluster';

  return [
    ...groundwork(spec, nodes),
    care.installation(founder),
    [care.step(founder, 'found', reason), ...others.flatMap(care.installation)],
    ...withLast(singly(joins(others.filter(isControlPlane))), joins(others.filter((node) => !isControlPlane(node)))),
  ];
}

/** While the API is down, nothing is known of Nodes, so only the members are brought back. */
export function revivalStages(survey: Survey): Stage[] {
  const nodes = survey.nodes.filter(holdsData);
  const service = serviceSteps(survey, nodes);
  return [nodes.flatMap(care.installation), service.starts, ...singly(service.controlPlaneRestarts)];
}

export function upkeepStages(spec: ClusterSpec, survey: Survey): Stage[] {
  const members = survey.nodes.filter(holdsData);
  const joining = survey.nodes.filter(isJoining);
  const service = serviceSteps(survey, members);

  // etcd takes one learner at a time, so a join that was interrupted goes first.
  const newControlPlanes = joining.filter(isControlPlane).sort((a, b) => Number(isLearner(b)) - Number(isLearner(a)));
  const controlPlaneJoins = singly(joins(newControlPlanes));
  const restarts = singly(service.controlPlaneRestarts);
  // The members change first, since a newcomer must match them. But two cannot spare one, so a third goes first if it can.
  const wouldMismatch = members.some(({ differences }) => differences.some(({ mustMatch }) => mustMatch));
  const joinFirst = newControlPlanes.some(isLearner) || (members.filter(isControlPlane).length === 2 && !wouldMismatch);

  return [
    ...groundwork(spec, joining),
    members.flatMap(care.preparation),
    [...members, ...joining].flatMap(care.installation),
    [...service.starts, ...service.updates],
    ...singly(joining.flatMap(care.forgetting)),
    ...(joinFirst ? [...controlPlaneJoins, ...restarts] : [...restarts, ...controlPlaneJoins]),
    [...service.workerRestarts, ...joins(joining.filter((node) => !isControlPlane(node)))],
    ...singly(members.filter(isControlPlane).flatMap((node) => care.hooks(spec, node))),
    ...hookStages(
      spec,
      members.filter((node) => !isControlPlane(node)),
    ),
    members.flatMap((node) => care.labelling(spec, node)),
  ];
}

function serviceSteps(
  survey: Survey,
  nodes: readonly SeenNode[],
): Record<'starts' | 'updates' | 'controlPlaneRestarts' | 'workerRestarts', Step[]> {
  // A control plane that is already ailing goes first: restarting it costs the least.
  const ailingFirst = nodes.toSorted((a, b) => Number(a.health?.serving ?? true) - Number(b.health?.serving ?? true));
  const steps = ailingFirst.flatMap((node) => care.service(survey, node));
  return {
    starts: steps.filter(({ verb }) => verb === 'start' || verb === 'await'),
    updates: steps.filter(({ verb }) => verb === 'update'),
    controlPlaneRestarts: steps.filter(({ disturbs }) => disturbs === 'control-plane'),
    workerRestarts: steps.filter(({ disturbs }) => disturbs === 'worker'),
  };
}

function groundwork(spec: ClusterSpec, nodes: readonly SeenNode[]): Stage[] {
  return [nodes.flatMap(care.preparation), ...hookStages(spec, nodes)];
}

/** Each hook on all its nodes together, in the order of the settings. */
function hookStages(spec: ClusterSpec, nodes: readonly SeenNode[]): Stage[] {
  const byHook = groupBy(
    nodes.flatMap((node) => care.hooks(spec, node)),
    ({ hook }) => hook,
  );
  return spec.hooks.map((hook) => byHook.get(hookId(hook)) ?? []);
}

function joins(nodes: readonly SeenNode[]): Step[] {
  return nodes.map((node) => {
    const reason = node.facts.holds === 'unfinished' ? 'an earlier run began to' : `it is to be a ${node.spec.role}`;
    return care.step(node, 'join', reason, isControlPlane(node) ? 'control-plane' : 'nothing');
  });
}

function isLearner({ facts, member }: SeenNode): boolean {
  return facts.holds === 'unfinished' && member !== undefined;
}

function singly(steps: readonly Step[]): Stage[] {
  return steps.map((step) => [step]);
}

function withLast(stages: readonly Stage[], steps: readonly Step[]): Stage[] {
  return [...stages.slice(0, -1), [...(stages.at(-1) ?? []), ...steps]];
}
