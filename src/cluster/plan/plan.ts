import { unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { confirmsNode, consentOf } from '../confirm.ts';
import type { Goal } from '../goal.ts';
import { isDeletable } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  controlPlanesOf,
  holdsData,
  isBooting,
  isControlPlane,
  isJoining,
  isUnfounded,
  type Survey,
  type SurveyedNode,
} from '../surveyed.ts';
import { doubtfulAddresses, lostAddresses } from './addresses.ts';
import { isAdoptable, planAdoption } from './adoption.ts';
import { planBare } from './bare.ts';
import { recoverySteps } from './booting.ts';
import { needsNewSystem, rebooting } from './node-steps.ts';
import { absentSettings, immutableChanges, irreplaceable, takenNames, unrebuildable } from './changes.ts';
import { lossOf, withConsent } from './consent.ts';
import { lossOfNodeRemoval, strandedReplicas, vacate, type NodeRemoval, type Vacated } from './node-removals.ts';
import { withInfrastructure } from './infrastructure.ts';
import { deletion, impossibleChanges, withMachines } from './machines.ts';
import { identityRefusals, membershipRefusals } from './ownership.ts';
import { exhaustedPodRange } from './pod-capacity.ts';
import { doubles, lockedOut, unfitHosts, unusableVip } from './preflight.ts';
import {
  doubtfulQuorum,
  downMembers,
  lostQuorum,
  pairedUpgrades,
  spareQuorum,
  unheardControlPlanes,
  vanishedCluster,
} from './quorum.ts';
import { findingsOf, leftAlone, offers, unreachedUnlistedNodes } from './findings.ts';
import { unfinishedRestore } from './restore-marks.ts';
import { planRestore } from './restore.ts';
import { backupStage, foundingStages, revivalStages } from './stages.ts';
import { planOf, step, type Plan, type Stage } from './step.ts';
import { planTeardown } from './teardown.ts';
import { upgradeIsNew, versionRefusals } from './upgrade.ts';
import { upkeepJobs } from './rollout.ts';

/** What to do with what the survey found. A pure function: `preview` prints the same plan that `up` carries out. */
export function makePlan(goal: Goal, spec: ClusterSpec, survey: Survey): Plan {
  return withConsent(planAssumingConsent(goal, spec, survey), consentOf(spec, survey));
}

export function planAssumingConsent(goal: Goal, spec: ClusterSpec, survey: Survey): Plan {
  if (goal.kind === 'destroy' || goal.kind === 'clear') return planTeardown(goal.kind, spec, survey);
  const onMachines = (plan: Plan): Plan => withInfrastructure(withMachines(plan, survey), survey);
  if (goal.kind === 'restore') return onMachines(planRestore(goal, spec, survey));
  const plan = onMachines((spec.bare ? planBare : planUp)(goal, spec, survey));
  // A host that already has a system joins with that one, and gets the right one afterwards.
  const joinsAsItIs = survey.nodes.filter(isJoining).some((node) => rebooting(node).length > 0 && isToJoin(plan, node));
  return joinsAsItIs ? { ...plan, provisional: true } : plan;
}

function isToJoin({ stages }: Plan, { name }: SurveyedNode): boolean {
  return stages.flat().some(({ verb, subject }) => subject === name && (verb === 'join' || verb === 'found'));
}

/** `rebuild` with `nodes` is `up` with those nodes leaving first. */
function planUp(goal: Goal, spec: ClusterSpec, found: Survey): Plan {
  const vacated = vacate(spec, goal, found);
  const { survey } = vacated;
  const findings = [...findingsOf(spec, found), ...doubtfulAddresses(rejoining(vacated))];
  const recoveries = recoverySteps(survey);
  // Whether there is a cluster shows only once these nodes have booted.
  const unheard = recoveries.length > 0 ? [] : unheardControlPlanes(survey);
  const lasting = refusalsOf(goal, spec, found, vacated);
  if (unheard.length + lasting.length > 0) {
    const worthWaiting = lasting.length === 0 && !controlPlanesOf(survey).some(({ spec }) => spec.away);
    return planOf({ refusals: [...lasting, ...unheard], worthWaiting, findings });
  }
  if (survey.nodes.some((node) => isAdoptable(survey, node))) return { ...planAdoption(spec, survey), findings };

  const nodeRemovals = vacated.nodeRemovals.filter(
    ({ node, offered }) => !offered || confirmsNode(spec, survey, node.name),
  );
  const stranded = strandedReplicas(survey, nodeRemovals);
  if (stranded.length > 0) return planOf({ refusals: stranded, findings });
  const losses = nodeRemovals.map(lossOfNodeRemoval);
  if (recoveries.length > 0) {
    const errors = leftAlone(survey).filter(({ subject }) => recoveries.every((one) => one.subject !== subject));
    return planOf({ losses, stages: [recoveries], provisional: true, errors, findings });
  }
  if (isUnfounded(survey)) return { ...planFounding(spec, survey, nodeRemovals), findings };

  const jobs = survey.live ? upkeepJobs(spec, survey, nodeRemovals) : revivalStages(survey).map((stage) => [stage]);
  const down = downMembers(spec, survey, nodeRemovals);
  const { allowed, postponed } = spareQuorum(survey, jobs, down, pairedUpgrades(survey, nodeRemovals));
  const [opening = [], ...rest] = allowed;
  return planOf({
    losses,
    stages: [...opening, backupBefore(spec, survey, rest.flat()), ...rest.flat()],
    provisional: !survey.live,
    errors: [...leftAlone(survey), ...offers(spec, vacated), ...postponed, ...doubtfulQuorum(survey)],
    findings: [...findings, ...unreachedUnlistedNodes(nodeRemovals.map(({ node }) => node))],
  });
}

function planFounding(spec: ClusterSpec, survey: Survey, nodeRemovals: readonly NodeRemoval[]): Plan {
  // A host that was half set up under another name or role might still go on to found a cluster of its own.
  const begun = nodeRemovals.filter(({ node }) => node.facts?.holds === 'unfinished' || isBooting(node));
  const wipes = begun.map(({ node, reason, loses }) => ({ ...step(node, 'wipe', reason), loses }));
  const spare = nodeRemovals.filter(({ node, successor }) => !successor && isDeletable(node.machine));
  const unread = andList(begun.flatMap(({ node }) => (isControlPlane(node) && isBooting(node) ? node.name : [])));
  return planOf({
    losses: [
      ...unique([...begun, ...spare]).map(lossOfNodeRemoval),
      ...(unread ? [lossOf('cluster', spec.name, [`any cluster on ${unread}, whose data cannot be read`])] : []),
    ],
    stages: [wipes, spare.flatMap(({ node, reason }) => deletion(node, reason)), ...foundingStages(spec, survey)],
    errors: leftAlone(survey),
  });
}

function refusalsOf(goal: Goal, spec: ClusterSpec, found: Survey, vacated: Vacated): Problem[] {
  const { survey } = vacated;
  const hosts = [...lockedOut(survey), ...unfitHosts(survey)];
  // Until it is clear whose the machines are, comparing them with the settings would only mislead.
  const ownership = [unfinishedRestore(found), identityRefusals(spec, found), membershipRefusals(spec, survey)].find(
    (problems) => problems.length > 0,
  );
  if (ownership) return [...ownership, ...hosts];
  return [
    ...hosts,
    ...doubles(found),
    ...unusableVip(spec, found),
    ...exhaustedPodRange(spec, found),
    ...vanishedCluster(spec, survey),
    ...(recoverySteps(survey).length > 0 ? [] : lostQuorum(survey)),
    ...immutableChanges(found),
    ...impossibleChanges(survey),
    ...versionRefusals(survey),
    ...takenNames(goal, found),
    ...unrebuildable(goal, found, found.live !== undefined),
    ...irreplaceable(vacated),
    ...lostAddresses(rejoining(vacated)),
    ...absentSettings(spec, found),
  ];
}

/** The nodes whose hosts are wiped in order to join again. */
function rejoining({ nodeRemovals }: Vacated): SurveyedNode[] {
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
