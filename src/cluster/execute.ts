import { messageOf } from '../system/errors.ts';
import { stopwatch } from '../system/progress.ts';
import { formatSeconds } from '../system/text.ts';
import type { ControlPlane } from './control-plane.ts';
import type { StepResults } from './step-results.ts';
import { perform } from './steps/index.ts';
import { awaitTurn, type StepContext } from './steps/context.ts';
import type { Stage, Step, Verb } from './plan/step.ts';
import type { Cluster } from './survey.ts';
import { controlPlanesOf, namesOf, type Survey } from './surveyed.ts';

/** Whatever follows one of these in a plan counts on it. */
const DECISIVE: readonly string[] = [
  ...(['found', 'backup', 'drain', 'upgrade', 'reboot', 'adopt', 'migrate', 'resize', 'delete'] satisfies Verb[]),
  ...(['recover', 'retire', 'wipe', 'mark', 'stop', 'set-aside', 'restore', 'provide', 'release'] satisfies Verb[]),
];

export interface Execution {
  readonly cluster: Cluster;
  readonly survey: Survey;
  readonly controlPlane: ControlPlane;
  readonly stepResults: StepResults;
}

export async function executeStage(
  { cluster, survey, controlPlane, stepResults }: Execution,
  stage: Stage,
): Promise<void> {
  const allows = allowance(stepResults, survey);
  await Promise.all(
    stage.map(async (step) => {
      if (allows(step) && !cluster.run.signal.aborted) {
        await executeStep({ ...cluster, step, survey, controlPlane }, stepResults);
      } else stepResults.skip(step);
    }),
  );
}

/** What one control plane has rejected is offered to no other node, either. */
export function isHalted({ steps }: StepResults): boolean {
  return steps.some(({ verb, status, disturbs }) =>
    DECISIVE.includes(verb)
      ? status !== 'done'
      : status === 'failed' && disturbs === 'control-plane' && verb !== 'join',
  );
}

/** Which steps still make sense, after those that have failed or been skipped. */
function allowance(stepResults: StepResults, survey: Survey): (step: Step) => boolean {
  const failed = new Set(stepResults.steps.filter(({ status }) => status === 'failed').map(({ subject }) => subject));
  const halted = isHalted(stepResults);
  // A control plane that does not start may have been given a bad configuration by a run that was then killed.
  const isShaken = namesOf(controlPlanesOf(survey)).some((name) => failed.has(name));
  return ({ subject, verb, disturbs, mark }) => {
    if (halted || failed.has(subject) || (isShaken && disturbs !== 'nothing')) return false;
    // While one node is in trouble, no other is taken out of service, and no restore is called finished.
    return failed.size === 0 || (verb !== 'drain' && mark?.phase !== 'finished');
  };
}

async function executeStep(context: StepContext, stepResults: StepResults): Promise<void> {
  const { run, step } = context;
  const elapsed = stopwatch();
  run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
  try {
    await awaitTurn(context);
    await run.progress.during(step.subject, `at ${step.verb}`, () => perform(context));
    stepResults.succeed(step, elapsed());
    run.progress.say(step.subject, `${step.verb} done in ${formatSeconds(elapsed())}`);
  } catch (error) {
    stepResults.fail(step, elapsed(), messageOf(error));
    run.progress.say(step.subject, `${step.verb} failed after ${formatSeconds(elapsed())}`);
  }
}
