import { controlPlanesOf, isSeen, isUnfounded } from '../cluster/surveyed.ts';
import { refuse } from '../system/errors.ts';
import type { Context } from './context.ts';
import { atControlPlanes, surveyOwnCluster } from './control-planes.ts';
import { fetchCredentials } from './site.ts';

export async function kubeconfig(context: Context): Promise<void> {
  const { run } = context;
  await atControlPlanes(context, async (site) => {
    run.progress.enter('Survey');
    const { survey: found, controlPlane } = await surveyOwnCluster(site);
    if (isUnfounded(found) && controlPlanesOf(found).every(isSeen)) {
      refuse('cluster', 'no control plane holds one. Run `up` first.');
    }

    run.progress.enter('Check health');
    await fetchCredentials(site, controlPlane);
  });
}
