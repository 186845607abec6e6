// The order of the work on a cluster whose API answers.
import { some } from '../../system/text.ts';
import { confirmsNode } from '../confirm.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  holdsData,
  isControlPlane,
  isJoining,
  controlPlanesWithData,
  type SeenNode,
  type Survey,
} from '../surveyed.ts';
import * as care from './node-steps.ts';
import { nodeRemovalSteps, isAtWork, unexplainedMembers, type NodeRemoval } from './node-removals.ts';
import { resizing } from './machines.ts';
import { ailingFirst, drained, groundwork, hookStages, isLearner, learnerFirst, serviceSteps } from './stages.ts';
import { singly, step, type Stage, type Step } from './step.ts';
import { lags, upgradeSteps } from './upgrade.ts';

/** Stages that make sense only together, so that they are put off together. */
export type Job = readonly Stage[];

const isWorker = (node: SeenNode): boolean => !isControlPlane(node);
const alone = (one: Step): Job => [[one]];

/** The first job takes nothing away. After it, what is dead goes first, and what is at work goes only after the joins. */
export function upkeepJobs(spec: ClusterSpec, survey: Survey, nodeRemovals: readonly NodeRemoval[]): Job[] {
  const members = survey.nodes.filter(holdsData);
  const lagging = ailingFirst(members.filter((node) => lags(survey, node)));
  const rejoining = members.filter((node) => mustRejoin(spec, survey, node));
  const outcasts = rejoining.filter((node) => !isAtWork(node));
  const service = serviceSteps(
    survey,
    members.filter((node) => !rejoining.includes(node)),
  );
  const disruptive = service.starts.filter((one) => members.some((node) => rebootsUnderPods(node, one)));
  // An upgrade restarts the node anyway.
  const isUpToDate = ({ subject }: Step): boolean => lagging.every(({ name }) => name !== subject);
  const upgrade = (node: SeenNode): Job => singly(upgradeSteps(survey, node));

  const working = nodeRemovals.filter(({ node }) => isAtWork(node));
  const ailing = nodeRemovals.filter(({ node }) => !isAtWork(node));
  const joining = survey.nodes.filter(isJoining).filter((node) => working.every(({ successor }) => successor !== node));
  const empty = joining.filter((node) => ailing.every(({ successor }) => successor !== node));

  const joins = [...learnerFirst(joining.filter(isControlPlane)), ...outcasts].map(care.joining).map(alone);
  const restarts = service.controlPlaneRestarts.filter(isUpToDate).map(alone);
  // The members change first, since a newcomer must match them. But two cannot spare one, so a third goes first if it can.
  const staying = controlPlanesWithData(survey).filter(
    (node) => !outcasts.includes(node) && ailing.every((one) => one.node !== node),
  );
  const wouldMismatch = staying.some(({ differences }) => differences.some(({ mustMatch }) => mustMatch));
  const joinFirst = joining.some(isLearner) || (staying.length === 2 && !wouldMismatch);

  return [
    [
      ...groundwork(spec, empty),
      members.flatMap(care.preparation),
      [...members, ...empty].flatMap(care.installation),
      [...service.starts.filter((one) => !disruptive.includes(one)), ...service.updates],
    ],
    ...members.map((node) => drainedStart(survey, node, disruptive)),
    ...ailing.map((nodeRemoval) => leaving(spec, nodeRemoval)),
    ...expulsions(spec, survey).map(alone),
    ...empty.flatMap(care.forgetting).map(alone),
    ...outcasts.map((node) => singly(leavingEtcd(node))),
    ...(joinFirst ? [...joins, ...restarts] : [...restarts, ...joins]),
    ...rejoining.filter(isAtWork).map((node) => singly([...leavingEtcd(node), care.joining(node)])),
    // The system comes first, since it limits which Kubernetes can run.
    ...[...ailingFirst(members.filter(isControlPlane)), ...members.filter(isWorker)].map((node) =>
      singly(drained(survey, node, care.rebooting(node), 'rebooted')),
    ),
    ...lagging.filter(isControlPlane).map(upgrade),
    [service.workerRestarts.filter(isUpToDate)],
    ...turnover(spec, survey, working, joining.filter(isWorker)),
    ...lagging.filter(isWorker).map(upgrade),
    ...members.map((node) => singly(drained(survey, node, resizing(node, node.spec.role), 'resized'))),
    ...refreshing(spec, survey, members).map(alone),
    ...members.filter(isControlPlane).flatMap((node) => care.hooks(spec, node).map(alone)),
    hookStages(spec, members.filter(isWorker)),
    [members.flatMap((node) => care.labelling(spec, node))],
    [members.filter((node) => !lagging.includes(node)).flatMap(care.uncordoning)],
  ];
}

/** A member that is down may still run pods, and starting it with its new configuration takes a reboot. */
function rebootsUnderPods(node: SeenNode, { verb, subject }: Step): boolean {
  const runsPods = node.registration !== undefined && node.registration.notReady === undefined;
  return verb === 'start' && subject === node.name && runsPods && care.rebooting(node).length > 0;
}

/** etcd does not count on it, so it need not wait for the other members. */
function drainedStart(survey: Survey, node: SeenNode, starts: readonly Step[]): Job {
  const own = starts.filter(({ subject }) => subject === node.name);
  return singly(
    drained(survey, node, own, 'rebooted').map((one) => (one.verb === 'drain' ? { ...one, disturbs: 'worker' } : one)),
  );
}

/** New workers come first, so that pods have somewhere to go, unless they would be newer than a control plane that leaves. */
function turnover(
  spec: ClusterSpec,
  survey: Survey,
  working: readonly NodeRemoval[],
  workers: readonly SeenNode[],
): Job[] {
  const inTurn = working.toSorted((a, b) => turnOf(a) - turnOf(b));
  const replace = (nodeRemoval: NodeRemoval): Job => replacing(spec, nodeRemoval);
  if (!inTurn.some(({ node }) => isControlPlane(node) && holdsData(node) && lags(survey, node))) {
    return [[workers.map(care.joining)], ...inTurn.map(replace)];
  }
  const early = inTurn.filter((nodeRemoval) =>
    [nodeRemoval.node, nodeRemoval.successor ?? nodeRemoval.node].some(isControlPlane),
  );
  const demoted = early.flatMap(({ successor }) => (successor && isWorker(successor) ? [successor] : []));
  return [
    ...early.map((one) => (one.successor && isWorker(one.successor) ? leaving(spec, one) : replace(one))),
    [[...workers, ...demoted].map(care.joining)],
    ...inTurn.slice(early.length).map(replace),
  ];
}

/** Up to the point at which its successor, if it has one, can join. */
function leaving(spec: ClusterSpec, nodeRemoval: NodeRemoval): Job {
  const successors = nodeRemoval.successor ? [nodeRemoval.successor] : [];
  return [
    ...singly(nodeRemovalSteps(nodeRemoval)),
    ...groundwork(spec, successors),
    successors.flatMap(care.installation),
  ];
}

function replacing(spec: ClusterSpec, nodeRemoval: NodeRemoval): Job {
  return [...leaving(spec, nodeRemoval), nodeRemoval.successor ? [care.joining(nodeRemoval.successor)] : []];
}

/** etcd gains members before it loses any. */
function turnOf({ node, successor }: NodeRemoval): number {
  if (successor && isControlPlane(successor)) return isControlPlane(node) ? 1 : 0;
  return isControlPlane(node) ? 2 : successor ? 3 : 4;
}

/** Like a control plane, it waits for those that are down, whose version it must not get ahead of. */
function refreshing(spec: ClusterSpec, survey: Survey, members: readonly SeenNode[]): Step[] {
  const { outdatedBuiltIns: outdated } = survey.live ?? {};
  // A control plane's manifests follow from its versions and its configuration.
  const willChange = (node: SeenNode): boolean =>
    lags(survey, node) ||
    care.rebooting(node).length > 0 ||
    node.differences.some(({ changesManifests }) => changesManifests);
  const willAge = members.filter(isControlPlane).some(willChange);
  if (!outdated || (outdated.length === 0 && !willAge)) return [];
  return [
    step(
      spec,
      'refresh',
      `${some(outdated, ', ') || 'its own workloads'} must follow the control planes`,
      'control-plane',
    ),
  ];
}

function expulsions(spec: ClusterSpec, survey: Survey): Step[] {
  return unexplainedMembers(survey)
    .filter(({ name }) => confirmsNode(spec, survey, name))
    .map((stray) => ({ ...step(stray, 'expel', 'no node explains this member of etcd'), memberId: stray.member.id }));
}

/** Where that would cost its volumes, it takes `rebuild`, which lists them and spares a last replica. */
function mustRejoin(spec: ClusterSpec, survey: Survey, node: SeenNode): boolean {
  const mayGo = confirmsNode(spec, survey, node.name) && !node.facts.volumesGoWithEtcd;
  return care.hasMoved(node) || (isControlPlane(node) && care.isDown(survey, node) && mayGo);
}

function leavingEtcd(node: SeenNode): Step[] {
  const reason = care.hasMoved(node) ? 'its address has changed' : 'it is not a healthy member of etcd';
  return [step(node, 'retire', reason, isAtWork(node) ? 'control-plane' : 'nothing'), step(node, 'set-aside', reason)];
}
