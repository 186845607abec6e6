// The machines' part of a plan.
import { groupBy } from '../../system/collections.ts';
import { isAmong, warning, type Finding, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Goal } from '../goal.ts';
import { isDeletable, isUnmade, type MachineDifference, type MachineWork } from '../machines/source.ts';
import { controlPlanesOf, everyone, isJoining, namesOf, type Survey, type SurveyedNode } from '../surveyed.ts';
import { planOf, step, stepsOf, type Plan, type Step } from './step.ts';

const MACHINE_VERBS: readonly MachineWork['verb'][] = ['create', 'power-on', 'adjust', 'resize', 'delete'];

function differing({ machine, spec }: SurveyedNode, wanted: MachineDifference['effect']): string[] {
  return (spec.away ? [] : (machine?.differences ?? [])).flatMap(({ what, effect }) => (effect === wanted ? what : []));
}

export function creation(node: SurveyedNode): Step {
  const reason = node.machine?.state === 'unfinished' ? 'an earlier run began to' : 'it needs a machine';
  return step(node, 'create', reason);
}

export function resizing(node: SurveyedNode, disturbs: Step['disturbs']): Step[] {
  const differences = differing(node, 'reboot');
  return differences.length > 0 ? [step(node, 'resize', differences.join('; '), disturbs)] : [];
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
 * Puts first what the machines need and disturbs nothing. Nothing is known of a machine before it runs, so the plan
 * ends with the first stage that starts one, and the rest is only foreseen.
 */
export function withMachines(plan: Plan, survey: Survey): Plan {
  const present = survey.nodes.filter(({ spec }) => !spec.away);
  const wakes = present
    .filter(({ machine }) => machine?.state === 'off')
    .map((node) => step(node, 'power-on', 'it is off, so what else it needs is unknown until on'));
  if (wakes.length > 0) {
    const refusals = plan.refusals.filter((refusal) => outlastsWaking(refusal, wakes, survey));
    if (refusals.length > 0) return planOf({ refusals, findings: plan.findings });
    return planOf({ stages: [wakes], foreseen: plan.stages, provisional: true, findings: plan.findings });
  }
  if (plan.refusals.length > 0) return plan;

  const staying = present.filter(
    ({ name }) => !stepsOf(plan).some((one) => one.verb === 'delete' && one.subject === name),
  );
  const adjustment = (node: SurveyedNode): Step[] =>
    differing(node, 'live').length > 0 ? [step(node, 'adjust', differing(node, 'live').join('; '))] : [];
  const stages = [
    staying.flatMap(adjustment),
    [
      ...present.filter(({ machine }) => isUnmade(machine)).map(creation),
      ...staying
        .filter((node) => isJoining(node) && !hasResize(plan, node))
        .flatMap((node) => resizing(node, 'nothing')),
    ],
    ...plan.stages,
  ];
  const end = stages.findIndex((stage) => stage.some(({ verb }) => verb === 'create')) + 1;
  if (end === 0) return planOf({ ...plan, stages });
  return planOf({ ...plan, stages: stages.slice(0, end), foreseen: stages.slice(end), provisional: true });
}

/** A machine's shape is known while it is off. While the API answers, so is all that is not about that machine. */
function outlastsWaking(refusal: Problem, wakes: readonly Step[], survey: Survey): boolean {
  if (isAmong(impossibleChanges(survey), refusal)) return true;
  return survey.live !== undefined && !wakes.some((wake) => wake.subject === refusal.subject);
}

function hasResize(plan: Plan, { name }: SurveyedNode): boolean {
  return stepsOf(plan).some(({ verb, subject }) => verb === 'resize' && subject === name);
}

/** All that the machines' source will be asked to do, now or later in the run. */
export function machineWork(goal: Goal, plan: Plan, survey: Survey): MachineWork[] {
  const keys = new Map(everyone(survey).map(({ name, machine }) => [name, machine?.key]));
  const afresh = goal.kind === 'clear' ? survey.nodes.filter(({ machine }) => machine?.owned).map(creation) : [];
  return [...stepsOf(plan), ...afresh].flatMap(({ verb, subject }) => {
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
    ...crowded.map(([place, together]) =>
      warning(
        'control-planes',
        `${andList(namesOf(together))} are on ${place}, so etcd loses its quorum when that fails.`,
      ),
    ),
    ...survey.nodes.flatMap(({ name, machine, absence }) => {
      const trouble = machine?.fault ?? machine?.cause;
      return trouble && !absence ? [warning(name, trouble)] : [];
    }),
  ];
}
