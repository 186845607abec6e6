import { messageOf, type Problem } from '../system/errors.ts';
import { stopwatch } from '../system/progress.ts';
import { formatSeconds } from '../system/text.ts';
import { waitFor } from '../system/wait.ts';
import type { ControlPlane } from './control-plane.ts';
import { perform, type Task } from './perform.ts';
import type { Stage, Step } from './plan/step.ts';
import type { Cluster } from './survey.ts';
import { isSeen, sharedAssignment, type Survey } from './surveyed.ts';

export interface StepResult extends Step {
  readonly status: 'planned' | 'done' | 'failed' | 'skipped';
  readonly seconds?: number;
}

/** What a run has done so far. It outlasts one plan, so that a node that failed is not tried twice. */
export class Ledger {
  readonly steps: StepResult[] = [];
  readonly failures: Problem[] = [];
  private controlPlaneFailed = false;
  private halted = false;

  get changed(): boolean {
    return this.steps.some(({ status }) => status === 'done' || status === 'failed');
  }

  hasFailed(name: string): boolean {
    return this.failures.some(({ subject }) => subject === name);
  }

  allows({ subject, disturbs }: Step): boolean {
    return !this.halted && !this.hasFailed(subject) && !(disturbs === 'control-plane' && this.controlPlaneFailed);
  }

  skip(step: Step): void {
    this.steps.push({ ...step, status: 'skipped' });
    this.halted ||= step.verb === 'found';
  }

  fail({ step, node }: Pick<Task, 'step' | 'node'>, seconds: number, cause: string): void {
    const advice = 'Mend the cause and run `up` again: it goes on from here.';
    this.steps.push({ ...step, status: 'failed', seconds });
    this.failures.push({ subject: step.subject, message: `${step.verb} failed: ${cause}\n${advice}` });
    this.controlPlaneFailed ||= node.spec.role === 'control-plane';
    // What one control plane has rejected is offered to no other node.
    this.halted ||= step.verb === 'found' || (step.disturbs === 'control-plane' && step.verb !== 'join');
  }
}

export interface Execution {
  readonly cluster: Cluster;
  readonly survey: Survey;
  readonly controlPlane: ControlPlane;
  readonly ledger: Ledger;
}

export async function executeStage({ cluster, survey, controlPlane, ledger }: Execution, stage: Stage): Promise<void> {
  const nodes = new Map(survey.nodes.filter(isSeen).map((node) => [node.name, node]));
  const shared = sharedAssignment(survey);
  await Promise.all(
    stage.map(async (step) => {
      const node = nodes.get(step.subject);
      if (!node || !ledger.allows(step) || cluster.run.signal.aborted) return ledger.skip(step);
      const assignment = { ...shared, name: node.name };
      await executeStep(
        { ...cluster, step, node, handle: controlPlane.handleOf(node), assignment, controlPlane },
        ledger,
      );
    }),
  );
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
    ledger.steps.push({ ...step, status: 'done', seconds: elapsed() });
    run.progress.say(step.subject, `${step.verb} done in ${formatSeconds(elapsed())}`);
  } catch (error) {
    ledger.fail(task, elapsed(), messageOf(error));
    run.progress.say(step.subject, `${step.verb} failed after ${formatSeconds(elapsed())}`);
  }
}
