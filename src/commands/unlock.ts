import { breakLease } from '../cluster/lease.ts';
import { ownershipRefusals } from '../cluster/plan/ownership.ts';
import { exportStack } from '../pulumi/export.ts';
import { breakLock } from '../pulumi/lock.ts';
import { notice } from '../system/errors.ts';
import type { Context } from './context.ts';
import { atControlPlanes } from './control-planes.ts';
import { platformWorkspace } from './places.ts';
import { survey } from './site.ts';

export async function unlock(context: Context): Promise<void> {
  const { run, spec, outcome } = context;
  await atControlPlanes(context, async (site) => {
    run.progress.enter('Unlock');
    if (site.state.exists) await breakLock(site.workspace, spec.name);
    const platform = await platformWorkspace(context);
    if (await exportStack(platform, spec.name)) await breakLock(platform, spec.name);
    run.progress.say('state', 'is not locked now');

    const { survey: found, controlPlane } = await survey(site, 'listed nodes');
    if (!found.live || ownershipRefusals(spec, found).length > 0) {
      outcome.findings.push(
        notice('cluster', 'its API cannot be reached. If a run held its Lease, that expires by itself.'),
      );
      return;
    }
    const holder = await breakLease((await controlPlane.serving()).api);
    run.progress.say('cluster', holder === undefined ? 'nobody held its Lease' : `took its Lease from ${holder}`);
  });
}
