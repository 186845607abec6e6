// Plans machines without Kubernetes, for another installer to use.
import { isToRebuild, type Goal } from '../goal.ts';
import { isDeletable } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import { isSeen } from '../survey-queries.ts';
import type { Survey, SurveyedNode } from '../survey.ts';
import { lossOf } from './consent.ts';
import { unrepairableNodes } from './findings.ts';
import { REBUILD_ALL } from './hints.ts';
import { creation, deletion, impossibleChanges, lostWithMachine, machineFindings, resizing } from './machines.ts';
import { lockedOut } from './preflight.ts';
import { absentSettings, rebuildRefusals } from './refused-changes.ts';
import { preparationStages } from './stages.ts';
import { planOf, oneAtATime, type Plan } from './step.ts';

/** What runs on the machines is unknown, so they are disturbed one at a time. */
export function planBare(goal: Goal, spec: ClusterSpec, survey: Survey): Plan {
  const rebuilt = survey.nodes.filter(
    (node) => isToRebuild(goal, node.name, node.spec.address) && isDeletable(node.machine),
  );
  const kept = { ...survey, nodes: survey.nodes.filter((node) => !rebuilt.includes(node)) };
  const hasCluster = survey.record ?? survey.nodes.find(({ facts }) => facts?.marker?.cluster === spec.name);
  const refusals = [
    ...(hasCluster
      ? [{ subject: 'distribution', message: `is none, but ${spec.name} is a cluster. ${REBUILD_ALL}` }]
      : []),
    ...lockedOut(kept),
    ...impossibleChanges(kept),
    ...rebuildRefusals(goal, survey, true),
    ...absentSettings(spec, survey),
  ];
  if (refusals.length > 0) return planOf({ refusals });

  const reasonOf = (node: SurveyedNode): string =>
    rebuilt.includes(node) ? 'it is to be rebuilt' : 'it is no longer listed';
  const present = kept.nodes.filter(isSeen);
  return planOf({
    losses: [...rebuilt, ...survey.unlistedNodes].map((node) =>
      lossOf('node', node.name, lostWithMachine(node), reasonOf(node)),
    ),
    stages: [
      ...oneAtATime(present.flatMap((node) => resizing(node, 'worker'))),
      ...oneAtATime(rebuilt.flatMap((node) => [...deletion(node, reasonOf(node), 'worker'), creation(node)])),
      ...preparationStages(spec, present),
      survey.unlistedNodes.flatMap((node) => deletion(node, reasonOf(node))),
    ],
    errors: unrepairableNodes(kept),
    findings: machineFindings(survey),
  });
}
