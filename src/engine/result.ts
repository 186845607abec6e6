// What the phases of `run` hand on to each other.
import type { Assessment } from '../cluster/converge.ts';
import type { Distribution } from '../cluster/distribution.ts';
import type { StepResults } from '../cluster/step-results.ts';
import type { Survey } from '../cluster/surveyed.ts';
import type { Problem } from '../system/errors.ts';
import type { Operation } from './operation.ts';
import type { ClusterSession, Result } from './session.ts';

export interface RunResult extends Result {
  readonly distribution: Distribution;
  /** The cluster as it was before any change. */
  readonly firstSurvey: Survey;
  /** The last survey, with its plan. */
  readonly assessment: Assessment;
  readonly stepResults: StepResults;
  /** What is wrong with the cluster, apart from the steps that failed. */
  readonly errors: readonly Problem[];
  /** The add-ons were not applied, so no node can be expected to have what they bring. */
  readonly skippedAddOns?: boolean;
}

export function initialResult({ distribution, stepResults }: ClusterSession, assessment: Assessment): RunResult {
  return { distribution, firstSurvey: assessment.survey, assessment, stepResults, errors: [] };
}

/** Adds what `phase` returns or throws to the result. The phase does not run after another has thrown. */
export async function nextPhase(result: RunResult, phase: () => Promise<Partial<RunResult>>): Promise<RunResult> {
  if (result.failure !== undefined) return result;
  try {
    const added = await phase();
    return { ...result, ...added, errors: [...result.errors, ...(added.errors ?? [])] };
  } catch (failure) {
    return { ...result, failure };
  }
}

export function didEveryStepSucceed({ failure, stepResults }: RunResult): boolean {
  return failure === undefined && stepResults.failures.length === 0;
}

/** On a system without SSH, these credentials are the only way to look at a node after a failed run. */
export async function withSystemCredentials(
  { endsCluster }: Operation,
  { distribution }: ClusterSession,
  result: RunResult,
): Promise<RunResult> {
  if (result.system || (endsCluster && didEveryStepSucceed(result))) return result;
  return { ...result, system: await distribution.credentials?.().catch(() => undefined) };
}
