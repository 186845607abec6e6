import { isRefusedOutright } from '../cluster/plan/consent.ts';
import { reported, stepsOf } from '../cluster/plan/step.ts';
import { backupBefore, removalStep } from '../cluster/platform/plan.ts';
import { listedAddOn } from '../report/report.ts';
import { notice, Refusal } from '../system/errors.ts';
import { planAddOns } from './add-ons/bench.ts';
import type { Context } from './context.ts';
import { atSite, fetchCredentials, survey, tellSurvey } from './site.ts';
import { checkMachineWork } from './up/decide.ts';

export async function preview(context: Context): Promise<void> {
  const { run, outcome } = context;
  await atSite(context, async (site) => {
    run.progress.enter('Survey');
    const assessment = await survey(site);
    const { plan, controlPlane } = assessment;
    tellSurvey(site, assessment);

    outcome.findings.push(...plan.findings);
    if (isRefusedOutright(plan)) throw new Refusal(plan.refusals);
    await checkMachineWork(site, assessment);
    const { removals, addOns } = await planAddOns(context, assessment);
    const installs = plan.provisional && plan.foreseen.length === 0 ? [] : addOns.flatMap(({ step }) => step ?? []);
    const steps = [
      ...backupBefore(context.spec, removals),
      ...removals.map(removalStep),
      ...stepsOf(plan),
      ...installs,
    ];
    outcome.planned = steps.map((step) => ({ ...reported(step), status: 'planned' }));
    outcome.addOns.push(...addOns.map(({ addOn }) => listedAddOn(addOn)));
    outcome.errors.push(...plan.errors);
    if (plan.provisional) {
      outcome.findings.push(notice('cluster', 'more steps may follow, which can be planned only once these are done.'));
    }

    if (context.wantsKubeconfig && assessment.survey.live) {
      run.progress.enter('Check health');
      await fetchCredentials(site, controlPlane);
    }
  });
}
