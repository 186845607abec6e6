import type { Problem } from '../system/errors.ts';
import { reported, type ReportedStep } from './plan/step.ts';

export interface StepResult extends ReportedStep {
  readonly status: 'planned' | 'done' | 'failed' | 'skipped';
  readonly seconds?: number;
}

/** The steps of all of a run's plans so far, so that a step that failed is not tried twice. */
export class StepResults {
  readonly steps: StepResult[] = [];

  constructor(private readonly onResult: (step: StepResult, failure?: Problem) => void) {}

  get hasFailures(): boolean {
    return this.steps.some(({ status }) => status === 'failed');
  }

  wasAttempted(subject: string, verb: string): boolean {
    return this.steps.some((step) => step.subject === subject && step.verb === verb);
  }

  succeed(step: ReportedStep, seconds: number): void {
    this.record({ ...reported(step), status: 'done', seconds });
  }

  skip(step: ReportedStep): void {
    this.record({ ...reported(step), status: 'skipped' });
  }

  fail(step: ReportedStep, seconds: number, cause: string): void {
    const message = `${step.verb} failed: ${cause}\nFix the cause and run again: it goes on from here.`;
    this.record({ ...reported(step), status: 'failed', seconds }, { subject: step.subject, message });
  }

  private record(step: StepResult, failure?: Problem): void {
    this.steps.push(step);
    this.onResult(step, failure);
  }
}
