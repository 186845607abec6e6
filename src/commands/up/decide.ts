// What `up` does before its first change.
import type { Situation } from '../../cluster/converge.ts';
import { assertLeaseFree } from '../../cluster/lease.ts';
import { isSeen, sharedAssignment } from '../../cluster/surveyed.ts';
import { Refusal } from '../../system/errors.ts';
import { NotYet, patiently } from '../../system/wait.ts';
import { survey, tellSurvey, type Site } from '../site.ts';

export function hasWork({ plan }: Situation): boolean {
  return plan.stages.length > 0;
}

/** Surveys until there is a plan, or a refusal that time will not lift. */
export async function decide(site: Site): Promise<Situation> {
  const { run, outcome } = site.context;
  let latest: Situation | undefined;
  try {
    return await patiently(run, async () => {
      const { plan, controlPlane, survey: found } = (latest = await survey(site));
      if (plan.refusals.length > 0) throw new (plan.worthWaiting ? NotYet : Refusal)(plan.refusals);
      if (found.live) await assertLeaseFree((await controlPlane.serving()).api);
      return latest;
    });
  } finally {
    if (latest) tellSurvey(site, latest);
    outcome.findings.push(...(latest?.plan.findings ?? []));
  }
}

/** Before the first change, so that a version that cannot be had leaves the nodes untouched. */
export async function download({ survey: found, controlPlane }: Situation): Promise<void> {
  const shared = sharedAssignment(found);
  const needy = found.nodes
    .filter(isSeen)
    .filter(({ differences }) => differences.some(({ needsDelivery }) => needsDelivery));
  await Promise.all(needy.map((node) => controlPlane.handleOf(node).download({ ...shared, name: node.name })));
}
