// What `drift` asks of a cluster beyond the survey. What cannot be asked is an error, and never a clean bill.
import { assertApiAt, VIP_ADVICE } from '../../cluster/health.ts';
import { consentOf } from '../../cluster/confirm.ts';
import type { Assessment } from '../../cluster/converge.ts';
import { addOnDrift } from '../../cluster/drift/add-ons.ts';
import { alarmDrift } from '../../cluster/drift/cluster.ts';
import { driftIn, type Drift } from '../../cluster/drift/drift.ts';
import { assertLeaseFree } from '../../cluster/lease.ts';
import { machineWork } from '../../cluster/plan/machines.ts';
import type { Plan } from '../../cluster/plan/step.ts';
import { healthProblemsOf } from '../../cluster/platform/health.ts';
import { planPlatform, type PlatformPlan } from '../../cluster/platform/plan.ts';
import { surveyPlatform } from '../../cluster/platform/survey.ts';
import { controlPlanesWithData, type Survey } from '../../cluster/surveyed.ts';
import { listedAddOn } from '../../report/report.ts';
import { messageOf, notice, type Problem } from '../../system/errors.ts';
import { TemporaryRefusal, waitFor } from '../../system/wait.ts';
import type { Context } from '../context.ts';
import type { Site } from '../site.ts';

// Long enough for a lost packet, and short of a failover, which is worth knowing of.
const VIP_PATIENCE_MS = 3000;

export async function orUnseen<T>(
  { run, outcome }: Context,
  subject: string,
  nothing: T,
  look: Promise<T>,
): Promise<T> {
  return look.catch((error: unknown) => {
    run.signal.throwIfAborted();
    outcome.errors.push({ subject, message: `could not be looked at: ${messageOf(error)}` });
    return nothing;
  });
}

export async function inspectControlPlane(site: Site, assessment: Assessment): Promise<Drift[]> {
  const { survey, controlPlane } = assessment;
  const hasVoter = controlPlanesWithData(survey).some(({ health }) => health?.voting);
  const [alarms, ofApi] = await Promise.all([
    hasVoter ? orUnseen(site.context, 'etcd', [], controlPlane.alarms()) : [],
    survey.live ? orUnseen(site.context, 'cluster', [], inspectApi(site, assessment)) : [],
  ]);
  return [...alarmDrift(survey, alarms), ...ofApi];
}

async function inspectApi({ context, ssh }: Site, { controlPlane }: Assessment): Promise<Drift[]> {
  const { run, spec, outcome } = context;
  const { api, credentials, vipAdvice = VIP_ADVICE } = await controlPlane.serving();
  await assertLeaseFree(api).catch((error: unknown) => {
    if (!(error instanceof TemporaryRefusal)) throw error;
    outcome.findings.push(notice('cluster', 'another run is changing it, so what was found may be passing.'));
  });

  const { address, managed } = spec.vip ?? {};
  if (address === undefined) return [];
  const reach = (): Promise<void> => assertApiAt(address, credentials, (target) => ssh.dial(target));
  return waitFor({ ...run, timeoutMs: VIP_PATIENCE_MS }, 'api-vip', 'an answer', reach).then(
    () => [],
    () => [driftIn('cluster', 'api-vip')(`the API does not answer on ${address}. ${managed ? vipAdvice : ''}`.trim())],
  );
}

/** `up` refuses what the machines' source could not do, as for want of room or of a privilege. */
export async function inspectMachineWork({ context, cluster }: Site, plan: Plan, survey: Survey): Promise<Problem[]> {
  const { machineManager, goal } = cluster;
  return machineManager
    ? orUnseen(context, 'machines', [], machineManager.preflight(machineWork(goal, plan, survey)))
    : [];
}

interface AddOnInspection {
  readonly plan?: PlatformPlan;
  readonly drifts: readonly Drift[];
}

export function inspectAddOns({ context }: Site, assessment: Assessment): Promise<AddOnInspection> {
  if (assessment.survey.live) return orUnseen(context, 'add-ons', { drifts: [] }, compareAddOns(context, assessment));
  if (context.platform.addOns.length > 0) {
    context.outcome.findings.push(notice('add-ons', 'were not looked at, since no API answers.'));
  }
  return Promise.resolve({ drifts: [] });
}

async function compareAddOns(
  { spec, platform, outcome }: Context,
  { controlPlane, survey }: Assessment,
): Promise<AddOnInspection> {
  const { api } = await controlPlane.serving();
  const overdue = platform.addOns.map(async ({ name, overdue }) =>
    ((await overdue?.(api)) ?? []).map((what) => driftIn('time', name)(what)),
  );
  const [found, troubles, ...expiring] = await Promise.all([
    surveyPlatform(api, platform),
    healthProblemsOf(api, platform.addOns),
    ...overdue,
  ]);
  const plan = planPlatform(platform, found, consentOf(spec, survey).names);

  outcome.findings.push(...plan.findings);
  for (const { addOn, parts, step } of plan.addOns) {
    const health = step?.verb === 'install' ? undefined : troubles.has(addOn.name) ? 'unhealthy' : 'healthy';
    const uncertain = parts.flatMap(({ edits }) => edits).filter((edit) => edit.uncertain);
    outcome.addOns.push({ ...listedAddOn(addOn), health });
    outcome.errors.push(...uncertain.map(({ what }) => ({ subject: addOn.name, message: what })));
  }
  return { plan, drifts: [...addOnDrift(plan, troubles), ...expiring.flat()] };
}
