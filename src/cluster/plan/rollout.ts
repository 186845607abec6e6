// Orders the work on a cluster whose API answers.
import { listFirst } from '../../system/text.ts';
import { confirmsNode } from '../confirm.ts';
import type { ClusterSpec } from '../spec.ts';
import { controlPlanesWithData, holdsData, isControlPlane, isJoining } from '../survey-queries.ts';
import type { SeenNode, Survey } from '../survey.ts';
import { resizing } from './machines.ts';
import { isActive, nodeRemovalSteps, unexplainedMembers, type NodeRemoval } from './node-removals.ts';
import * as nodeSteps from './node-steps.ts';
import {
  drained,
  hookStages,
  isLearner,
  learnerFirst,
  preparationStages,
  serviceSteps,
  unhealthyFirst,
} from './stages.ts';
import { oneAtATime, step, type Stage, type Step } from './step.ts';
import { isOutdated, upgradeSteps } from './upgrade.ts';

/** Stages that make sense only together, and so are postponed together. */
export type Job = readonly Stage[];

const isWorker = (node: SeenNode): boolean => !isControlPlane(node);
const alone = (one: Step): Job => [[one]];

/** The first job removes nothing. After it, inactive nodes are removed first, and active ones only after the joins. */
export function rolloutJobs(spec: ClusterSpec, survey: Survey, nodeRemovals: readonly NodeRemoval[]): Job[] {
  const members = survey.nodes.filter(holdsData);
  const outdatedNodes = unhealthyFirst(members.filter((node) => isOutdated(survey, node)));
  const rejoining = members.filter((node) => mustRejoin(spec, survey, node));
  const inactiveRejoining = rejoining.filter((node) => !isActive(node));
  const service = serviceSteps(
    survey,
    members.filter((node) => !rejoining.includes(node)),
  );
  const disruptive = service.starts.filter((one) => members.some((node) => rebootsUnderPods(node, one)));
  // An upgrade restarts the node anyway.
  const isUpToDate = ({ subject }: Step): boolean => outdatedNodes.every(({ name }) => name !== subject);
  const upgrade = (node: SeenNode): Job => oneAtATime(upgradeSteps(survey, node));

  const active = nodeRemovals.filter(({ node }) => isActive(node));
  const inactive = nodeRemovals.filter(({ node }) => !isActive(node));
  const joining = survey.nodes.filter(isJoining).filter((node) => active.every(({ successor }) => successor !== node));
  const empty = joining.filter((node) => inactive.every(({ successor }) => successor !== node));

  const joins = [...learnerFirst(joining.filter(isControlPlane)), ...inactiveRejoining]
    .map(nodeSteps.joining)
    .map(alone);
  const restarts = service.controlPlaneRestarts.filter(isUpToDate).map(alone);
  // Members restart first, since a new one must match them. Of two, neither can restart safely, so a third joins first.
  const staying = controlPlanesWithData(survey).filter(
    (node) => !inactiveRejoining.includes(node) && inactive.every((one) => one.node !== node),
  );
  const wouldMismatch = staying.some(({ differences }) => differences.some(({ mustMatch }) => mustMatch));
  const joinFirst = joining.some(isLearner) || (staying.length === 2 && !wouldMismatch);

  return [
    [
      ...preparationStages(spec, empty),
      members.flatMap(nodeSteps.preparation),
      [...members, ...empty].flatMap(nodeSteps.installation),
      [...service.starts.filter((one) => !disruptive.includes(one)), ...service.updates],
    ],
    ...members.map((node) => drainedStart(survey, node, disruptive)),
    ...inactive.map((nodeRemoval) => leaving(spec, nodeRemoval)),
    ...expulsions(spec, survey).map(alone),
    ...empty.flatMap(nodeSteps.forgetting).map(alone),
    ...inactiveRejoining.map((node) => oneAtATime(leavingEtcd(node))),
    ...(joinFirst ? [...joins, ...restarts] : [...restarts, ...joins]),
    ...rejoining.filter(isActive).map((node) => oneAtATime([...leavingEtcd(node), nodeSteps.joining(node)])),
    // The system comes first, since it limits which Kubernetes can run.
    ...[...unhealthyFirst(members.filter(isControlPlane)), ...members.filter(isWorker)].map((node) =>
      oneAtATime(drained(survey, node, nodeSteps.rebooting(node), 'rebooted')),
    ),
    ...outdatedNodes.filter(isControlPlane).map(upgrade),
    [service.workerRestarts.filter(isUpToDate)],
    ...replacementJobs(spec, survey, active, joining.filter(isWorker)),
    ...outdatedNodes.filter(isWorker).map(upgrade),
    ...members.map((node) => oneAtATime(drained(survey, node, resizing(node, node.spec.role), 'resized'))),
    ...refreshing(spec, survey, members).map(alone),
    ...members.filter(isControlPlane).flatMap((node) => nodeSteps.hooks(spec, node).map(alone)),
    hookStages(spec, members.filter(isWorker)),
    [members.flatMap((node) => nodeSteps.labelling(spec, node))],
    [members.filter((node) => !outdatedNodes.includes(node)).flatMap(nodeSteps.uncordoning)],
  ];
}

/** A member that is down may still run pods, and starting it with its new configuration takes a reboot. */
function rebootsUnderPods(node: SeenNode, { verb, subject }: Step): boolean {
  const runsPods = node.registration !== undefined && node.registration.notReady === undefined;
  return verb === 'start' && subject === node.name && runsPods && nodeSteps.rebooting(node).length > 0;
}

/** etcd does not depend on a member that is down, so its drain need not wait for the other members. */
function drainedStart(survey: Survey, node: SeenNode, starts: readonly Step[]): Job {
  const own = starts.filter(({ subject }) => subject === node.name);
  return oneAtATime(
    drained(survey, node, own, 'rebooted').map((one) => (one.verb === 'drain' ? { ...one, disturbs: 'worker' } : one)),
  );
}

/** New workers join first, to take the pods, unless they would be newer than a control plane that is being removed. */
function replacementJobs(
  spec: ClusterSpec,
  survey: Survey,
  active: readonly NodeRemoval[],
  workers: readonly SeenNode[],
): Job[] {
  const inTurn = active.toSorted((a, b) => turnOf(a) - turnOf(b));
  const replace = (nodeRemoval: NodeRemoval): Job => replacing(spec, nodeRemoval);
  if (!inTurn.some(({ node }) => isControlPlane(node) && holdsData(node) && isOutdated(survey, node))) {
    return [[workers.map(nodeSteps.joining)], ...inTurn.map(replace)];
  }
  const early = inTurn.filter((nodeRemoval) =>
    [nodeRemoval.node, nodeRemoval.successor ?? nodeRemoval.node].some(isControlPlane),
  );
  const demoted = early.flatMap(({ successor }) => (successor && isWorker(successor) ? [successor] : []));
  return [
    ...early.map((one) => (one.successor && isWorker(one.successor) ? leaving(spec, one) : replace(one))),
    [[...workers, ...demoted].map(nodeSteps.joining)],
    ...inTurn.slice(early.length).map(replace),
  ];
}

/** Removes the node, and prepares its successor, if it has one, for joining. */
function leaving(spec: ClusterSpec, nodeRemoval: NodeRemoval): Job {
  const successors = nodeRemoval.successor ? [nodeRemoval.successor] : [];
  return [
    ...oneAtATime(nodeRemovalSteps(nodeRemoval)),
    ...preparationStages(spec, successors),
    successors.flatMap(nodeSteps.installation),
  ];
}

function replacing(spec: ClusterSpec, nodeRemoval: NodeRemoval): Job {
  return [...leaving(spec, nodeRemoval), nodeRemoval.successor ? [nodeSteps.joining(nodeRemoval.successor)] : []];
}

/** The order of removals, lowest first. etcd gains members before it loses any. */
function turnOf({ node, successor }: NodeRemoval): number {
  if (successor && isControlPlane(successor)) return isControlPlane(node) ? 1 : 0;
  return isControlPlane(node) ? 2 : successor ? 3 : 4;
}

/** The refresh waits for control planes that are down, since the built-in objects must not be newer than they are. */
function refreshing(spec: ClusterSpec, survey: Survey, members: readonly SeenNode[]): Step[] {
  const { outdatedBuiltIns: outdated } = survey.live ?? {};
  // A control plane's manifests follow from its versions and its configuration.
  const willChange = (node: SeenNode): boolean =>
    isOutdated(survey, node) ||
    nodeSteps.rebooting(node).length > 0 ||
    node.differences.some(({ changesManifests }) => changesManifests);
  const willBeOutdated = members.filter(isControlPlane).some(willChange);
  if (!outdated || (outdated.length === 0 && !willBeOutdated)) return [];
  const reason = `${listFirst(outdated, ', ') || 'its own workloads'} must follow the control planes`;
  return [step(spec, 'refresh', reason, 'control-plane')];
}

function expulsions(spec: ClusterSpec, survey: Survey): Step[] {
  return unexplainedMembers(survey)
    .filter(({ name }) => confirmsNode(spec, survey, name))
    .map((stray) => ({ ...step(stray, 'expel', 'no node explains this member of etcd'), memberId: stray.member.id }));
}

/** If rejoining would erase the node's volumes, only `rebuild` does it, which lists them and protects a last replica. */
function mustRejoin(spec: ClusterSpec, survey: Survey, node: SeenNode): boolean {
  const mayGo = confirmsNode(spec, survey, node.name) && !node.facts.volumesGoWithEtcd;
  return nodeSteps.hasMoved(node) || (isControlPlane(node) && nodeSteps.isDown(survey, node) && mayGo);
}

function leavingEtcd(node: SeenNode): Step[] {
  const reason = nodeSteps.hasMoved(node) ? 'its address has changed' : 'it is not a healthy member of etcd';
  return [step(node, 'retire', reason, isActive(node) ? 'control-plane' : 'nothing'), step(node, 'set-aside', reason)];
}
