// Reports each add-on's health and the result of its step.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { ReportedStep } from '../../cluster/plan/step.ts';
import { healthProblemsOf } from '../../cluster/platform/health.ts';
import type { PlannedAddOn } from '../../cluster/platform/plan.ts';
import { listStorageClasses } from '../../cluster/platform/survey.ts';
import { warning, type Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { listedAddOn } from '../reports.ts';
import type { AppliedParts, ClusterSession } from '../session.ts';

interface AddOnResults {
  readonly applied: AppliedParts;
  /** Both are keyed by the add-on's name. */
  readonly steps: ReadonlyMap<string, ReportedStep>;
  readonly problems: ReadonlyMap<string, string>;
  readonly seconds: number;
}

/** Pulumi does not run for these, since its refresh would only read again what the survey has just compared. */
export async function reportUnchangedAddOns(
  cluster: ClusterSession,
  api: KubernetesApi,
  addOns: readonly PlannedAddOn[],
): Promise<Problem[]> {
  const problems = await healthProblemsOf(
    api,
    addOns.map(({ addOn }) => addOn),
  );
  const applied: AppliedParts = { inPlace: new Set(), failures: new Map() };
  return reportAddOns(cluster, api, addOns, { applied, steps: new Map(), problems, seconds: 0 });
}

/** Resolves to the errors of add-ons that failed without having a step. */
export async function reportAddOns(
  cluster: ClusterSession,
  api: KubernetesApi,
  addOns: readonly PlannedAddOn[],
  results: AddOnResults,
): Promise<Problem[]> {
  const errors = addOns.flatMap((planned) => reportAddOn(cluster, planned, results));
  cluster.emit({ type: 'errors', errors });
  await checkDefaultClass(cluster, api);
  return errors;
}

export function isInPlace({ parts }: PlannedAddOn, { inPlace, failures }: AppliedParts): boolean {
  return parts.every(
    ({ id, part, change }) => !failures.has(id) && (inPlace.has(id) || (part.type === 'hook' && !change)),
  );
}

function reportAddOn(
  { run, emit, stepResults }: ClusterSession,
  planned: PlannedAddOn,
  { applied, steps, problems, seconds }: AddOnResults,
): Problem[] {
  const { name } = planned.addOn;
  const [step, problem] = [steps.get(name), problems.get(name)];
  const failures = planned.parts.flatMap(({ id }) => applied.failures.get(id) ?? []);
  const causes = problem ? [...failures, problem] : failures;
  const wasSkipped = step && failures.length === 0 && !isInPlace(planned, applied);
  const health = wasSkipped ? 'skipped' : causes.length > 0 ? 'unhealthy' : 'healthy';
  emit({ type: 'add-on', addOn: { ...listedAddOn(planned.addOn), health } });
  run.progress.say(name, health);

  if (wasSkipped) stepResults.skip(step);
  else if (step && causes.length === 0) stepResults.succeed(step, seconds);
  else if (step) stepResults.fail(step, seconds, causes.join('\n'));
  else if (failures.length > 0) return [{ subject: name, message: causes.join('\n') }];
  else if (problem) emit({ type: 'findings', findings: [warning(name, problem)] });
  return [];
}

async function checkDefaultClass({ platform, emit }: ClusterSession, api: KubernetesApi): Promise<void> {
  const others = (await listStorageClasses(api)).filter(
    ({ name, isDefault }) => isDefault !== (name === platform.defaultStorageClass),
  );
  if (others.length === 0) return;
  const message = `is ${platform.defaultStorageClass ?? 'none'}, but the default annotation on ${andList(others.map(({ name }) => name))} disagrees. Correct it there.`;
  emit({ type: 'findings', findings: [warning('default-storage-class', message)] });
}
