import { controlPlanesOf, isSeen, isUnfounded } from '../cluster/surveyed.ts';
import { checkHealth } from '../engine/health.ts';
import { inspect, requireOwnCluster } from '../engine/inspect.ts';
import type { Result, Session } from '../engine/session.ts';
import { refuse } from '../system/errors.ts';

export async function kubeconfig(session: Session): Promise<Result> {
  const { cluster, assessment } = await inspect(session, 'control planes');
  const { survey } = assessment;
  // These are made offline, so the user gets them whatever the survey has found.
  const system = cluster.hasKnownSecrets ? await cluster.distribution.credentials?.() : undefined;
  try {
    requireOwnCluster(cluster, survey);
    if (isUnfounded(survey) && controlPlanesOf(survey).every(isSeen)) {
      refuse('cluster', 'no control plane holds one. Run `up` first.');
    }
    return { system, ...(await checkHealth(cluster, assessment)) };
  } catch (failure) {
    return { system, failure };
  }
}
