// What `drift` asks of a cluster beyond the survey.
import { consentOf } from '../../cluster/confirm.ts';
import { addOnDrift } from '../../cluster/drift/add-ons.ts';
import { alarmDrift } from '../../cluster/drift/cluster.ts';
import { driftIn, type Drift } from '../../cluster/drift/drift.ts';
import { VIP_ADVICE } from '../../cluster/health.ts';
import { assertLeaseFree } from '../../cluster/lease.ts';
import { healthProblemsOf } from '../../cluster/platform/health.ts';
import { planPlatform, type PlatformPlan } from '../../cluster/platform/plan.ts';
import { surveyPlatform } from '../../cluster/platform/survey.ts';
import { controlPlanesWithData } from '../../cluster/surveyed.ts';
import { notice, type Problem } from '../../system/errors.ts';
import { TemporaryRefusal, waitFor } from '../../system/wait.ts';
import type { Inspection } from '../inspect.ts';
import { listedAddOn } from '../reports.ts';

// Long enough for a lost packet, and shorter than a failover, which is worth reporting.
const VIP_TIMEOUT_MS = 3000;

export interface CheckResult {
  readonly drifts?: readonly Drift[];
  /** What could not be checked. With any, the cluster is never called free of drift. */
  readonly errors?: readonly Problem[];
  readonly addOnPlan?: PlatformPlan;
  /** Why the machine source could not carry out the plan. */
  readonly obstacles?: readonly Problem[];
}

export type DriftCheck = (inspection: Inspection) => Promise<CheckResult>;

export async function checkEtcd({ assessment: { survey, controlPlane } }: Inspection): Promise<CheckResult> {
  const hasVoter = controlPlanesWithData(survey).some(({ health }) => health?.voting);
  return { drifts: alarmDrift(survey, hasVoter ? await controlPlane.alarms() : []) };
}

export async function checkApi({ cluster, assessment: { survey, controlPlane } }: Inspection): Promise<CheckResult> {
  if (!survey.live) return {};
  const { run, spec, assertApiAt, emit } = cluster;
  const { api, credentials, vipAdvice = VIP_ADVICE } = await controlPlane.serving();
  await assertLeaseFree(api).catch((error: unknown) => {
    if (!(error instanceof TemporaryRefusal)) throw error;
    const message = 'another run is changing it, so what was found may be temporary.';
    emit({ type: 'findings', findings: [notice('cluster', message)] });
  });

  const { address, managed } = spec.vip ?? {};
  if (address === undefined) return {};
  const reach = (): Promise<void> => assertApiAt(address, credentials);
  const message = `the API does not answer on ${address}. ${managed ? vipAdvice : ''}`.trim();
  return waitFor({ ...run, timeoutMs: VIP_TIMEOUT_MS }, 'api-vip', 'an answer', reach).then(
    () => ({}),
    () => ({ drifts: [driftIn('cluster', 'api-vip')(message)] }),
  );
}

export async function checkAddOns({ cluster, assessment: { survey, controlPlane } }: Inspection): Promise<CheckResult> {
  const { spec, platform, emit } = cluster;
  if (!survey.live) {
    const findings = [notice('add-ons', 'were not looked at, since no API answers.')];
    if (platform.addOns.length > 0) emit({ type: 'findings', findings });
    return {};
  }

  const { api } = await controlPlane.serving();
  const overdue = platform.addOns.map(async ({ name, overdue }) =>
    ((await overdue?.(api)) ?? []).map((what) => driftIn('time', name)(what)),
  );
  const [found, problems, ...expiring] = await Promise.all([
    surveyPlatform(api, platform),
    healthProblemsOf(api, platform.addOns),
    ...overdue,
  ]);
  const plan = planPlatform(platform, found, consentOf(spec, survey).names);

  emit({ type: 'findings', findings: plan.findings });
  for (const { addOn, step } of plan.addOns) {
    const health = step?.verb === 'install' ? undefined : problems.has(addOn.name) ? 'unhealthy' : 'healthy';
    emit({ type: 'add-on', addOn: { ...listedAddOn(addOn), health } });
  }
  const errors = plan.addOns.flatMap(({ addOn, parts }) =>
    parts
      .flatMap(({ edits }) => edits)
      .filter(({ uncertain }) => uncertain)
      .map(({ what }) => ({ subject: addOn.name, message: what })),
  );
  return { addOnPlan: plan, errors, drifts: [...addOnDrift(plan, problems), ...expiring.flat()] };
}
