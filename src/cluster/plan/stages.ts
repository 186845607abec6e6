// Sequences of stages that several plans share.
import type { BackupTrigger } from '../backup.ts';
import { hookId, type ClusterSpec } from '../spec.ts';
import { allNodes, controlPlanesWithData, holdsData, isControlPlane, isSeen } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import * as nodeSteps from './node-steps.ts';
import { oneAtATime, step, type Stage, type Step } from './step.ts';

export function foundingStages(spec: ClusterSpec, survey: Survey): Stage[] {
  const nodes = survey.nodes.filter(isSeen);
  const controlPlanes = nodes.filter(isControlPlane);
  // A founder that was interrupted may already have made the certificate authority.
  const founder = controlPlanes.find(({ facts }) => facts.founding) ?? controlPlanes[0];
  if (!founder) return [];
  const others = nodes.filter((node) => node !== founder);
  const joins = others.filter(isControlPlane).map(nodeSteps.joining);
  const reason = founder.facts.founding ? 'an earlier run began it' : 'no control plane holds a cluster';

  return [
    ...preparationStages(spec, nodes),
    nodeSteps.installation(founder),
    [step(founder, 'found', reason), ...others.flatMap(nodeSteps.installation)],
    ...oneAtATime(joins.slice(0, -1)),
    [...joins.slice(-1), ...others.filter((node) => !isControlPlane(node)).map(nodeSteps.joining)],
  ];
}

/** While the API is down, nothing is known of Nodes, so only the members are brought back, each at its own version. */
export function apiRecoveryStages(survey: Survey): Stage[] {
  const nodes = survey.nodes.filter(holdsData).filter((node) => !nodeSteps.hasMoved(node));
  const service = serviceSteps(survey, nodes);
  const wakes = controlPlanesWithData(survey)
    .filter((node) => survey.unlistedNodes.includes(node) && !node.health?.voting)
    .map((node) => step(node, 'wake', 'it is to leave, but etcd may need it for a quorum until then'));
  return [
    nodes.flatMap(nodeSteps.installation),
    [...service.starts, ...wakes],
    ...oneAtATime(service.controlPlaneRestarts),
  ];
}

export function serviceSteps(
  survey: Survey,
  nodes: readonly SeenNode[],
): Record<'starts' | 'updates' | 'controlPlaneRestarts' | 'workerRestarts', Step[]> {
  const steps = unhealthyFirst(nodes).flatMap((node) =>
    nodeSteps.service(survey, node).map((one) => ({ ...one, version: node.version })),
  );
  return {
    starts: steps.filter(({ verb }) => verb === 'start' || verb === 'await'),
    updates: steps.filter(({ verb }) => verb === 'update'),
    controlPlaneRestarts: steps.filter(({ disturbs }) => disturbs === 'control-plane'),
    workerRestarts: steps.filter(({ disturbs }) => disturbs === 'worker'),
  };
}

/** Restarting a control plane that is already unhealthy risks the least. */
export function unhealthyFirst(nodes: readonly SeenNode[]): SeenNode[] {
  return nodes.toSorted((a, b) => Number(a.health?.serving ?? true) - Number(b.health?.serving ?? true));
}

/** etcd takes one learner at a time, so a join that was interrupted goes first. */
export function learnerFirst(nodes: readonly SeenNode[]): SeenNode[] {
  return nodes.toSorted((a, b) => Number(isLearner(b)) - Number(isLearner(a)));
}

export function isLearner({ facts, member }: SeenNode): boolean {
  return facts.holds === 'unfinished' && member !== undefined;
}

export function preparationStages(spec: ClusterSpec, nodes: readonly SeenNode[]): Stage[] {
  return [nodes.flatMap(nodeSteps.preparation), ...hookStages(spec, nodes)];
}

/** Each hook on all its nodes together, in the order of the settings. */
export function hookStages(spec: ClusterSpec, nodes: readonly SeenNode[]): Stage[] {
  const steps = nodes.flatMap((node) => nodeSteps.hooks(spec, node));
  return spec.hooks.map(hookId).map((id) => steps.filter(({ hook }) => hook === id));
}

/** Puts a drain and an uncordon around the steps. A single node is not drained, since its pods have nowhere to go. */
export function drained(survey: Survey, node: SeenNode, steps: readonly Step[], done: string): Step[] {
  if (steps.length === 0 || allNodes(survey).length === 1 || isOnlyStorageNode(survey, node)) return [...steps];
  return [
    step(node, 'drain', `it is to be ${done}`, node.spec.role),
    ...steps,
    step(node, 'uncordon', `it was ${done}`),
  ];
}

/**
 * No other node takes its pods or could hold a second replica of its volumes. Its drain could never finish, because
 * the storage protects each volume's last replica, so it is treated like a single node.
 */
function isOnlyStorageNode(survey: Survey, node: SeenNode): boolean {
  const storageNodes = survey.live?.localData.find(
    (data) => data.node === node.name && data.storageNodes,
  )?.storageNodes;
  const canTakeOver = ({ name, spec }: SurveyedNode): boolean =>
    storageNodes?.includes(name) === true || spec.taints.every(({ effect }) => effect === 'PreferNoSchedule');
  return (
    storageNodes !== undefined && !allNodes(survey).some((other) => other.name !== node.name && canTakeOver(other))
  );
}

export function backupStage(spec: ClusterSpec, trigger: BackupTrigger): Stage {
  return [{ ...step(spec, 'backup', trigger.replace('-', ' the ')), trigger }];
}
