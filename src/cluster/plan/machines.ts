// Plans changes to the virtual machines.
import { groupBy } from '../../system/collections.ts';
import { isAmong, warning, type Finding, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Goal } from '../goal.ts';
import { isDeletable, isUncreated, type MachineDifference, type MachineWork } from '../machines/source.ts';
import { allNodes, controlPlanesOf, isJoining, namesOf } from '../survey-queries.ts';
import type { Survey, SurveyedNode } from '../survey.ts';
import { planOf, step, stepFor, stepsOf, type Plan, type Step } from './step.ts';

const MACHINE_VERBS: readonly MachineWork['verb'][] = ['create', 'power-on', 'adjust', 'resize', 'delete'];

function differing({ machine, spec }: SurveyedNode, wanted: MachineDifference['effect']): string[] {
  return (spec.away ? [] : (machine?.differences ?? [])).flatMap(({ what, effect }) => (effect === wanted ? what : []));
}

export function creation(node: SurveyedNode): Step {
  const reason = node.machine?.state === 'unfinished' ? 'an earlier run began it' : 'it needs a machine';
  return step(node, 'create', reason);
}

export function resizing(node: SurveyedNode, disturbs: Step['disturbs']): Step[] {
  return stepFor(node, 'resize', differing(node, 'reboot'), disturbs);
}

export function lostWithMachine({ machine }: SurveyedNode): string[] {
  return isDeletable(machine) ? [`${machine.title}, with its disks`] : [];
}

export function deletion(node: SurveyedNode, reason: string, disturbs: Step['disturbs'] = 'nothing'): Step[] {
  return isDeletable(node.machine) ? [{ ...step(node, 'delete', reason, disturbs), loses: lostWithMachine(node) }] : [];
}

export function impossibleChanges({ nodes }: Survey): Problem[] {
  return nodes.flatMap((node) => differing(node, 'impossible').map((message) => ({ subject: node.name, message })));
}

/**
 * Adds the machine steps that disturb nothing before the plan's stages. Nothing is known of a machine before it runs,
 * so the plan ends with the first stage that starts a machine, and the later stages are only foreseen.
 */
export function withMachines(plan: Plan, survey: Survey): Plan {
  const present = survey.nodes.filter(({ spec }) => !spec.away);
  const wakes = present
    .filter(({ machine }) => machine?.state === 'off')
    .map((node) => step(node, 'power-on', 'it is off, so what else it needs is unknown until on'));
  if (wakes.length > 0) {
    const refusals = plan.refusals.filter((refusal) => holdsAfterPowerOn(refusal, wakes, survey));
    if (refusals.length > 0) return planOf({ refusals, findings: plan.findings });
    return planOf({ stages: [wakes], foreseen: plan.stages, provisional: true, findings: plan.findings });
  }
  if (plan.refusals.length > 0) return plan;

  const staying = present.filter((node) => !hasStep(plan, 'delete', node));
  const stages = [
    staying.flatMap((node) => stepFor(node, 'adjust', differing(node, 'live'))),
    [
      ...present.filter(({ machine }) => isUncreated(machine)).map(creation),
      ...staying
        .filter((node) => isJoining(node) && !hasStep(plan, 'resize', node))
        .flatMap((node) => resizing(node, 'nothing')),
    ],
    ...plan.stages,
  ];
  const end = stages.findIndex((stage) => stage.some(({ verb }) => verb === 'create')) + 1;
  if (end === 0) return planOf({ ...plan, stages });
  return planOf({ ...plan, stages: stages.slice(0, end), foreseen: stages.slice(end), provisional: true });
}

/** A stopped machine's size is known. While the API answers, refusals that are about other nodes are certain too. */
function holdsAfterPowerOn(refusal: Problem, wakes: readonly Step[], survey: Survey): boolean {
  if (isAmong(impossibleChanges(survey), refusal)) return true;
  return survey.live !== undefined && !wakes.some((wake) => wake.subject === refusal.subject);
}

function hasStep(plan: Plan, wanted: Step['verb'], { name }: SurveyedNode): boolean {
  return stepsOf(plan).some(({ verb, subject }) => verb === wanted && subject === name);
}

/** Everything that the machine source will be asked to do, now or later in the run. */
export function machineWork(goal: Goal, plan: Plan, survey: Survey): MachineWork[] {
  const keys = new Map(allNodes(survey).map(({ name, machine }) => [name, machine?.key]));
  const recreations = goal.kind === 'clear' ? survey.nodes.filter(({ machine }) => machine?.owned).map(creation) : [];
  return [...stepsOf(plan), ...recreations].flatMap(({ verb, subject }) => {
    const [key, known] = [keys.get(subject), MACHINE_VERBS.find((candidate) => candidate === verb)];
    return key !== undefined && known ? [{ verb: known, key }] : [];
  });
}

export function machineFindings(survey: Survey): Finding[] {
  const controlPlanes = controlPlanesOf(survey);
  const crowded = [...groupBy(controlPlanes, ({ machine }) => machine?.place)].filter(
    ([, together]) => together.length > 1 && together.length * 2 >= controlPlanes.length,
  );
  return [
    ...crowded.map(([place, nodes]) =>
      warning(
        'control-planes',
        `${andList(namesOf(nodes))} are on ${place}, so etcd loses its quorum when that fails.`,
      ),
    ),
    ...survey.nodes.flatMap(({ name, machine, absence }) => {
      const problem = machine?.fault ?? machine?.cause;
      return problem && !absence ? [warning(name, problem)] : [];
    }),
  ];
}
