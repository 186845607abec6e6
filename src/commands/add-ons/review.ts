// What a run has to say of the add-ons in the end.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { ControlPlane } from '../../cluster/control-plane.ts';
import type { ReportedStep } from '../../cluster/plan/step.ts';
import { healthProblemsOf } from '../../cluster/platform/health.ts';
import type { PlannedAddOn, PlatformPlan } from '../../cluster/platform/plan.ts';
import { listStorageClasses } from '../../cluster/platform/survey.ts';
import { listedAddOn } from '../../report/report.ts';
import type { Applied } from '../../pulumi/platform.ts';
import { warning } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Context } from '../context.ts';

/** For add-ons that need nothing. Pulumi's refresh would only read again what the survey has just compared. */
export async function reviewAddOns(context: Context, controlPlane: ControlPlane, plan: PlatformPlan): Promise<void> {
  const { api } = await controlPlane.serving();
  const troubles = await healthProblemsOf(
    api,
    plan.addOns.map(({ addOn }) => addOn),
  );
  const applied: Applied = { inPlace: new Set(), failures: new Map() };
  for (const planned of plan.addOns) note(context, planned, { applied, step: undefined, troubles, seconds: 0 });
  await checkDefaultClass(context, api);
}

export function isInPlace({ parts }: PlannedAddOn, { inPlace, failures }: Applied): boolean {
  return parts.every(
    ({ id, part, change }) => !failures.has(id) && (inPlace.has(id) || (part.type === 'hook' && !change)),
  );
}

interface Result {
  readonly applied: Applied;
  readonly step: ReportedStep | undefined;
  readonly troubles: ReadonlyMap<string, string>;
  readonly seconds: number;
}

export function note(
  { run, outcome }: Context,
  planned: PlannedAddOn,
  { applied, step, troubles, seconds }: Result,
): void {
  const { name } = planned.addOn;
  const trouble = troubles.get(name);
  const causes = [...planned.parts.flatMap(({ id }) => applied.failures.get(id) ?? []), ...(trouble ? [trouble] : [])];
  const hasFailed = planned.parts.some(({ id }) => applied.failures.has(id));
  const wasSkipped = step && !hasFailed && !isInPlace(planned, applied);
  const health = wasSkipped ? 'skipped' : causes.length > 0 ? 'unhealthy' : 'healthy';
  outcome.addOns.push({ ...listedAddOn(planned.addOn), health });
  run.progress.say(name, health);

  if (wasSkipped) outcome.stepResults.skip(step);
  else if (step && causes.length === 0) outcome.stepResults.succeed(step, seconds);
  else if (step) outcome.stepResults.fail(step, seconds, causes.join('\n'));
  else if (hasFailed) outcome.errors.push({ subject: name, message: causes.join('\n') });
  else if (trouble) outcome.findings.push(warning(name, trouble));
}

export async function checkDefaultClass({ platform, outcome }: Context, api: KubernetesApi): Promise<void> {
  const others = (await listStorageClasses(api)).filter(
    ({ name, isDefault }) => isDefault !== (name === platform.defaultStorageClass),
  );
  if (others.length === 0) return;
  const message = `is ${platform.defaultStorageClass ?? 'none'}, but the default annotation on ${andList(others.map(({ name }) => name))} disagrees. Correct it there.`;
  outcome.findings.push(warning('default-storage-class', message));
}
