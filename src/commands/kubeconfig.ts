import { ownershipRefusals } from '../cluster/plan/ownership.ts';
import { lockedOut } from '../cluster/plan/preflight.ts';
import { controlPlanesOf, isSeen, isUnfounded } from '../cluster/surveyed.ts';
import { Refusal, refuse, warning } from '../system/errors.ts';
import type { Context } from './context.ts';
import { atSite, checkHealth, survey, tellSurvey } from './site.ts';

export async function kubeconfig(context: Context): Promise<void> {
  const { run, outcome } = context;
  await atSite(controlPlanesOnly(context), async (site) => {
    run.progress.enter('Survey');
    const situation = await survey(site, 'listed nodes');
    const found = situation.survey;
    tellSurvey(site, situation);

    const refusals = [...ownershipRefusals(context.spec, found), ...(found.live ? [] : lockedOut(found))];
    if (refusals.length > 0) throw new Refusal(refusals);
    if (isUnfounded(found) && controlPlanesOf(found).every(isSeen)) {
      refuse('cluster', 'no control plane holds one. Run `up` first.');
    }
    for (const { name, absence } of found.nodes) if (absence) outcome.findings.push(warning(name, absence.cause));

    run.progress.enter('Check health');
    await checkHealth(site, { controlPlane: situation.controlPlane, expected: [], doubtful: true });
  });
}

/** Workers hold no credentials, and one that is off would only cost time. */
export function controlPlanesOnly(context: Context): Context {
  return {
    ...context,
    spec: { ...context.spec, nodes: context.spec.nodes.filter(({ role }) => role === 'control-plane') },
  };
}
