// Compares a cluster with its settings, and says of each difference whether `up` repairs it.
import { consentOf } from '../../cluster/confirm.ts';
import { clusterDrift } from '../../cluster/drift/cluster.ts';
import { hostDrift, infrastructureDrift } from '../../cluster/drift/hosts.ts';
import { judge } from '../../cluster/drift/verdict.ts';
import { isCutOff } from '../../cluster/plan/infrastructure.ts';
import { machineWork } from '../../cluster/plan/machines.ts';
import { planAssumingConsent } from '../../cluster/plan/plan.ts';
import { isSeen, type Survey } from '../../cluster/surveyed.ts';
import { isAmong, messageOf, notice } from '../../system/errors.ts';
import type { Inspection } from '../inspect.ts';
import { checkAddOns, checkApi, checkEtcd, type CheckResult, type DriftCheck } from './checks.ts';

const CUT_OFF = 'were not checked, because the network path to them is broken. Run `up` to repair it.';

/** `moreChecks` are keyed by the subject under which a failure to check is reported. */
export async function findDrift(inspection: Inspection, moreChecks: Record<string, DriftCheck> = {}): Promise<void> {
  const { run, spec, goal, machineManager, emit } = inspection.cluster;
  const { survey } = inspection.assessment;
  if (isCutOff(survey)) emit({ type: 'findings', findings: [notice('nodes', CUT_OFF)] });
  else assertAnyNodeAnswers(survey);

  run.progress.enter('Compare');
  const plan = planAssumingConsent(goal, spec, survey);
  const checks: Record<string, DriftCheck> = {
    etcd: checkEtcd,
    cluster: checkApi,
    'add-ons': checkAddOns,
    machines: async () => ({ obstacles: await machineManager?.preflight(machineWork(goal, plan, survey)) }),
    ...moreChecks,
  };
  const results = await Promise.all(
    Object.entries(checks).map(([subject, check]) =>
      check(inspection).catch((error: unknown): CheckResult => {
        run.signal.throwIfAborted();
        return { errors: [{ subject, message: `could not be looked at: ${messageOf(error)}` }] };
      }),
    ),
  );
  const ofNodes = isCutOff(survey)
    ? infrastructureDrift(survey)
    : [...hostDrift(spec, survey), ...clusterDrift(spec, survey)];
  const drifted = judge([...ofNodes, ...results.flatMap(({ drifts = [] }) => drifts)], {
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
  throw new Error(['no node can be looked at, so nothing is known of drift.', ...causes].join('\n'));
}
