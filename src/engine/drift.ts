// Compares a cluster with its settings, and says for each difference whether `up` repairs it.
import { consentOf } from '../cluster/confirm.ts';
import { addOnDrift } from '../cluster/drift/add-ons.ts';
import { alarmDrift, clusterDrift } from '../cluster/drift/cluster.ts';
import { classifyRepairs, driftIn, type Drift } from '../cluster/drift/drift.ts';
import { hostDrift, infrastructureDrift } from '../cluster/drift/hosts.ts';
import { assertLeaseFree } from '../cluster/lease.ts';
import { isCutOff } from '../cluster/plan/infrastructure.ts';
import { machineWork } from '../cluster/plan/machines.ts';
import { planAssumingConsent } from '../cluster/plan/plan.ts';
import { healthProblemsOf } from '../cluster/platform/health.ts';
import { planPlatform, type PlatformPlan } from '../cluster/platform/plan.ts';
import { surveyPlatform } from '../cluster/platform/survey.ts';
import { controlPlanesWithData, isSeen } from '../cluster/survey-queries.ts';
import type { Survey } from '../cluster/survey.ts';
import { isAmong, messageOf, notice, type Problem } from '../system/errors.ts';
import { TemporaryRefusal, waitFor } from '../system/wait.ts';
import { VIP_ADVICE } from './health.ts';
import { listedAddOn } from './reports.ts';
import type { Cluster } from './session.ts';

const CUT_OFF = 'were not checked, because the network path to them is broken. Run `up` to repair it.';

// Long enough for a lost packet, and shorter than a failover, which is worth reporting.
const VIP_TIMEOUT_MS = 3000;

export interface CheckResult {
  readonly drifts?: readonly Drift[];
  /** What could not be checked. If there is any error, the cluster is never called free of drift. */
  readonly errors?: readonly Problem[];
  readonly addOnPlan?: PlatformPlan;
  /** Why the machine source could not carry out the plan. */
  readonly obstacles?: readonly Problem[];
}

type DriftCheck = (cluster: Cluster) => Promise<CheckResult>;

/** `moreChecks` are keyed by the subject under which a failure to check is reported. */
export async function findDrift(cluster: Cluster, moreChecks: Record<string, DriftCheck>): Promise<void> {
  const { run, spec, operation, survey, machineManager, emit } = cluster;
  if (isCutOff(survey)) emit({ type: 'findings', findings: [notice('nodes', CUT_OFF)] });
  else assertAnyNodeAnswers(survey);

  run.progress.enter('Compare');
  const plan = planAssumingConsent(operation.goal, spec, survey);
  const checks: Record<string, DriftCheck> = {
    etcd: checkEtcd,
    cluster: checkApi,
    'add-ons': checkAddOns,
    machines: async () => ({ obstacles: await machineManager?.preflight(machineWork(operation.goal, plan, survey)) }),
    ...moreChecks,
  };
  const results = await Promise.all(
    Object.entries(checks).map(([subject, check]) =>
      check(cluster).catch((error: unknown): CheckResult => {
        run.signal.throwIfAborted();
        return { errors: [{ subject, message: `could not be checked: ${messageOf(error)}` }] };
      }),
    ),
  );
  const ofNodes = isCutOff(survey)
    ? infrastructureDrift(survey)
    : [...hostDrift(spec, survey), ...clusterDrift(spec, survey)];
  const drifted = classifyRepairs([...ofNodes, ...results.flatMap(({ drifts = [] }) => drifts)], {
    nodes: plan,
    addOns: results.find(({ addOnPlan }) => addOnPlan)?.addOnPlan,
    obstacles: results.flatMap(({ obstacles = [] }) => obstacles),
    consent: consentOf(spec, survey),
  });

  const errors = results.flatMap((result) => result.errors ?? []);
  emit({ type: 'errors', errors });
  emit({ type: 'findings', findings: [...drifted, ...plan.findings.filter((found) => !isAmong(drifted, found))] });
  if (drifted.length > 0 || errors.length === 0) emit({ type: 'drift', found: drifted.length > 0 });
}

/** If no node answers at all, the fault is as likely to be the runner's. */
function assertAnyNodeAnswers({ nodes }: Survey): void {
  if (nodes.some((node) => isSeen(node) || node.absence?.kind === 'new-key' || node.machine?.state === 'off')) return;
  const causes = nodes.map(({ name, absence }) => `${name}: ${absence?.cause ?? ''}`);
  throw new Error(['no node can be reached, so drift cannot be checked.', ...causes].join('\n'));
}

async function checkEtcd({ survey, controlPlane }: Cluster): Promise<CheckResult> {
  const hasVoter = controlPlanesWithData(survey).some(({ health }) => health?.voting);
  return { drifts: alarmDrift(survey, hasVoter ? await controlPlane.alarms() : []) };
}

async function checkApi({ run, spec, survey, controlPlane, assertApiAt, emit }: Cluster): Promise<CheckResult> {
  if (!survey.live) return {};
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

async function checkAddOns({ spec, platform, survey, controlPlane, emit }: Cluster): Promise<CheckResult> {
  if (!survey.live) {
    const findings = [notice('add-ons', 'were not checked, since no API answers.')];
    if (platform.addOns.length > 0) emit({ type: 'findings', findings });
    return {};
  }

  const api = await controlPlane.api();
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
