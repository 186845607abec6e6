import { isRefusedOutright } from '../cluster/plan/consent.ts';
import { reported, stepsOf } from '../cluster/plan/step.ts';
import { backupBefore, removalStep } from '../cluster/platform/plan.ts';
import { fetchCredentials } from '../engine/health.ts';
import { inspect } from '../engine/inspect.ts';
import { checkMachineWork } from '../engine/plan.ts';
import { planAddOns } from '../engine/platform/plan.ts';
import { listedAddOn } from '../engine/reports.ts';
import type { Result, Session } from '../engine/session.ts';
import { notice, Refusal } from '../system/errors.ts';
import type { Request } from './configuration.ts';

export async function preview(session: Session, { wantsKubeconfig }: Request): Promise<Result> {
  const cluster = await inspect(session);
  const { spec, survey, plan, emit } = cluster;
  emit({ type: 'findings', findings: plan.findings });
  if (isRefusedOutright(plan)) throw new Refusal(plan.refusals);
  await checkMachineWork(cluster);
  const { removals, addOns } = await planAddOns(cluster);

  const installs = plan.provisional && plan.foreseen.length === 0 ? [] : addOns.flatMap(({ step }) => step ?? []);
  for (const step of [...backupBefore(spec, removals), ...removals.map(removalStep), ...stepsOf(plan), ...installs]) {
    emit({ type: 'step', step: { ...reported(step), status: 'planned' } });
  }
  for (const { addOn } of addOns) emit({ type: 'add-on', addOn: listedAddOn(addOn) });
  emit({ type: 'errors', errors: plan.errors });
  if (plan.provisional) {
    const message = 'more steps may follow, which can be planned only once these are done.';
    emit({ type: 'findings', findings: [notice('cluster', message)] });
  }
  return wantsKubeconfig && survey.live ? fetchCredentials(cluster) : {};
}
