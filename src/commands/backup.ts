import { executeStage } from '../cluster/execute.ts';
import { ownershipRefusals } from '../cluster/plan/ownership.ts';
import { lockedOut } from '../cluster/plan/preflight.ts';
import { unfinishedRestore } from '../cluster/plan/restore-marks.ts';
import { step } from '../cluster/plan/step.ts';
import { isUnfounded } from '../cluster/surveyed.ts';
import { Refusal, warning } from '../system/errors.ts';
import type { Context } from './context.ts';
import { controlPlanesOnly } from './kubeconfig.ts';
import { atSite, checkHealth, survey, tellSurvey } from './site.ts';

/** It only reads the cluster, so it takes no lock. */
export async function backup(context: Context): Promise<void> {
  const { run, spec, outcome } = context;
  await atSite(controlPlanesOnly(context), async (site) => {
    run.progress.enter('Survey');
    const situation = await survey(site, 'listed nodes');
    const { survey: found, controlPlane } = situation;
    tellSurvey(site, situation);

    const refusals = [
      ...unfinishedRestore(found),
      ...ownershipRefusals(spec, found),
      ...(found.live ? [] : lockedOut(found)),
    ];
    if (refusals.length > 0) throw new Refusal(refusals);
    for (const { name, absence } of found.nodes) if (absence) outcome.findings.push(warning(name, absence.cause));
    if (!found.live) {
      const cause = isUnfounded(found) ? 'no control plane that answers holds a cluster' : 'its API is down';
      throw new Error(`${spec.name} cannot be backed up: ${cause}. \`preview\` says what would bring it back.`);
    }

    run.progress.enter('Back up');
    await executeStage({ ...situation, cluster: site.cluster, ledger: outcome.ledger }, [
      step(spec, 'backup', 'on request'),
    ]);

    if (context.wantsKubeconfig) {
      run.progress.enter('Check health');
      await checkHealth(site, { controlPlane, expected: [], doubtful: true });
    }
  });
}
