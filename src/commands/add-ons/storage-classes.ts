// Kubernetes refuses most changes to a StorageClass. Deleting one leaves its volumes alone, so it is made again instead.
import { idOf, referenceTo, remove, type KubeObject } from '../../cluster/api/objects.ts';
import { objectsInManifest, ownerOf } from '../../cluster/api/releases.ts';
import type { ReleasePart } from '../../cluster/platform/add-on.ts';
import type { PlannedPart } from '../../cluster/platform/plan.ts';
import { classesToReplace } from '../../cluster/platform/storage-classes.ts';
import { chartArchive } from '../../system/downloads/charts.ts';
import { warning } from '../../system/errors.ts';
import { waitFor } from '../../system/wait.ts';
import type { Bench } from './bench.ts';
import { runHelm } from './helm.ts';

/** Deletes the classes that applying `changed` would fail to update, whether they are objects or inside a release. */
export async function deleteOutdatedClasses(bench: Bench, changed: readonly PlannedPart[]): Promise<void> {
  const { api, context } = bench;
  const { items } = await api.get<{ items: KubeObject[] }>('/apis/storage.k8s.io/v1/storageclasses');
  const live = items.map((item) => ({ ...item, apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' }));

  for (const { id, part } of changed) {
    const isOfPart = (found: KubeObject): boolean =>
      [referenceTo(found), ownerOf(found.metadata)].some((reference) => reference && idOf(reference) === id);
    const own = live.filter(isOfPart);
    if (own.length === 0) continue;
    const outdated = part.type === 'release' ? classesToReplace(own, await objectsAfterUpgrade(bench, part)) : own;
    for (const reference of outdated.map(referenceTo)) {
      await waitFor(context.run, reference.name, 'the old StorageClass to go', () => remove(api, reference));
    }
  }
}

/** A release that does not render keeps its classes. Its upgrade then fails with Helm's reason, and the others go on. */
async function objectsAfterUpgrade(
  bench: Bench,
  { name, namespace, chart, values }: ReleasePart,
): Promise<KubeObject[]> {
  const { run, downloads, outcome } = bench.context;
  const { path } = await downloads.get(chartArchive(chart));
  const flags = ['--dry-run=server', '--reset-values', '--values=-', '--output=json'];
  try {
    const output = await runHelm(
      bench,
      ['upgrade', name, path, '--namespace', namespace, ...flags],
      JSON.stringify(values),
    );
    return objectsInManifest((JSON.parse(output) as { manifest?: string }).manifest ?? '');
  } catch {
    run.signal.throwIfAborted();
    outcome.findings.push(warning(name, "Helm's dry run failed, so its StorageClasses were not checked for changes."));
    return [];
  }
}
