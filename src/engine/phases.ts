// From the first change on, a phase that throws does not end `run`, because the state must record what was done.
import type { Problem } from '../system/errors.ts';
import type { AddOnPlan } from './platform/plan.ts';
import type { Cluster, Result } from './session.ts';

/** What the phases of `run` hand on to each other. */
export interface RunResult extends Result {
  /** Its survey and plan are the last ones that the run acted on. */
  readonly cluster: Cluster;
  readonly addOns: AddOnPlan;
  /** What is wrong with the cluster, apart from the steps that failed. */
  readonly errors?: readonly Problem[] | undefined;
  /** The add-ons were not applied, so no node can be expected to have what they bring. */
  readonly skippedAddOns?: boolean;
}

type Phase = (result: RunResult) => Promise<Partial<RunResult>>;

/** Adds what each phase returns to the result. An exception becomes the result's `failure`, and skips the rest. */
export async function runPhases(start: RunResult, phases: readonly Phase[]): Promise<RunResult> {
  let result = start;
  for (const phase of phases) {
    if (result.failure !== undefined) break;
    const added: Partial<RunResult> = await phase(result).catch((failure: unknown) => ({ failure }));
    result = { ...result, ...added, errors: [...(result.errors ?? []), ...(added.errors ?? [])] };
  }
  return result;
}

export function didEveryStepSucceed({ failure, cluster }: RunResult): boolean {
  return failure === undefined && !cluster.stepResults.hasFailures;
}
