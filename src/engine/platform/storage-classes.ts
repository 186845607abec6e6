// Kubernetes refuses most changes to a StorageClass. Deleting one does not affect its volumes, so it is replaced.
import { isDeepStrictEqual } from 'node:util';
import { idOf, listObjects, referenceTo, remove, type KubeObject } from '../../cluster/api/objects.ts';
import { ownerOf } from '../../cluster/api/releases.ts';
import type { ReleasePart } from '../../cluster/platform/add-on.ts';
import type { PlannedPart } from '../../cluster/platform/plan.ts';
import { STORAGE_CLASSES } from '../../cluster/platform/survey.ts';
import { warning } from '../../system/errors.ts';
import { waitFor } from '../../system/wait.ts';
import type { AddOnSession } from './plan.ts';

/** Deletes the classes that applying `changed` would fail to update, whether they are objects or inside a release. */
export async function deleteOutdatedClasses(session: AddOnSession, changed: readonly PlannedPart[]): Promise<void> {
  const { run, api } = session;
  const items = await listObjects<KubeObject>(api, STORAGE_CLASSES);
  const live = items.map((item) => ({ ...item, apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' }));

  for (const { id, part } of changed) {
    const isOfPart = (found: KubeObject): boolean =>
      [referenceTo(found), ownerOf(found.metadata)].some((reference) => reference && idOf(reference) === id);
    const own = live.filter(isOfPart);
    if (own.length === 0) continue;
    const outdated = part.type === 'release' ? classesToReplace(own, await objectsAfterUpgrade(session, part)) : own;
    for (const reference of outdated.map(referenceTo)) {
      await waitFor(run, reference.name, 'the old StorageClass to be deleted', () => remove(api, reference));
    }
  }
}

/** The live StorageClasses whose immutable fields differ from those in `wanted`. */
export function classesToReplace(live: readonly KubeObject[], wanted: readonly KubeObject[]): KubeObject[] {
  return live.filter((current) => {
    const next = wanted.find(
      ({ kind, metadata }) => kind === 'StorageClass' && metadata.name === current.metadata.name,
    );
    return next && !isDeepStrictEqual(immutableFields(next), immutableFields(current));
  });
}

/** Kubernetes' defaults are filled in, since a chart may leave them out. */
function immutableFields({ provisioner, parameters, reclaimPolicy, volumeBindingMode }: KubeObject): unknown[] {
  return [provisioner, parameters ?? {}, reclaimPolicy ?? 'Delete', volumeBindingMode ?? 'Immediate'];
}

/** A release that does not render keeps its classes. Its upgrade then fails with Helm's reason, and the others go on. */
async function objectsAfterUpgrade({ run, tools, emit }: AddOnSession, release: ReleasePart): Promise<KubeObject[]> {
  try {
    return await tools.dryRunUpgrade(release);
  } catch {
    run.signal.throwIfAborted();
    const message = "Helm's dry run failed, so its StorageClasses were not checked for changes.";
    emit({ type: 'findings', findings: [warning(release.name, message)] });
    return [];
  }
}
