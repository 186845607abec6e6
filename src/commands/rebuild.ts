import type { Assessment } from '../cluster/converge.ts';
import { isToRebuild, type Goal } from '../cluster/goal.ts';
import { planPlatform } from '../cluster/platform/plan.ts';
import { missingSettings } from '../cluster/platform/removals.ts';
import { NO_PLATFORM, surveyPlatform } from '../cluster/platform/survey.ts';
import { hostPort } from '../system/address.ts';
import { Refusal } from '../system/errors.ts';
import { suppliesFor } from './add-ons/supplies.ts';
import type { Context } from './context.ts';
import { changingSite, towards, type Site } from './site.ts';
import { up, upAt } from './up.ts';
import { decide, downloadForAll, requireConsent } from './up/decide.ts';
import { wipeInStack } from './up/in-stack.ts';
import { collectKeepsakes } from './up/keepsakes.ts';

export async function rebuild(context: Context): Promise<void> {
  const { nodes } = context.request;
  if (!nodes.includes('all')) {
    await changingSite(context, (site) => upAt(expectingNewKeys(site, { kind: 'rebuild', nodes })));
    return;
  }
  const version = await changingSite(context, (site) => clear(expectingNewKeys(site, { kind: 'clear' })));
  if (context.outcome.stepResults.failures.length > 0) return;
  if (context.talos) await changingSite(context, (site) => forgetSecrets(towards(site, { kind: 'clear' })));
  await up({ ...context, spec: { ...context.spec, version } });
}

/** They had to outlast the wipe, and must not let an old node into the new cluster. */
async function forgetSecrets(site: Site): Promise<void> {
  const assessment = await decide(site);
  await wipeInStack(site, assessment, site.state.preservedSecrets);
}

/** A host that is to be rebuilt may well have been reinstalled. */
function expectingNewKeys(site: Site, goal: Goal): Site {
  for (const node of site.cluster.spec.nodes) {
    const known = site.state.record?.nodes.find((other) => hostPort(other) === hostPort(node));
    if (goal.kind === 'clear' || isToRebuild(goal, node.name ?? known?.name, node.address)) {
      site.ssh.options.hostKeys.expectNewKey(node);
    }
  }
  return towards(site, goal);
}

/** Wipes every node, and resolves to the version that the new cluster is to have. */
async function clear(site: Site): Promise<string> {
  const { run, platform, downloads } = site.context;

  run.progress.enter('Survey');
  const assessment = await decide(site);
  await refuseAbsentAddOns(site, assessment);
  requireConsent(assessment);

  run.progress.enter('Download');
  const [preservedSecrets] = await Promise.all([
    collectKeepsakes(site, assessment),
    downloadForAll(assessment),
    platform.addOns.length > 0 && suppliesFor(downloads, planPlatform(platform, NO_PLATFORM)),
  ]);

  await wipeInStack(site, assessment, preservedSecrets);
  return assessment.survey.version;
}

/** Absent is not off here either, as far as a cluster that may be broken can tell. */
async function refuseAbsentAddOns({ context: { platform } }: Site, { controlPlane }: Assessment): Promise<void> {
  const found = await controlPlane
    .serving()
    .then(({ api }) => surveyPlatform(api, platform))
    .catch(() => NO_PLATFORM);
  const refusals = missingSettings(platform, found);
  if (refusals.length > 0) throw new Refusal(refusals);
}
