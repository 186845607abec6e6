// Runs the steps of one stage together, and skips those that an earlier failure has made unsafe or pointless.
import type { Stage, Step, Verb } from '../cluster/plan/step.ts';
import type { StepResults } from '../cluster/step-results.ts';
import { controlPlanesOf } from '../cluster/survey-queries.ts';
import { messageOf } from '../system/errors.ts';
import { stopwatch } from '../system/progress.ts';
import { formatSeconds } from '../system/text.ts';
import { awaitTurn, type StepContext } from './steps/context.ts';
import { perform } from './steps/index.ts';

/** Every later step of a plan depends on a step with one of these verbs. */
const ESSENTIAL_VERBS: readonly string[] = [
  ...(['found', 'backup', 'drain', 'upgrade', 'reboot', 'adopt', 'migrate', 'resize', 'delete'] satisfies Verb[]),
  ...(['recover', 'retire', 'wipe', 'mark', 'stop', 'set-aside', 'restore', 'provide', 'release'] satisfies Verb[]),
];

export async function executeStage(cluster: Omit<StepContext, 'step'>, stage: Stage): Promise<void> {
  const { run, survey, stepResults } = cluster;
  const failed = new Set(stepResults.steps.filter(({ status }) => status === 'failed').map(({ subject }) => subject));
  const mustStop = run.signal.aborted || isHalted(stepResults);
  // A control plane that does not start may have been given a bad configuration by a run that was then killed.
  const hasControlPlaneFailed = controlPlanesOf(survey).some(({ name }) => failed.has(name));
  const isAllowed = ({ subject, verb, disturbs, mark }: Step): boolean => {
    if (mustStop || failed.has(subject) || (hasControlPlaneFailed && disturbs !== 'nothing')) return false;
    // After one node has failed, no other is drained, and no restore is marked as finished.
    return failed.size === 0 || (verb !== 'drain' && mark?.phase !== 'finished');
  };
  await Promise.all(
    stage.map(async (step) => (isAllowed(step) ? executeStep({ ...cluster, step }) : stepResults.skip(step))),
  );
}

/** No step may run any more. That includes a configuration that one control plane has rejected: no other node gets it. */
export function isHalted({ steps }: StepResults): boolean {
  return steps.some(({ verb, status, disturbs }) =>
    ESSENTIAL_VERBS.includes(verb)
      ? status !== 'done'
      : status === 'failed' && disturbs === 'control-plane' && verb !== 'join',
  );
}

async function executeStep(context: StepContext): Promise<void> {
  const { run, step, stepResults } = context;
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
