import { messageOf } from '../system/errors.ts';
import { stopwatch } from '../system/progress.ts';
import { formatSeconds } from '../system/text.ts';
import type { ControlPlane } from './control-plane.ts';
import type { Ledger } from './ledger.ts';
import { perform } from './perform/index.ts';
import { awaitTurn, type Errand } from './perform/task.ts';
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
  readonly ledger: Ledger;
}

export async function executeStage({ cluster, survey, controlPlane, ledger }: Execution, stage: Stage): Promise<void> {
  const allows = allowance(ledger, survey);
  await Promise.all(
    stage.map(async (step) => {
      if (allows(step) && !cluster.run.signal.aborted) {
        await executeStep({ ...cluster, step, survey, controlPlane }, ledger);
      } else ledger.skip(step);
    }),
  );
}

/** What one control plane has rejected is offered to no other node, either. */
export function isHalted({ steps }: Ledger): boolean {
  return steps.some(({ verb, status, disturbs }) =>
    DECISIVE.includes(verb)
      ? status !== 'done'
      : status === 'failed' && disturbs === 'control-plane' && verb !== 'join',
  );
}

/** Which steps still make sense, after those that have failed or been skipped. */
function allowance(ledger: Ledger, survey: Survey): (step: Step) => boolean {
  const failed = new Set(ledger.steps.filter(({ status }) => status === 'failed').map(({ subject }) => subject));
  const halted = isHalted(ledger);
  // A control plane that does not start may have been given a bad configuration by a run that was then killed.
  const isShaken = namesOf(controlPlanesOf(survey)).some((name) => failed.has(name));
  return ({ subject, verb, disturbs, mark }) => {
    if (halted || failed.has(subject) || (isShaken && disturbs !== 'nothing')) return false;
    // While one node is in trouble, no other is taken out of service, and no restore is called finished.
    return failed.size === 0 || (verb !== 'drain' && mark?.phase !== 'finished');
  };
}

async function executeStep(errand: Errand, ledger: Ledger): Promise<void> {
  const { run, step } = errand;
  const elapsed = stopwatch();
  run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
  try {
    await awaitTurn(errand);
    await run.progress.during(step.subject, `at ${step.verb}`, () => perform(errand));
    ledger.succeed(step, elapsed());
    run.progress.say(step.subject, `${step.verb} done in ${formatSeconds(elapsed())}`);
  } catch (error) {
    ledger.fail(step, elapsed(), messageOf(error));
    run.progress.say(step.subject, `${step.verb} failed after ${formatSeconds(elapsed())}`);
  }
}
