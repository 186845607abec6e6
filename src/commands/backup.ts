import { executeStage } from '../cluster/execute.ts';
import { unfinishedRestore } from '../cluster/plan/restore-marks.ts';
import { step } from '../cluster/plan/step.ts';
import { isUnfounded } from '../cluster/surveyed.ts';
import type { Context } from './context.ts';
import { atControlPlanes, surveyOwnCluster } from './control-planes.ts';
import { fetchCredentials } from './site.ts';

/** It only reads the cluster, so it takes no lock. */
export async function backup(context: Context): Promise<void> {
  const { run, spec, outcome } = context;
  await atControlPlanes(context, async (site) => {
    run.progress.enter('Survey');
    const assessment = await surveyOwnCluster(site, unfinishedRestore);
    const { survey: found, controlPlane } = assessment;
    if (!found.live) {
      const cause = isUnfounded(found) ? 'no control plane that answers holds a cluster' : 'its API is down';
      throw new Error(`${spec.name} cannot be backed up: ${cause}. \`preview\` says what would bring it back.`);
    }

    run.progress.enter('Back up');
    await executeStage({ ...assessment, cluster: site.cluster, stepResults: outcome.stepResults }, [
      step(spec, 'backup', 'on request'),
    ]);

    if (context.wantsKubeconfig) {
      run.progress.enter('Check health');
      await fetchCredentials(site, controlPlane);
    }
  });
}
