import { messageOf } from '../system/errors.ts';
import { stopwatch } from '../system/progress.ts';
import { formatSeconds } from '../system/text.ts';
import { waitFor } from '../system/wait.ts';
import type { ControlPlane } from './control-plane.ts';
import type { Ledger } from './ledger.ts';
import { perform, type Task } from './perform.ts';
import type { Stage, Step } from './plan/step.ts';
import type { Cluster } from './survey.ts';
import { controlPlanesOf, isSeen, namesOf, sharedAssignment, type Survey } from './surveyed.ts';

export interface Execution {
  readonly cluster: Cluster;
  readonly survey: Survey;
  readonly controlPlane: ControlPlane;
  readonly ledger: Ledger;
}

export async function executeStage({ cluster, survey, controlPlane, ledger }: Execution, stage: Stage): Promise<void> {
  const nodes = new Map(survey.nodes.filter(isSeen).map((node) => [node.name, node]));
  const shared = sharedAssignment(survey);
  const allows = allowance(ledger, survey);
  await Promise.all(
    stage.map(async (step) => {
      const node = nodes.get(step.subject);
      if (!node || !allows(step) || cluster.run.signal.aborted) {
        ledger.skip(step);
        return;
      }
      const assignment = { ...shared, name: node.name };
      await executeStep(
        { ...cluster, step, node, handle: controlPlane.handleOf(node), assignment, controlPlane },
        ledger,
      );
    }),
  );
}

/** Which steps still make sense, after those that have failed or been skipped. */
function allowance({ steps }: Ledger, survey: Survey): (step: Step) => boolean {
  const failed = steps.filter(({ status }) => status === 'failed');
  const subjects = new Set(failed.map(({ subject }) => subject));
  const isUnfounded = steps.some(({ verb, status }) => verb === 'found' && status !== 'done');
  // What one control plane has rejected is offered to no other node.
  const wasRejected = failed.some(({ verb, disturbs }) => disturbs === 'control-plane' && verb !== 'join');
  // A control plane that does not start may have been given a bad configuration by a run that was then killed.
  const isShaken = namesOf(controlPlanesOf(survey)).some((name) => subjects.has(name));
  return ({ subject, disturbs }) =>
    !isUnfounded && !wasRejected && !subjects.has(subject) && !(isShaken && disturbs !== 'nothing');
}

async function executeStep(task: Task, ledger: Ledger): Promise<void> {
  const { run, step, node, controlPlane } = task;
  const elapsed = stopwatch();
  run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
  try {
    // The plan saw the others healthy, but that was a while ago.
    if (step.disturbs === 'control-plane') {
      await waitFor(run, node.name, 'the other control planes to be healthy', () =>
        controlPlane.assertOthersVote(node),
      );
    }
    await run.progress.during(step.subject, `at ${step.verb}`, () => perform[step.verb](task));
    ledger.succeed(step, elapsed());
    run.progress.say(step.subject, `${step.verb} done in ${formatSeconds(elapsed())}`);
  } catch (error) {
    ledger.fail(step, elapsed(), messageOf(error));
    run.progress.say(step.subject, `${step.verb} failed after ${formatSeconds(elapsed())}`);
  }
}
