// Bringing a cluster back.
import { warning, type Finding, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { confirmsNode } from '../confirm.ts';
import type { RestoreMark } from '../distribution.ts';
import type { RestoreGoal } from '../goal.ts';
import { takesPods, type ClusterSpec } from '../spec.ts';
import {
  controlPlanesOf,
  everyone,
  holdsData,
  isBooting,
  isControlPlane,
  isJoining,
  isSeen,
  type SeenNode,
  type Survey,
  type SurveyedNode,
} from '../surveyed.ts';
import { recoverySteps, stillBooting } from './booting.ts';
import * as care from './node-steps.ts';
import { immutableChanges } from './changes.ts';
import { giveUp, localDataOn, lossOf, namesakes } from './consent.ts';
import { notOurs, refusalOfStranger, swaps } from './ownership.ts';
import { doubles, lockedOut, unfitHosts, unusableVip } from './preflight.ts';
import { leftAlone } from './findings.ts';
import { pendingRestore, resumable } from './restore-marks.ts';
import { backupStage, groundwork, learnerFirst, serviceSteps } from './stages.ts';
import { planOf, singly, step, type Loss, type Plan, type Stage, type Step } from './step.ts';

export function planRestore(goal: RestoreGoal, spec: ClusterSpec, survey: Survey): Plan {
  const { source } = goal;
  const controlPlanes = controlPlanesOf(survey).filter(isSeen);
  const pending = pendingRestore(survey);
  const restored = resumable(source, survey);
  const seed = restored ?? (source.backup ? controlPlanes[0] : controlPlanes.find(({ name }) => name === source.name));
  // A control plane that is to be the source must boot before its data can be seen.
  const recovery = source.backup ? undefined : recoverySteps(survey).find(({ subject }) => subject === seed?.name);
  const refusals = [
    ...hindrances(spec, survey),
    ...(seed && (source.backup ?? recovery ?? holdsData(seed)) ? [] : [noSeed(goal, survey)]),
  ];
  if (!seed || refusals.length > 0) return planOf({ refusals });

  const at = restored?.facts.restore?.at ?? goal.at;
  const marked = (one: Step, phase: RestoreMark['phase']): Step => ({
    ...one,
    mark: { source: source.name, at, phase },
  });
  const stale = controlPlanes.filter((node) => !restored || mayHoldOldData(survey, node, at));
  const survivor = source.backup ? undefined : seed;
  const losses = lossesOf(goal, spec, survey, seed);

  if (recovery) return planOf({ losses, stages: [[recovery]], provisional: true });
  if (!restored || stale.length > 0) {
    const opening = [
      ...groundwork(spec, isJoining(seed) ? [seed] : []),
      survey.live && !pending ? backupStage(spec, 'before-restore') : [],
    ];
    const reset = marked(step(seed, 'restore', `from ${source.name}`, 'cluster'), 'restored');
    const clearing = clearingStages(stale, survivor, marked);
    const stages = restored ? clearing : [...opening, ...clearing, care.installation(seed), [reset]];
    return planOf({ losses, stages, provisional: true });
  }
  if (!survey.live) {
    return planOf({
      losses,
      stages: [serviceSteps(survey, controlPlanes.filter(holdsData)).starts],
      provisional: true,
    });
  }

  const finish = (node: SeenNode): Step => marked(step(node, 'mark', 'the restore is finished'), 'finished');
  return planOf({
    losses,
    stages: [...regrowth(spec, survey), controlPlanes.filter((node) => node !== seed).map(finish), [finish(seed)]],
    errors: leftAlone(survey).filter(({ subject }) => !confirmsNode(spec, survey, subject)),
    findings: whatUpWillDo(spec, survey),
  });
}

/** By its mark. One that joins unasked may have joined either cluster since, so there etcd has the last word. */
function mayHoldOldData({ members }: Survey, { facts, health }: SeenNode, at: string): boolean {
  if (facts.joinsUnasked && facts.holds === 'data' && members && health?.memberId !== undefined) {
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

/** The other nodes join the one that has the data. Workers are restarted, since what they remember is of the future. */
function regrowth(spec: ClusterSpec, survey: Survey): Stage[] {
  const joining = survey.nodes.filter(isJoining);
  const members = survey.nodes.filter(holdsData);
  const workers = members.filter((node) => !isControlPlane(node));
  const { starts, updates } = serviceSteps(survey, members.filter(isControlPlane));
  return [
    ...groundwork(spec, joining),
    [...joining, ...workers].flatMap(care.installation),
    [...starts, ...updates],
    ...singly(joining.flatMap(care.forgetting)),
    ...singly(learnerFirst(joining.filter(isControlPlane)).map(care.joining)),
    [
      ...workers.map((node) => step(node, 'restart', 'the cluster was restored', 'worker')),
      ...joining.filter((node) => !isControlPlane(node)).map(care.joining),
    ],
    members.flatMap((node) => care.labelling(spec, node)),
  ];
}

function hindrances(spec: ClusterSpec, survey: Survey): Problem[] {
  const recast = survey.nodes
    .filter(isSeen)
    .filter(({ name, knownAs, spec, facts }) => facts.marker && (name !== knownAs || facts.installedAs !== spec.role))
    .map(({ name, knownAs, facts }) => ({
      subject: name,
      message: `is the ${facts.installedAs ?? ''} ${knownAs}. List it as that until the cluster is restored.`,
    }));
  return [
    ...swaps(spec, survey),
    ...notOurs(spec, survey).map((node) => refusalOfStranger(spec, node)),
    ...lockedOut(survey),
    ...unfitHosts(survey),
    ...doubles(survey),
    ...unusableVip(spec, survey),
    ...immutableChanges(survey),
    ...recast,
    ...rivals(survey),
  ];
}

/** Giving these up is not enough where a control plane that is cleared would join them. */
function rivals({ unlistedNodes }: Survey): Problem[] {
  const message =
    'still holds the cluster, and is not listed, so the others would join it again. ' +
    'List it until the cluster is restored, or shut it down.';
  return unlistedNodes
    .filter((node) => isControlPlane(node) && holdsData(node) && node.facts.joinsUnasked)
    .map(({ name }) => ({ subject: name, message }));
}

function noSeed({ source }: RestoreGoal, { nodes }: Survey): Problem {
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

/** A control plane that is not stopped might carry the old cluster on beside the restored one. */
function lossesOf({ source }: RestoreGoal, spec: ClusterSpec, survey: Survey, seed: SeenNode): Loss[] {
  const since = source.backup ? `since ${source.name} was taken` : `that ${source.name} had not yet received`;
  const unstopped = everyone(survey)
    .filter(isControlPlane)
    .flatMap((node) => {
      if (node.absence && node.absence.kind !== 'gone') {
        return [giveUp(node.name, `does not answer (${node.absence.cause})`)];
      }
      return survey.unlistedNodes.includes(node) && holdsData(node)
        ? [giveUp(node.name, 'still holds the cluster, and is not listed, so it would not be stopped')]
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
    ...namesakes(survey, survey.nodes.filter(isSeen), [authority]),
    ...unstopped,
  ];
}

/** No backup brings these back, so consent to the restore does not cover them. */
function lossOfVolumes({ volumeFolders }: ClusterSpec, survey: Survey, { name, spec }: SurveyedNode): Loss[] {
  const loses = [
    ...(takesPods(spec) ? volumeFolders : []).map(
      (folder) => `its volumes and replicas in ${folder}, unless that is a disk of its own`,
    ),
    ...(survey.live ? localDataOn(survey, name) : []),
  ];
  return loses.length > 0 ? [lossOf('node', name, loses)] : [];
}

function whatUpWillDo({ version }: ClusterSpec, survey: Survey): Finding[] {
  const unlisted = andList(survey.unlistedNodes.map(({ name }) => name));
  return [
    ...(version === undefined || version === survey.version
      ? []
      : [
          warning(
            'version',
            `the restored cluster runs ${survey.version}. The next \`up\` would take it to ${version}.`,
          ),
        ]),
    ...(unlisted
      ? [warning(unlisted, 'is in the restored cluster, and is not listed. `up` removes it, with consent.')]
      : []),
  ];
}
