// Reports each add-on's health and the result of its step.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { PlannedAddOn } from '../../cluster/platform/plan.ts';
import { listStorageClasses } from '../../cluster/platform/survey.ts';
import { warning, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { listedAddOn } from '../reports.ts';
import type { ConnectedSession } from '../session.ts';

/** An add-on that Pulumi did not touch has only `problem`. */
export interface AddOnResult extends Pick<PlannedAddOn, 'addOn' | 'step'> {
  /** The errors of the parts that could not be applied. */
  readonly failures?: readonly string[];
  /** Whether every part was applied. With neither this nor a failure, an add-on that it waits for has failed. */
  readonly isApplied?: boolean;
  /** Why the add-on is not healthy. */
  readonly problem: string | undefined;
}

/** Resolves to the errors of add-ons that failed without having a step. */
export async function reportAddOns(
  cluster: ConnectedSession,
  api: KubernetesApi,
  results: readonly AddOnResult[],
  seconds = 0,
): Promise<Problem[]> {
  const errors = results.flatMap((result) => reportAddOn(cluster, result, seconds));
  cluster.emit({ type: 'errors', errors });
  await checkDefaultClass(cluster, api);
  return errors;
}

function reportAddOn({ run, emit, stepResults }: ConnectedSession, result: AddOnResult, seconds: number): Problem[] {
  const { addOn, step, failures = [], isApplied, problem } = result;
  const causes = problem ? [...failures, problem] : failures;
  const wasSkipped = step && failures.length === 0 && !isApplied;
  const health = wasSkipped ? 'skipped' : causes.length > 0 ? 'unhealthy' : 'healthy';
  emit({ type: 'add-on', addOn: { ...listedAddOn(addOn), health } });
  run.progress.say(addOn.name, health);

  if (wasSkipped) stepResults.skip(step);
  else if (step && causes.length === 0) stepResults.succeed(step, seconds);
  else if (step) stepResults.fail(step, seconds, causes.join('\n'));
  else if (failures.length > 0) return [{ subject: addOn.name, message: causes.join('\n') }];
  else if (problem) emit({ type: 'findings', findings: [warning(addOn.name, problem)] });
  return [];
}

async function checkDefaultClass({ platform, emit }: ConnectedSession, api: KubernetesApi): Promise<void> {
  const wanted = platform.defaultStorageClass;
  const wrong = (await listStorageClasses(api)).filter(({ name, isDefault }) => isDefault !== (name === wanted));
  if (wrong.length === 0) return;
  const message = `is ${wanted ?? 'none'}, but the default annotation on ${andList(wrong.map(({ name }) => name))} disagrees. Correct it there.`;
  emit({ type: 'findings', findings: [warning('default-storage-class', message)] });
}
