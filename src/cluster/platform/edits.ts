// Finds the changes that were made by hand to the add-ons' objects. Pulumi cannot see inside a Helm release.
import { dirname } from 'node:path/posix';
import { Readable } from 'node:stream';
import { groupBy } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import { listFirst } from '../../system/text.ts';
import { ApiError, type KubernetesApi } from '../api/kubernetes.ts';
import { describeReference, locator, referenceTo, type KubeObject, type Locate } from '../api/objects.ts';
import { objectsOf, type LiveRelease } from '../api/releases.ts';
import { idOfPart, type Part } from './add-on.ts';
import { addedFields, covers, differingFields, ownPart, patchFor } from './fields.ts';

/** Objects of these kinds are deleted once they have run. */
const SHORT_LIVED_KINDS = ['Job', 'Pod'];
const KUBECTL_EDIT = /^kubectl-(edit|patch|set|label|annotate)$/;
// A request's time-out runs while it waits for a connection, so hundreds must not be sent at once.
const CONCURRENCY = 8;

export interface Edit {
  /** A sentence that begins with the object's name. */
  readonly what: string;
  /** Missing if the edit cannot be reverted. */
  readonly revert?: () => Promise<unknown>;
  /** The object could not be compared, so there may or may not be an edit. */
  readonly uncertain?: boolean;
}

/** The result is keyed by the IDs of the parts. */
export async function findEdits(
  api: KubernetesApi,
  parts: readonly Part[],
  releases: ReadonlyMap<string, LiveRelease>,
): Promise<Map<string, Edit[]>> {
  const locate = locator(api);
  const objectsIn = async (part: Part): Promise<[string, KubeObject][]> => {
    const id = idOfPart(part);
    if (part.type === 'object') return [[id, part.object]];
    const release = releases.get(id);
    return release?.status === 'deployed' ? (await objectsOf(api, release)).map((object) => [id, object]) : [];
  };
  const compare = async ([id, object]: [string, KubeObject]): Promise<Edit[]> =>
    (await editsOf(api, locate, object)).map((edit) => ({ ...edit, id }));
  const objects = (await Promise.all(parts.map(objectsIn))).flat();
  const edits = await Readable.from(objects).flatMap(compare, { concurrency: CONCURRENCY }).toArray();
  return groupBy(edits as (Edit & { id: string })[], ({ id }) => id);
}

async function editsOf(api: KubernetesApi, locate: Locate, wanted: KubeObject): Promise<Edit[]> {
  const reference = referenceTo(wanted);
  const name = describeReference(reference);
  try {
    const path = await locate(reference);
    const live = path === undefined ? undefined : await api.find<KubeObject>(path);
    if (path === undefined || !live) {
      if (SHORT_LIVED_KINDS.includes(wanted.kind)) return [];
      return [{ what: `${name} was deleted`, revert: () => recreate(api, wanted) }];
    }
    const edits = await changesTo(api, path, live, ownPart(wanted, live));
    const added = listFirst(addedFields(wanted, live), ', ');
    if (added) edits.push({ what: `has gained ${added}. Remove that, or put it in the settings` });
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
    // Only the API knows that 0.5 and 500m are the same, so a dry run shows what reverting would change.
    const fields = differingFields(live, await api.overlay<KubeObject>(path, patch, { dryRun: true }));
    if (fields.length === 0) return [];
    return [{ what: `differs in ${listFirst(fields, ', ')}`, revert: () => api.overlay(path, patch) }];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The message of the API, or of a webhook, may quote secret values.
    // eslint-disable-next-line preserve-caught-error
    if (error.status !== 422) throw new Error(`the Kubernetes API answered ${error.status} to a dry run`);
    return [{ what: 'differs in a way that cannot be reverted in place. Delete it, and `up` creates it again' }];
  }
}

async function recreate(api: KubernetesApi, object: KubeObject): Promise<void> {
  // A new locator is needed, since the object's CRD may have been recreated a moment ago.
  const path = await locator(api)(referenceTo(object));
  if (path === undefined) throw new Error(`the cluster does not know the kind ${object.kind}`);
  await api.createIfMissing(dirname(path), object);
}

/**
 * Before an update, Pulumi takes over the fields of every manager whose name starts with "kubectl", and then drops
 * those that the settings lack. Renaming these managers keeps what was added by hand.
 */
export async function keepAddedFields(api: KubernetesApi, object: KubeObject): Promise<void> {
  const path = await locator(api)(referenceTo(object));
  if (path === undefined) return;
  const { resourceVersion = '', managedFields = [] } = (await api.find<KubeObject>(path))?.metadata ?? {};
  if (!managedFields.some(({ manager }) => KUBECTL_EDIT.test(manager))) return;
  const renamed = managedFields.map((entry) =>
    KUBECTL_EDIT.test(entry.manager) ? { ...entry, manager: `kept-${resourceVersion}-${entry.manager}` } : entry,
  );
  await api.patch(path, { metadata: { resourceVersion, managedFields: renamed } });
}
