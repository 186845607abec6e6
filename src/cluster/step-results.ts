import type { Problem } from '../system/errors.ts';
import { reported, type ReportedStep } from './plan/step.ts';

export interface StepResult extends ReportedStep {
  readonly status: 'planned' | 'done' | 'failed' | 'skipped';
  readonly seconds?: number;
}

/** What a run has done so far. It outlasts one plan, so that what failed is not tried twice. */
export class StepResults {
  readonly steps: StepResult[] = [];
  readonly failures: Problem[] = [];

  get changed(): boolean {
    return this.steps.some(({ status }) => status === 'done' || status === 'failed');
  }

  hasMet(subject: string, verb: string): boolean {
    return this.steps.some((step) => step.subject === subject && step.verb === verb);
  }

  succeed(step: ReportedStep, seconds: number): void {
    this.steps.push({ ...reported(step), status: 'done', seconds });
  }

  skip(step: ReportedStep): void {
    this.steps.push({ ...reported(step), status: 'skipped' });
  }

  fail(step: ReportedStep, seconds: number, cause: string): void {
    const advice = 'Mend the cause and run again: it goes on from here.';
    this.steps.push({ ...reported(step), status: 'failed', seconds });
    this.failures.push({ subject: step.subject, message: `${step.verb} failed: ${cause}\n${advice}` });
  }
}
