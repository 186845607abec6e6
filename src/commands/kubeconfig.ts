import { controlPlanesOf, hasNoClusterData, isSeen } from '../cluster/survey-queries.ts';
import { fetchCredentials } from '../engine/health.ts';
import { open, requireOwnCluster, surveyAndLog, withoutWorkers } from '../engine/inspect.ts';
import type { ConnectedSession, Result, Session } from '../engine/session.ts';
import { refuse } from '../system/errors.ts';

export async function kubeconfig(session: Session): Promise<Result> {
  const connected = await open(withoutWorkers(session));
  const result = await fromOwnCluster(connected).catch((failure: unknown): Result => ({ failure }));
  if (result.system || !connected.hasKnownSecrets) return result;
  // The system's credentials are made offline, so the user gets them whatever the survey has found.
  return { ...result, system: await connected.distribution.credentials?.() };
}

async function fromOwnCluster(session: ConnectedSession): Promise<Result> {
  const cluster = await surveyAndLog(session, 'listed nodes');
  requireOwnCluster(cluster);
  if (hasNoClusterData(cluster.survey) && controlPlanesOf(cluster.survey).every(isSeen)) {
    refuse('cluster', 'no control plane holds one. Run `up` first.');
  }
  return fetchCredentials(cluster);
}
