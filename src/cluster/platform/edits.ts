// What has been done by hand to the add-ons' objects. Pulumi sees nothing inside a Helm release.
import { dirname } from 'node:path/posix';
import { messageOf } from '../../system/errors.ts';
import { some } from '../../system/text.ts';
import { ApiError, type KubernetesApi } from '../api/kubernetes.ts';
import { describeReference, idOf, locator, referenceTo, type KubeObject, type Locate } from '../api/objects.ts';
import { objectsOf, type LiveRelease } from '../api/releases.ts';
import { referenceOf, type Part } from './add-on.ts';
import { addedFields, covers, differingFields, ownPart, patchFor } from './fields.ts';

/** These are cleared away once they have run. */
const PASSING_KINDS = ['Job', 'Pod'];
const AT_ONCE = 8;

export interface Edit {
  /** A sentence that begins with the object's name. */
  readonly what: string;
  /** Puts the object back, where that can be done. */
  readonly undo?: () => Promise<unknown>;
  /** The object could not be compared, so there may or may not be an edit. */
  readonly uncertain?: boolean;
}

/** By the IDs of the parts. */
export async function findEdits(
  api: KubernetesApi,
  parts: readonly Part[],
  releases: ReadonlyMap<string, LiveRelease>,
): Promise<Map<string, Edit[]>> {
  const locate = locator(api);
  const objectsIn = async (part: Part, id: string): Promise<KubeObject[]> => {
    const release = releases.get(id);
    return part.type === 'object' ? [part.object] : release?.status === 'deployed' ? objectsOf(api, release) : [];
  };
  const ids = parts.map((part) => idOf(referenceOf(part)));
  const objects = await Promise.all(parts.map((part, index) => objectsIn(part, ids[index] ?? '')));
  const found = objects.map((list) => list.map((object) => ({ object, edits: [] as Edit[] })));

  // A request's time runs while it waits for a connection, so hundreds must not be sent at once.
  const queue = found.flat().values();
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const one of queue) one.edits = await editsOf(api, locate, one.object);
    }),
  );
  return new Map(ids.map((id, index) => [id, found[index]?.flatMap(({ edits }) => edits) ?? []]));
}

async function editsOf(api: KubernetesApi, locate: Locate, wanted: KubeObject): Promise<Edit[]> {
  const reference = referenceTo(wanted);
  const name = describeReference(reference);
  try {
    const path = await locate(reference);
    const live = path === undefined ? undefined : await api.find<KubeObject>(path);
    if (path === undefined || !live) {
      return PASSING_KINDS.includes(wanted.kind)
        ? []
        : [{ what: `${name} was deleted`, undo: () => recreate(api, wanted) }];
    }
    const added = addedFields(wanted, live);
    const edits = [
      ...(await changesTo(api, path, live, ownPart(wanted, live))),
      ...(added.length > 0
        ? [{ what: `has gained ${some(added, ', ')}. Remove that, or put it in the settings` }]
        : []),
    ];
    const title = describeReference(referenceTo({ ...wanted, metadata: live.metadata }));
    return edits.map((edit) => ({ ...edit, what: `${title} ${edit.what}` }));
  } catch (error) {
    return [{ what: `${name} cannot be compared: ${messageOf(error)}`, uncertain: true }];
  }
}

async function changesTo(api: KubernetesApi, path: string, live: KubeObject, wanted: object): Promise<Edit[]> {
  if (covers(live, wanted)) return [];
  const patch = patchFor(live, wanted);
  try {
    // Only the API knows that 0.5 and 500m are the same, so it is asked what putting the object back would change.
    const fields = differingFields(live, await api.overlay<KubeObject>(path, patch, { dryRun: true }));
    return fields.length > 0
      ? [{ what: `differs in ${some(fields, ', ')}`, undo: () => api.overlay(path, patch) }]
      : [];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The API's own words, or those of a webhook that it asked, would quote the values.
    // eslint-disable-next-line preserve-caught-error
    if (error.status !== 422) throw new Error(`the Kubernetes API answered ${error.status} to a dry run`);
    return [{ what: 'differs in a way that cannot be undone in place. Delete it, and `up` makes it anew' }];
  }
}

async function recreate(api: KubernetesApi, object: KubeObject): Promise<void> {
  // Its definition may have been put back only now.
  const path = await locator(api)(referenceTo(object));
  if (path === undefined) throw new Error(`the cluster does not know the kind ${object.kind}`);
  await api.createIfMissing(dirname(path), object);
}
