import { unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { confirmsNode, consentOf } from '../confirm.ts';
import type { Goal } from '../goal.ts';
import { isDeletable } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  controlPlanesOf,
  hasNoClusterData,
  holdsData,
  isBooting,
  isControlPlane,
  isJoining,
} from '../survey-queries.ts';
import type { Survey, SurveyedNode } from '../survey.ts';
import { isAdoptable, planAdoption } from './adoption.ts';
import { lossOf, withConsent } from './consent.ts';
import { findingsOf, optionalRemovals, unreachedUnlistedNodes, unrepairableNodes } from './findings.ts';
import { withInfrastructure } from './infrastructure.ts';
import { planBare } from './machines-only.ts';
import { deletion, impossibleChanges, withMachines } from './machines.ts';
import { findRemovals, lossOfNodeRemoval, strandedReplicas, type NodeRemoval, type Removals } from './node-removals.ts';
import { needsNewSystem, rebooting, recoverySteps } from './node-steps.ts';
import { identityRefusals, membershipRefusals } from './ownership.ts';
import { duplicateHosts, exhaustedPodRange, lockedOut, preflightRefusals, unusableVip } from './preflight.ts';
import * as quorum from './quorum.ts';
import * as changes from './refused-changes.ts';
import { planRestore, unfinishedRestore } from './restore.ts';
import { rolloutJobs } from './rollout.ts';
import { apiRecoveryStages, backupStage, foundingStages } from './stages.ts';
import { planOf, step, type Plan, type Stage } from './step.ts';
import { planTeardown } from './teardown.ts';
import { upgradeIsNew, versionRefusals } from './upgrade.ts';

/** Decides what to do about the survey. It is a pure function, so `preview` prints the plan that `up` carries out. */
export function makePlan(goal: Goal, spec: ClusterSpec, survey: Survey): Plan {
  return withConsent(planAssumingConsent(goal, spec, survey), consentOf(spec, survey));
}

export function planAssumingConsent(goal: Goal, spec: ClusterSpec, survey: Survey): Plan {
  if (goal.kind === 'destroy' || goal.kind === 'clear') return planTeardown(goal.kind, spec, survey);
  const onMachines = (plan: Plan): Plan => withInfrastructure(withMachines(plan, survey), survey);
  if (goal.kind === 'restore') return onMachines(planRestore(goal, spec, survey));
  const plan = onMachines((spec.bare ? planBare : planUp)(goal, spec, survey));
  // A host that already has a system joins with it, and is upgraded to the wanted system afterwards.
  const joinsWithOwnSystem = survey.nodes
    .filter(isJoining)
    .some((node) => rebooting(node).length > 0 && isToJoin(plan, node));
  return joinsWithOwnSystem ? { ...plan, provisional: true } : plan;
}

function isToJoin({ stages }: Plan, { name }: SurveyedNode): boolean {
  return stages.flat().some(({ verb, subject }) => subject === name && (verb === 'join' || verb === 'found'));
}

/** Also plans `rebuild` with `nodes`, which is an `up` that removes those nodes first. */
function planUp(goal: Goal, spec: ClusterSpec, found: Survey): Plan {
  const removals = findRemovals(spec, goal, found);
  const { survey } = removals;
  const findings = [...findingsOf(spec, found), ...changes.addressWarnings(rejoining(removals))];
  const recoveries = recoverySteps(survey);
  // Whether there is a cluster shows only once these nodes have booted.
  const unreachable = recoveries.length > 0 ? [] : quorum.unreachableControlPlanes(survey);
  const permanent = refusalsOf(goal, spec, found, removals);
  if (unreachable.length + permanent.length > 0) {
    const isRefusalTemporary = permanent.length === 0 && !controlPlanesOf(survey).some(({ spec }) => spec.away);
    return planOf({ refusals: [...permanent, ...unreachable], isRefusalTemporary, findings });
  }
  if (survey.nodes.some((node) => isAdoptable(survey, node))) return { ...planAdoption(spec, survey), findings };

  const nodeRemovals = removals.nodeRemovals.filter(
    ({ node, isOptional }) => !isOptional || confirmsNode(spec, survey, node.name),
  );
  const stranded = strandedReplicas(survey, nodeRemovals);
  if (stranded.length > 0) return planOf({ refusals: stranded, findings });
  const losses = nodeRemovals.map(lossOfNodeRemoval);
  if (recoveries.length > 0) {
    const errors = unrepairableNodes(survey).filter(({ subject }) =>
      recoveries.every((one) => one.subject !== subject),
    );
    return planOf({ losses, stages: [recoveries], provisional: true, errors, findings });
  }
  if (hasNoClusterData(survey)) return { ...planFounding(spec, survey, nodeRemovals), findings };

  const jobs = survey.live
    ? rolloutJobs(spec, survey, nodeRemovals)
    : apiRecoveryStages(survey).map((stage) => [stage]);
  const down = quorum.downMembers(spec, survey, nodeRemovals);
  const { allowed, postponed } = quorum.protectQuorum(survey, jobs, down, quorum.pairedUpgrades(survey, nodeRemovals));
  const [opening = [], ...rest] = allowed;
  return planOf({
    losses,
    stages: [...opening, backupBefore(spec, survey, rest.flat()), ...rest.flat()],
    provisional: !survey.live,
    errors: [
      ...unrepairableNodes(survey),
      ...optionalRemovals(spec, removals),
      ...postponed,
      ...quorum.missingLeader(survey),
    ],
    findings: [...findings, ...unreachedUnlistedNodes(nodeRemovals.map(({ node }) => node))],
  });
}

function planFounding(spec: ClusterSpec, survey: Survey, nodeRemovals: readonly NodeRemoval[]): Plan {
  // A host that was half set up under another name or role might still go on to found a cluster of its own.
  const begun = nodeRemovals.filter(({ node }) => node.facts?.holds === 'unfinished' || isBooting(node));
  const wipes = begun.map(({ node, reason, loses }) => ({ ...step(node, 'wipe', reason), loses }));
  const unlistedVms = nodeRemovals.filter(({ node, successor }) => !successor && isDeletable(node.machine));
  const unread = andList(begun.flatMap(({ node }) => (isControlPlane(node) && isBooting(node) ? node.name : [])));
  return planOf({
    losses: [
      ...unique([...begun, ...unlistedVms]).map(lossOfNodeRemoval),
      ...(unread ? [lossOf('cluster', spec.name, [`any cluster on ${unread}, whose data cannot be read`])] : []),
    ],
    stages: [wipes, unlistedVms.flatMap(({ node, reason }) => deletion(node, reason)), ...foundingStages(spec, survey)],
    errors: unrepairableNodes(survey),
  });
}

function refusalsOf(goal: Goal, spec: ClusterSpec, found: Survey, removals: Removals): Problem[] {
  const { survey } = removals;
  const hosts = [...lockedOut(survey), ...preflightRefusals(survey)];
  // Until it is clear which cluster the machines belong to, comparing them with the settings would only mislead.
  const ownership = [unfinishedRestore(found), identityRefusals(spec, found), membershipRefusals(spec, survey)].find(
    (problems) => problems.length > 0,
  );
  if (ownership) return [...ownership, ...hosts];
  return [
    ...hosts,
    ...duplicateHosts(found),
    ...unusableVip(spec, found),
    ...exhaustedPodRange(spec, found),
    ...quorum.missingClusterData(spec, survey),
    ...(recoverySteps(survey).length > 0 ? [] : quorum.lostQuorum(survey)),
    ...changes.immutableChanges(found),
    ...impossibleChanges(survey),
    ...versionRefusals(survey),
    ...changes.takenNames(goal, found),
    ...changes.rebuildRefusals(goal, found, found.live !== undefined),
    ...changes.onlyControlPlane(removals),
    ...changes.lostAddresses(rejoining(removals)),
    ...changes.absentSettings(spec, found),
  ];
}

/** The nodes whose hosts are wiped in order to join again. */
function rejoining({ nodeRemovals }: Removals): SurveyedNode[] {
  return nodeRemovals.flatMap(({ node, successor }) => (successor ? [node] : []));
}

function backupBefore(spec: ClusterSpec, survey: Survey, stages: readonly Stage[]): Stage {
  const steps = stages.flat();
  const upgrades = steps.some(({ verb }) => verb === 'upgrade') && upgradeIsNew(survey);
  const upgradesSystem =
    steps.some(({ verb, disturbs }) => verb === 'reboot' && disturbs === 'control-plane') &&
    controlPlanesOf(survey).filter(holdsData).every(needsNewSystem);
  if (upgrades || upgradesSystem) return backupStage(spec, 'before-upgrade');
  const removes = steps.some(({ verb, loses }) => verb === 'retire' || verb === 'expel' || loses);
  return removes ? backupStage(spec, 'before-removal') : [];
}
