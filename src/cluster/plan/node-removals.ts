// Plans the removal of nodes: permanently, or so that their host can join again as an empty one.
import type { Problem } from '../../system/errors.ts';
import type { Member } from '../api/etcd.ts';
import { EMPTY_HOST } from '../distribution.ts';
import { isToRebuild, type Goal } from '../goal.ts';
import { isDeletable, isUncreated } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import { holdsData, isControlPlane, isSeen, strayMembers } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { localDataOn, lossOf } from './consent.ts';
import { creation, deletion, lostWithMachine } from './machines.ts';
import { step, type Loss, type Step } from './step.ts';

export interface NodeRemoval {
  readonly node: SurveyedNode;
  readonly reason: string;
  readonly loses: readonly string[];
  /** The listed node that the host becomes after its wipe. */
  readonly successor?: SeenNode;
  /** The user did not ask for this removal, so without consent it is only reported. */
  readonly isOptional?: boolean;
}

export interface Removals {
  /** A host that is wiped to join again appears twice: as an unlisted node, and as the empty node that it will be. */
  readonly survey: Survey;
  readonly nodeRemovals: readonly NodeRemoval[];
}

export function findRemovals(spec: ClusterSpec, goal: Goal, survey: Survey): Removals {
  const losesOf = (node: SurveyedNode): string[] => [
    `the node ${node.name} and its pods`,
    ...localDataOn(survey, node.name),
    ...lostWithMachine(node),
  ];
  const replacements = new Map(
    survey.nodes.flatMap((listed) => {
      const reason = isSeen(listed) ? whyReplaced(spec, goal, listed) : whyRecreated(goal, survey, listed);
      if (reason === undefined) return [];
      const role = listed.facts?.installedAs ?? listed.registration?.role ?? listed.spec.role;
      const node = { ...listed, name: listed.knownAs, spec: { ...listed.spec, role } };
      return [[listed, { node, reason, loses: losesOf(node), successor: emptied(survey, listed) }] as const];
    }),
  );
  const removals = survey.unlistedNodes.map((node): NodeRemoval => {
    const isOptional = node.registration !== undefined && !node.registration.managed;
    const reason = isOptional ? 'it has registered again, and is not listed' : 'it is no longer listed';
    return { node, reason, loses: losesOf(node), isOptional };
  });

  const nodeRemovals = [...replacements.values(), ...removals];
  const nodes = survey.nodes.map((node) => replacements.get(node)?.successor ?? node);
  return { survey: { ...survey, nodes, unlistedNodes: nodeRemovals.map(({ node }) => node) }, nodeRemovals };
}

function whyReplaced({ name: cluster }: ClusterSpec, goal: Goal, node: SeenNode): string | undefined {
  const { name, knownAs, spec, facts } = node;
  const isOurs = facts.marker?.cluster === cluster;
  if (
    isToRebuild(goal, name, knownAs, spec.address) &&
    (isOurs || facts.holds === 'nothing') &&
    !isUncreated(node.machine)
  ) {
    return node.diverged ? 'it is to be rebuilt, and holds the data of another cluster' : 'it is to be rebuilt';
  }
  if (!isOurs || node.diverged) return undefined;
  if (knownAs !== name) return `it is to be named ${name}`;
  return facts.installedAs === spec.role ? undefined : `it is to be a ${spec.role}`;
}

/** A machine that this tool made can be replaced although it does not answer, as long as the cluster's API does. */
function whyRecreated(goal: Goal, { live }: Survey, { name, spec, machine }: SurveyedNode): string | undefined {
  const canBe = live && isDeletable(machine) && !spec.away;
  return canBe && isToRebuild(goal, name, spec.address) ? 'it is to be rebuilt' : undefined;
}

function emptied({ version }: Survey, node: SurveyedNode): SeenNode {
  const { hostName, machineId, addresses, subnets, preflightWarnings, setupTasks, labels } = node.facts ?? EMPTY_HOST;
  const host = { hostName, machineId, addresses, nodeIp: node.nodeIp, subnets, preflightWarnings, setupTasks, labels };
  const isKept = !isDeletable(node.machine);
  return {
    spec: node.spec,
    name: node.name,
    knownAs: node.name,
    nodeIp: node.nodeIp,
    machine: node.machine && { ...node.machine, differences: [] },
    preflightErrors: isKept ? node.preflightErrors : [],
    facts: { ...EMPTY_HOST, ...host },
    differences: [{ what: `${version} is to be installed afresh`, effect: 'restart', needsDelivery: true }],
  };
}

export function lossOfNodeRemoval({ node, reason, loses }: NodeRemoval): Loss {
  return lossOf('node', node.name, loses, reason);
}

/** An inactive node is removed first, since a dead etcd member counts against the quorum. */
export function isActive(node: SurveyedNode): boolean {
  if (!holdsData(node) || node.diverged) return false;
  return isControlPlane(node) ? node.health?.voting === true : node.facts.running;
}

function canBeDrained(node: SurveyedNode): boolean {
  return isActive(node) && node.registration !== undefined && node.registration.notReady === undefined;
}

/** A node that answers is never wiped while it holds a volume's last replica. A dead node's replicas are lost anyway. */
export function strandedReplicas({ live }: Survey, nodeRemovals: readonly NodeRemoval[]): Problem[] {
  return nodeRemovals.flatMap(({ node }) => {
    const stranded = live?.localData.filter(({ node: holder, movable }) => movable && holder === node.name) ?? [];
    if (stranded.length === 0 || !isSeen(node) || node.facts.holds === 'nothing' || canBeDrained(node)) return [];
    const message =
      'is not at work, so its replicas cannot be moved, and it is not wiped while it holds the last one of a volume. ' +
      `Get it Ready with \`up\` first, listed as it was, or delete what is lost for good:\n${stranded.map(({ what }) => what).join('\n')}`;
    return [{ subject: node.name, message }];
  });
}

export function nodeRemovalSteps(nodeRemoval: NodeRemoval): Step[] {
  const { node, reason, successor } = nodeRemoval;
  const replacement = successor && isDeletable(node.machine) ? [creation(successor)] : [];
  return [...stepsToLeave(nodeRemoval), ...deletion(node, reason), ...replacement];
}

/** The Node is deleted last: it shows the next run that the removal is unfinished, and how to reach the host. */
function stepsToLeave({ node, reason, loses: all }: NodeRemoval): Step[] {
  const loses = all.filter((loss) => !lostWithMachine(node).includes(loss));
  const wasActive = isActive(node);
  const drain = { ...step(node, 'drain', reason, node.spec.role), leaving: true };
  const onHost = [
    step(node, 'retire', reason, wasActive ? node.spec.role : 'nothing'),
    { ...step(node, 'wipe', reason), loses },
  ];
  const forget = step(node, 'forget', reason);
  return isSeen(node) && node.facts.holds !== 'nothing'
    ? [...(canBeDrained(node) ? [drain] : []), ...onHost, forget]
    : [{ ...forget, loses }];
}

/** etcd members that have neither a known host nor a Node, each with the name to give in `confirm`. */
export function unexplainedMembers(survey: Survey): { name: string; member: Member }[] {
  const { live } = survey;
  return strayMembers(survey)
    .filter(({ node }) => live?.registrations.every(({ name }) => name !== node))
    .map((member) => ({ name: member.node || `etcd-${BigInt(member.id).toString(16)}`, member }));
}
