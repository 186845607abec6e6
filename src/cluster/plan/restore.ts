// Plans a restore. One control plane, the seed, gets the data, and the other nodes join it.
// Marks on the control planes make `up` refuse meanwhile, and show a second run how far the first got.
import { warning, type Finding, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { confirmsNode } from '../confirm.ts';
import type { RestoreMark } from '../distribution.ts';
import type { RestoreGoal, RestoreSource } from '../goal.ts';
import { takesPods, type ClusterSpec } from '../spec.ts';
import {
  allNodes,
  controlPlanesOf,
  holdsData,
  isBooting,
  isControlPlane,
  isJoining,
  isSeen,
  lastRestoreOn,
} from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { localDataOn, lossOf, otherClustersNodes, unreachableLoss } from './consent.ts';
import { stillBooting, unrepairableNodes } from './findings.ts';
import * as nodeSteps from './node-steps.ts';
import { wrongHosts } from './ownership.ts';
import { duplicateHosts, lockedOut, preflightRefusals, unusableVip } from './preflight.ts';
import { lostQuorum, missingLeader } from './quorum.ts';
import { immutableChanges } from './refused-changes.ts';
import { backupStage, learnerFirst, preparationStages, serviceSteps } from './stages.ts';
import { planOf, oneAtATime, step, type Loss, type Plan, type Stage, type Step } from './step.ts';

export function planRestore(goal: RestoreGoal, spec: ClusterSpec, survey: Survey): Plan {
  const { source } = goal;
  const controlPlanes = controlPlanesOf(survey).filter(isSeen);
  const pending = pendingRestore(survey);
  // Another run may have finished the restore while this one waited for the lock.
  if (source.resumeOnly && pending?.source !== source.name) {
    const message = `is required, since the restore from ${source.name} is no longer unfinished.`;
    return planOf({ refusals: [{ subject: 'snapshot', message }] });
  }
  const restored = resumable(source, survey);
  const seed = restored ?? (source.backup ? controlPlanes[0] : controlPlanes.find(({ name }) => name === source.name));
  // A control plane that is to be the source must boot before its data can be seen.
  const recovery = source.backup
    ? undefined
    : nodeSteps.recoverySteps(survey).find(({ subject }) => subject === seed?.name);
  const refusals = [
    ...restoreRefusals(spec, survey),
    ...(seed && (source.backup ?? recovery ?? holdsData(seed)) ? [] : [noSeed(source, survey)]),
  ];
  if (!seed || refusals.length > 0) return planOf({ refusals });

  const at = restored?.facts.restore?.at ?? goal.at;
  const marked = (one: Step, phase: RestoreMark['phase']): Step => ({
    ...one,
    mark: { source: source.name, at, phase },
  });
  const stale = controlPlanes.filter((node) => !restored || mayHoldOldData(survey, node, at));
  const survivor = source.backup ? undefined : seed;
  const losses = lossesOf(source, spec, survey, seed);

  if (recovery) return planOf({ losses, stages: [[recovery]], provisional: true });
  if (!restored || stale.length > 0) {
    const opening = [
      ...preparationStages(spec, isJoining(seed) ? [seed] : []),
      survey.live && !pending ? backupStage(spec, 'before-restore') : [],
    ];
    const reset = marked(step(seed, 'restore', `from ${source.name}`, 'cluster'), 'restored');
    const clearing = clearingStages(stale, survivor, marked);
    const stages = restored ? clearing : [...opening, ...clearing, nodeSteps.installation(seed), [reset]];
    return planOf({ losses, stages, provisional: true });
  }
  const { starts } = serviceSteps(survey, controlPlanes.filter(holdsData));
  if (!survey.live) return planOf({ losses, stages: [starts], provisional: true });

  const finish = (node: SeenNode): Step => marked(step(node, 'mark', 'the restore is finished'), 'finished');
  return planOf({
    losses,
    stages: [...rejoinStages(spec, survey), controlPlanes.filter((node) => node !== seed).map(finish), [finish(seed)]],
    errors: unrepairableNodes(survey).filter(({ subject }) => !confirmsNode(spec, survey, subject)),
    findings: whatUpWillDo(spec, survey),
  });
}

/** The node's mark decides. A node that joins automatically may have joined either cluster, so for it etcd decides. */
function mayHoldOldData({ members }: Survey, { facts, health }: SeenNode, at: string): boolean {
  if (facts.joinsAutomatically && facts.holds === 'data' && members && health?.memberId !== undefined) {
    return members.every(({ id }) => id !== health.memberId);
  }
  return facts.restore?.at !== at || facts.restore.phase === 'begun';
}

/** Every control plane is marked before any is stopped, and stopped before any loses its data. */
function clearingStages(
  nodes: readonly SeenNode[],
  survivor: SeenNode | undefined,
  marked: (one: Step, phase: RestoreMark['phase']) => Step,
): Stage[] {
  const installed = nodes.filter(({ facts }) => facts.holds !== 'nothing');
  const reason = 'the cluster is being restored';
  return [
    nodes.map((node) => marked(step(node, 'mark', reason), installed.includes(node) ? 'begun' : 'cleared')),
    installed.map((node) => step(node, 'stop', reason, 'cluster')),
    installed.filter((node) => node !== survivor).map((node) => marked(step(node, 'set-aside', reason), 'cleared')),
  ];
}

/** The other nodes join the seed. Workers are restarted, since their cached state is newer than the restored data. */
function rejoinStages(spec: ClusterSpec, survey: Survey): Stage[] {
  const joining = survey.nodes.filter(isJoining);
  const members = survey.nodes.filter(holdsData);
  const workers = members.filter((node) => !isControlPlane(node));
  const { starts, updates } = serviceSteps(survey, members.filter(isControlPlane));
  return [
    ...preparationStages(spec, joining),
    [...joining, ...workers].flatMap(nodeSteps.installation),
    [...starts, ...updates],
    ...oneAtATime(joining.flatMap(nodeSteps.forgetting)),
    ...oneAtATime(learnerFirst(joining.filter(isControlPlane)).map(nodeSteps.joining)),
    [
      ...workers.map((node) => step(node, 'restart', 'the cluster was restored', 'worker')),
      ...joining.filter((node) => !isControlPlane(node)).map(nodeSteps.joining),
    ],
    members.flatMap((node) => nodeSteps.labelling(spec, node)),
  ];
}

function restoreRefusals(spec: ClusterSpec, survey: Survey): Problem[] {
  const relisted = survey.nodes
    .filter(isSeen)
    .filter(({ name, knownAs, spec, facts }) => facts.marker && (name !== knownAs || facts.installedAs !== spec.role))
    .map(({ name, knownAs, facts }) => ({
      subject: name,
      message: `is the ${facts.installedAs ?? ''} ${knownAs}. List it as that until the cluster is restored.`,
    }));
  return [
    ...wrongHosts(spec, survey),
    ...lockedOut(survey),
    ...preflightRefusals(survey),
    ...duplicateHosts(survey),
    ...unusableVip(spec, survey),
    ...immutableChanges(survey),
    ...relisted,
    ...unlistedSurvivors(survey),
  ];
}

/** Refuses unlisted control planes that a cleared one would join automatically. Consent cannot prevent that. */
function unlistedSurvivors({ unlistedNodes }: Survey): Problem[] {
  const message =
    'still holds the cluster, and is not listed, so the others would join it again. ' +
    'List it until the cluster is restored, or shut it down.';
  return unlistedNodes
    .filter((node) => isControlPlane(node) && holdsData(node) && node.facts.joinsAutomatically)
    .map(({ name }) => ({ subject: name, message }));
}

function noSeed(source: RestoreSource, { nodes }: Survey): Problem {
  if (source.backup) {
    return { subject: 'control-planes', message: 'none of them answers. Bring one back, or list other hosts.' };
  }
  const node = nodes.find(({ name }) => name === source.name);
  if (node && isBooting(node)) return stillBooting(node, 'Until it has, its data cannot be restored from.');
  const { absence } = node ?? {};
  const message = absence
    ? `does not answer (${absence.cause}). Bring it back, or name another control plane or a backup.`
    : "does not hold the cluster's data. Name a control plane that does, or a backup.";
  return { subject: source.name, message };
}

/** A control plane that is not stopped might keep the old cluster running beside the restored one. */
function lossesOf(source: RestoreSource, spec: ClusterSpec, survey: Survey, seed: SeenNode): Loss[] {
  const since = source.backup ? `since ${source.name} was taken` : `that ${source.name} had not yet received`;
  const unstopped = allNodes(survey)
    .filter(isControlPlane)
    .flatMap((node) => {
      if (node.absence && node.absence.kind !== 'gone') {
        return [unreachableLoss(node.name, `does not answer (${node.absence.cause})`)];
      }
      return survey.unlistedNodes.includes(node) && holdsData(node)
        ? [unreachableLoss(node.name, 'still holds the cluster, and is not listed, so it would not be stopped')]
        : [];
    });
  const erased = controlPlanesOf(survey).filter(
    (node) => node.facts?.volumesGoWithEtcd && node.facts.holds !== 'nothing' && (source.backup ?? node !== seed),
  );
  const authority = source.backup?.record.authority ?? seed.facts.authority ?? '';
  return [
    lossOf('cluster', spec.name, [
      `every change to the cluster's objects ${since}`,
      ...erased.map(({ name }) => `all that ${name} keeps on its system disk, local volumes included`),
    ]),
    ...erased.flatMap((node) => lossOfVolumes(spec, survey, node)),
    ...otherClustersNodes(survey, survey.nodes.filter(isSeen), [authority]),
    ...unstopped,
  ];
}

/** No backup holds volumes, so consent to the restore does not cover losing them. */
function lossOfVolumes({ volumeFolders }: ClusterSpec, survey: Survey, { name, spec }: SurveyedNode): Loss[] {
  const loses = [
    ...(takesPods(spec) ? volumeFolders : []).map(
      (folder) => `its volumes and replicas in ${folder}, unless that is a disk of its own`,
    ),
    ...(survey.live ? localDataOn(survey, name) : []),
  ];
  return loses.length > 0 ? [lossOf('node', name, loses)] : [];
}

function whatUpWillDo(spec: ClusterSpec, survey: Survey): Finding[] {
  const { version = survey.version } = spec;
  const upgrade = `the restored cluster runs ${survey.version}. The next \`up\` would take it to ${version}.`;
  const unlisted = andList(survey.unlistedNodes.map(({ name }) => name));
  const removal = 'is in the restored cluster, and is not listed. `up` removes it, with consent.';
  return [
    ...(version === survey.version ? [] : [warning('version', upgrade)]),
    ...(unlisted ? [warning(unlisted, removal)] : []),
  ];
}

/** The newest restore, unless it has finished. A node that missed its end may still have one of its early marks. */
export function pendingRestore(survey: Survey): RestoreMark | undefined {
  const marks = allNodes(survey).flatMap(({ facts }) => facts?.restore ?? []);
  const newest = lastRestoreOn(allNodes(survey));
  const inPhase = (wanted: RestoreMark['phase']): RestoreMark | undefined =>
    marks.find(({ at, phase }) => at === newest && phase === wanted);
  if (!inPhase('finished')) return inPhase('restored') ?? inPhase('begun') ?? inPhase('cleared');
  // Only the seed's `finished` mark is missing. A seed that has left etcd can never get it, so the restore is over.
  const seed = allNodes(survey).find(({ facts }) => facts?.restore === inPhase('restored'));
  return survey.live && !seed?.member ? undefined : inPhase('restored');
}

export function unfinishedRestore(survey: Survey): Problem[] {
  const { source } = pendingRestore(survey) ?? {};
  const message = `a restore from ${source ?? ''} was left unfinished, so nothing is started. Run \`restore\` again: it resumes.`;
  return source === undefined ? [] : [{ subject: 'cluster', message }];
}

/** The node that an earlier run has restored. If that cluster has lost its quorum since, the restore begins again. */
function resumable(source: RestoreSource, survey: Survey): SeenNode | undefined {
  const pending = pendingRestore(survey);
  const problems = [...lostQuorum(survey), ...missingLeader(survey)];
  if (pending?.phase !== 'restored' || pending.source !== source.name || problems.length > 0) return undefined;
  return controlPlanesOf(survey)
    .filter(holdsData)
    .find(({ facts }) => facts.restore === pending);
}
