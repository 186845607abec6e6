import type { Problem } from '../system/errors.ts';
import type { Step } from './plan/step.ts';

export interface StepResult extends Step {
  readonly status: 'planned' | 'done' | 'failed' | 'skipped';
  readonly seconds?: number;
}

/** What a run has done so far. It outlasts one plan, so that what failed is not tried twice. */
export class Ledger {
  readonly steps: StepResult[] = [];
  readonly failures: Problem[] = [];

  get changed(): boolean {
    return this.steps.some(({ status }) => status === 'done' || status === 'failed');
  }

  succeed(step: Step, seconds: number): void {
    this.steps.push({ ...step, status: 'done', seconds });
  }

  skip(step: Step): void {
    this.steps.push({ ...step, status: 'skipped' });
  }

  fail(step: Step, seconds: number, cause: string): void {
    const advice = 'Mend the cause and run `up` again: it goes on from here.';
    this.steps.push({ ...step, status: 'failed', seconds });
    this.failures.push({ subject: step.subject, message: `${step.verb} failed: ${cause}\n${advice}` });
  }
}
