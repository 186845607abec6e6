import type { Context } from './context.ts';
import { sourceOf } from './restore/source.ts';
import { carryOut, changingSite, towards, type Site } from './site.ts';
import { awaitNodes, conclude } from './up/conclude.ts';
import { decide, downloadForAll, requireConsent } from './up/decide.ts';
import { inBootstrapStack } from './up/in-stack.ts';

/** The add-ons come back with the data, so the platform stack does not run. */
export function restore(context: Context): Promise<void> {
  return changingSite(context, async (site) => {
    context.run.progress.enter('Find the snapshot');
    const source = await sourceOf(site);
    await restoreAt(towards(site, { kind: 'restore', source, at: new Date().toISOString() }));
  });
}

async function restoreAt(site: Site): Promise<void> {
  const { run, outcome } = site.context;

  run.progress.enter('Survey');
  const assessment = await decide(site);
  requireConsent(assessment);

  run.progress.enter('Download');
  await downloadForAll(assessment);

  run.progress.enter('Lock the state');
  await inBootstrapStack(site, assessment, async () => {
    run.progress.enter('Restore');
    const last = await carryOut(site, assessment);
    outcome.findings.push(...last.plan.findings);
    run.progress.enter('Check health');
    await conclude(site, last);
    if (outcome.live) await awaitNodes(site, last);
    run.progress.enter('Save the state');
  });
}
