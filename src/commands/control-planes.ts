// For the commands that need only the control planes of a cluster that exists.
import type { Assessment } from '../cluster/converge.ts';
import { ownershipRefusals } from '../cluster/plan/ownership.ts';
import { lockedOut } from '../cluster/plan/preflight.ts';
import type { Survey } from '../cluster/surveyed.ts';
import { Refusal, warning, type Problem } from '../system/errors.ts';
import type { Context } from './context.ts';
import { atSite, survey, tellSurvey, type Site } from './site.ts';

/** Workers hold no credentials, and one that is off would only cost time. */
export function atControlPlanes(context: Context, work: (site: Site) => Promise<void>): Promise<void> {
  const nodes = context.spec.nodes.filter(({ role }) => role === 'control-plane');
  return atSite({ ...context, spec: { ...context.spec, nodes } }, work);
}

/** Refuses a cluster that is not this one, or that cannot be got into. A host that is absent is only a warning. */
export async function surveyOwnCluster(
  site: Site,
  moreRefusals: (found: Survey) => Problem[] = () => [],
): Promise<Assessment> {
  const { spec, outcome } = site.context;
  const assessment = await survey(site, 'listed nodes');
  const found = assessment.survey;
  tellSurvey(site, assessment);

  const refusals = [...moreRefusals(found), ...ownershipRefusals(spec, found), ...(found.live ? [] : lockedOut(found))];
  if (refusals.length > 0) throw new Refusal(refusals);
  for (const { name, absence } of found.nodes) if (absence) outcome.findings.push(warning(name, absence.cause));
  return assessment;
}
