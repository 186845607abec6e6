import type { Assessment } from '../cluster/converge.ts';
import { applyAddOns } from './add-ons/apply.ts';
import { atBench, planAddOns } from './add-ons/bench.ts';
import { removeAddOns } from './add-ons/remove.ts';
import { reviewAddOns } from './add-ons/review.ts';
import { suppliesFor } from './add-ons/supplies.ts';
import type { Context } from './context.ts';
import { carryOut, changingSite, type Site } from './site.ts';
import { awaitNodes, conclude } from './up/conclude.ts';
import { decide, download, hasWork } from './up/decide.ts';
import { inBootstrapStack } from './up/in-stack.ts';
import { handOverKeepsakes } from './up/keepsakes.ts';
import { awaitVolumes } from './up/volumes.ts';

export function up(context: Context): Promise<void> {
  return changingSite(context, upAt);
}

export async function upAt(site: Site): Promise<void> {
  const { run, downloads, outcome } = site.context;

  run.progress.enter('Survey');
  const assessment = await decide(site);
  const addOns = await planAddOns(site.context, assessment);

  const hasAddOns = addOns.addOns.length > 0;
  // A state that does not know the cluster has yet to take its add-ons over.
  const isKnown = site.state.record?.clusterId === assessment.survey.live?.clusterId;
  const isIdle = !hasWork(assessment) && addOns.isSettled && (isKnown || !hasAddOns);
  if (!isIdle) {
    run.progress.enter('Download');
    await Promise.all([download(assessment), hasAddOns && suppliesFor(downloads, addOns)]);
  }

  let last = assessment;
  run.progress.enter('Lock the state');
  await inBootstrapStack(site, assessment, async () => {
    // Before the nodes change, since k3s may then bring back what an add-on had replaced.
    if (addOns.removals.length > 0) {
      run.progress.enter('Remove add-ons');
      await atBench(site, assessment, removeAddOns);
    }
    if (hasWork(assessment)) {
      run.progress.enter('Apply');
      last = await carryOut(site, assessment);
    }
    run.progress.enter('Check health');
    await conclude(site, last);
    await handOverKeepsakes(site, last);
    run.progress.enter('Save the state');
  });
  if (!outcome.live || !(await awaitVolumes(site, last))) return;

  // While the API was down, nothing could be known of the add-ons.
  if (hasAddOns || assessment.plan.provisional) {
    run.progress.enter('Add-ons');
    if (isIdle && hasAddOns) await reviewAddOns(site.context, last.controlPlane, addOns);
    else await bringAddOnsInLine(site, last, outcome.live.record.clusterId);
  }
  await awaitNodes(site, last);
}

function bringAddOnsInLine(site: Site, assessment: Assessment, clusterId: string): Promise<void> {
  return atBench(site, assessment, async (bench) => applyAddOns(bench, await removeAddOns(bench), clusterId));
}
