import { controlPlanesOf, isSeen, isUnfounded } from '../cluster/surveyed.ts';
import { refuse } from '../system/errors.ts';
import type { Context } from './context.ts';
import { atControlPlanes, surveyOwnCluster } from './control-planes.ts';
import { fetchCredentials, type Site } from './site.ts';

export async function kubeconfig(context: Context): Promise<void> {
  const { run } = context;
  await atControlPlanes(context, async (site) => {
    run.progress.enter('Survey');
    const { survey: found, controlPlane } = await surveyOwnCluster(site).finally(() => fetchSystemCredentials(site));
    if (isUnfounded(found) && controlPlanesOf(found).every(isSeen)) {
      refuse('cluster', 'no control plane holds one. Run `up` first.');
    }

    run.progress.enter('Check health');
    await fetchCredentials(site, controlPlane);
  });
}

/** They are made offline, so the user gets them whatever the survey has found. */
async function fetchSystemCredentials({ context, state, cluster }: Site): Promise<void> {
  // Without stored or given secrets, the run has generated some that no node knows.
  if (state.secrets?.bundle ?? context.talos?.settings.secrets) {
    context.outcome.system = await cluster.distribution.credentials?.();
  }
}
