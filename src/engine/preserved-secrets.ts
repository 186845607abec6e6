// Carries certificates through a rebuild of every node, so that they need not be issued again. They wait in the state.
import { ensureNamespace, type KubeObject } from '../cluster/api/objects.ts';
import type { Assessment } from '../cluster/converge.ts';
import { messageOf, warning } from '../system/errors.ts';
import { plural } from '../system/text.ts';
import { waitFor } from '../system/wait.ts';
import type { ClusterSession } from './session.ts';

/** The Secrets that the state is to hold during this run. */
export async function secretsToPreserve(
  { goal, state, platform, emit }: ClusterSession,
  { controlPlane }: Assessment,
): Promise<readonly KubeObject[]> {
  if (goal.kind === 'destroy') return [];
  // A cluster is recorded only after it has taken them.
  if (goal.kind !== 'clear') return state.record ? [] : state.preservedSecrets;

  const collectors = platform.addOns.flatMap(({ preservedSecrets }) => preservedSecrets ?? []);
  try {
    const found = await Promise.all(collectors.map(async (collect) => collect((await controlPlane.serving()).api)));
    // An earlier run may have collected them, and wiped the cluster since.
    return found.flat().length > 0 ? found.flat() : state.preservedSecrets;
  } catch (error) {
    const message = `cannot be read from the old cluster, so they will be issued anew: ${messageOf(error)}`;
    if (state.preservedSecrets.length === 0) emit({ type: 'findings', findings: [warning('certificates', message)] });
    return state.preservedSecrets;
  }
}

/** Comes before the add-ons, which would otherwise ask for new certificates. */
export async function restorePreservedSecrets(
  { run, state }: ClusterSession,
  { controlPlane }: Assessment,
): Promise<void> {
  if (state.record || state.preservedSecrets.length === 0) return;

  await waitFor(run, 'certificates', 'the new cluster to take them', async () => {
    const { api } = await controlPlane.serving();
    for (const secret of state.preservedSecrets) {
      const { namespace = 'default' } = secret.metadata;
      await ensureNamespace(api, namespace);
      await api.createIfMissing(`/api/v1/namespaces/${namespace}/secrets`, secret);
    }
  });
  run.progress.say('certificates', `carried ${plural(state.preservedSecrets.length, 'Secret')} over`);
}
