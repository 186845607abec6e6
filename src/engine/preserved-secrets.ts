// Carries certificates through a rebuild of every node, so that they need not be issued again. The state holds them.
import { ensureNamespace, type KubeObject } from '../cluster/api/objects.ts';
import { messageOf, warning } from '../system/errors.ts';
import { plural } from '../system/text.ts';
import { waitFor } from '../system/wait.ts';
import type { Cluster } from './session.ts';

/** The Secrets that the state is to hold during this run. */
export async function secretsToPreserve(cluster: Cluster): Promise<readonly KubeObject[]> {
  const { operation, state, platform, controlPlane, emit } = cluster;
  if (operation.goal.kind === 'destroy') return [];
  // The state records a cluster only after the Secrets have been restored into it.
  if (operation.addOns !== 'prepare') return state.record ? [] : state.preservedSecrets;

  const collectors = platform.addOns.flatMap(({ preservedSecrets }) => preservedSecrets ?? []);
  try {
    const found = await Promise.all(collectors.map(async (collect) => collect(await controlPlane.api())));
    // An earlier run may have collected them, and wiped the cluster since.
    return found.flat().length > 0 ? found.flat() : state.preservedSecrets;
  } catch (error) {
    const message = `cannot be read from the old cluster, so they will be issued anew: ${messageOf(error)}`;
    if (state.preservedSecrets.length === 0) emit({ type: 'findings', findings: [warning('certificates', message)] });
    return state.preservedSecrets;
  }
}

/** Comes before the add-ons, which would otherwise ask for new certificates. */
export async function restorePreservedSecrets({ run, state, controlPlane }: Cluster): Promise<void> {
  if (state.record || state.preservedSecrets.length === 0) return;

  await waitFor(run, 'certificates', 'the new cluster to take them', async () => {
    const api = await controlPlane.api();
    for (const secret of state.preservedSecrets) {
      const { namespace = 'default' } = secret.metadata;
      await ensureNamespace(api, namespace);
      await api.createIfMissing(`/api/v1/namespaces/${namespace}/secrets`, secret);
    }
  });
  run.progress.say('certificates', `carried ${plural(state.preservedSecrets.length, 'Secret')} over`);
}
