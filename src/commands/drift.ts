import { consentOf } from '../cluster/confirm.ts';
import { clusterDrift } from '../cluster/drift/cluster.ts';
import { infrastructureDrift, hostDrift } from '../cluster/drift/hosts.ts';
import { judge } from '../cluster/drift/verdict.ts';
import { isCutOff } from '../cluster/plan/infrastructure.ts';
import { planAssumingConsent } from '../cluster/plan/plan.ts';
import { isSeen, type Survey } from '../cluster/surveyed.ts';
import { isAmong, notice } from '../system/errors.ts';
import type { Context } from './context.ts';
import { inspectBackups, keptOnRunner } from './drift/backups.ts';
import { inspectAddOns, inspectControlPlane, inspectMachineWork } from './drift/live.ts';
import { atSite, fetchCredentials, survey, tellSurvey } from './site.ts';

/** It only reads, so it takes no lock. */
export async function drift(context: Context): Promise<void> {
  const { run, spec, outcome } = context;
  await atSite(context, async (site) => {
    run.progress.enter('Survey');
    const assessment = await survey(site);
    const { survey: found, controlPlane } = assessment;
    tellSurvey(site, assessment);
    if (isCutOff(found)) outcome.findings.push(notice('nodes', 'are not judged until the way to them is mended.'));
    else assertInSight(found);

    run.progress.enter('Compare');
    const plan = planAssumingConsent(site.cluster.goal, spec, found);
    const [ofControlPlane, addOns, ofBackups, obstacles] = await Promise.all([
      inspectControlPlane(site, assessment),
      inspectAddOns(site, assessment),
      inspectBackups(context, assessment),
      inspectMachineWork(site, plan, found),
    ]);
    const ofNodes = isCutOff(found)
      ? infrastructureDrift(found)
      : [...hostDrift(spec, found), ...clusterDrift(spec, found)];
    const drifts = [ofNodes, ofControlPlane, addOns.drifts, ofBackups];
    const consent = consentOf(spec, found);
    const drifted = judge(drifts.flat(), { nodes: plan, addOns: addOns.plan, obstacles, consent });

    const remarks = plan.findings.filter((remark) => !isAmong(drifted, remark));
    outcome.findings.unshift(...drifted);
    outcome.findings.push(...remarks, ...(await keptOnRunner(context)));
    // What could not be looked at is never called free of drift.
    if (drifted.length > 0 || outcome.errors.length === 0) outcome.drift = drifted.length > 0;

    if (context.wantsKubeconfig && found.live) await fetchCredentials(site, controlPlane);
  });
}

/** With not one answer, the fault is as likely the runner's. */
function assertInSight({ nodes }: Survey): void {
  if (nodes.some((node) => isSeen(node) || node.absence?.kind === 'new-key' || node.machine?.state === 'off')) return;
  const causes = nodes.map(({ name, absence }) => `${name}: ${absence?.cause ?? ''}`);
  throw new Error(['no node can be looked at, so nothing is known of drift.', ...causes].join('\n'));
}
