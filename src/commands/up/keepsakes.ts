// What a cluster that is made afresh takes over from the old one. It waits in the state meanwhile.
import { ensureNamespace, type KubeObject } from '../../cluster/api/objects.ts';
import type { Assessment } from '../../cluster/converge.ts';
import { messageOf, warning } from '../../system/errors.ts';
import { plural } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import type { Site } from '../site.ts';

/** An earlier run may have collected them, and wiped the cluster since. */
export async function collectKeepsakes(
  { context, state }: Site,
  { controlPlane }: Assessment,
): Promise<readonly KubeObject[]> {
  const collectors = context.platform.addOns.flatMap(({ preservedSecrets }) => preservedSecrets ?? []);
  try {
    const found = await Promise.all(collectors.map(async (collect) => collect((await controlPlane.serving()).api)));
    return found.flat().length > 0 ? found.flat() : state.preservedSecrets;
  } catch (error) {
    const message = `cannot be read from the old cluster, so they will be issued anew: ${messageOf(error)}`;
    if (state.preservedSecrets.length === 0) context.outcome.findings.push(warning('certificates', message));
    return state.preservedSecrets;
  }
}

/** Before the add-ons, which would otherwise ask for new ones. Until this has worked, state records no cluster. */
export async function handOverKeepsakes({ context, state }: Site, { controlPlane }: Assessment): Promise<void> {
  const { run, outcome } = context;
  if (!outcome.live || state.record || state.preservedSecrets.length === 0) return;

  const handOver = async (): Promise<void> => {
    const { api } = await controlPlane.serving();
    for (const secret of state.preservedSecrets) {
      const { namespace = 'default' } = secret.metadata;
      await ensureNamespace(api, namespace);
      await api.createIfMissing(`/api/v1/namespaces/${namespace}/secrets`, secret);
    }
  };
  // A state that recorded the cluster would drop them at the next run.
  await outcome.withholdLiveUntil(() => waitFor(run, 'certificates', 'the new cluster to take them', handOver));
  run.progress.say('certificates', `carried ${plural(state.preservedSecrets.length, 'Secret')} over`);
}
