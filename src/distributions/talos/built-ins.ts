// Talos creates the objects of its manifests (kube-proxy, flannel, CoreDNS, and the user's inline and extra ones),
// and never updates them by itself.
import { ApiError, type KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { describeReference, isKubeObject, locator, referenceTo, type KubeObject } from '../../cluster/api/objects.ts';
import type { BuiltIns } from '../../cluster/distribution.ts';
import { covers, differingFields, ownPart } from '../../cluster/platform/fields.ts';
import { PermanentError } from '../../system/wait.ts';
import { desiredObject } from './manifest-objects.ts';
import type { NodeApi } from './node-api.ts';

interface Update {
  readonly path: string;
  readonly desired: KubeObject;
}

const nameOf = ({ desired }: Update): string => describeReference(referenceTo(desired));

export function builtInsOf(node: Pick<NodeApi, 'list'>, api: KubernetesApi): BuiltIns {
  return {
    outdated: async () => (await findUpdates(node, api)).map(nameOf),
    async refresh() {
      for (const update of await findUpdates(node, api)) await write(api, update);
    },
  };
}

/** Missing objects are left out, because Talos creates them. */
async function findUpdates(node: Pick<NodeApi, 'list'>, api: KubernetesApi): Promise<Update[]> {
  const manifests = await node.list<unknown[] | null>('Manifests.kubernetes', 'controlplane');
  const locate = locator(api);
  // If two manifests hold the same object, the later one wins, as in `talosctl upgrade-k8s`.
  const byPath = new Map<string, KubeObject>();
  for (const object of manifests.flatMap(({ spec }) => spec ?? []).filter(isKubeObject)) {
    const path = await locate(referenceTo(object));
    if (path !== undefined) byPath.set(path, object);
  }
  const updates: Update[] = [];
  for (const [path, wanted] of byPath) {
    const live = await api.find<KubeObject>(path);
    const desired = live && desiredObject(wanted, live);
    if (desired && (await wouldChange(api, live, { path, desired }))) updates.push({ path, desired });
  }
  return updates;
}

/** Uses a dry run, because only the API server knows the defaults that it adds. */
async function wouldChange(api: KubernetesApi, live: KubeObject, update: Update): Promise<boolean> {
  try {
    return differingFields(live, await send(api, update, { dryRun: true })).length > 0;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The API server refuses even an unchanged object while a webhook is down or a controller is writing to it.
    return !covers(live, ownPart({ ...update.desired, stringData: undefined }, live));
  }
}

/** Replacing an object drops fields that have left its manifest. A claim is patched, to keep its storage class. */
function send(api: KubernetesApi, { path, desired }: Update, options: { dryRun: boolean }): Promise<KubeObject> {
  return desired.kind === 'PersistentVolumeClaim'
    ? api.overlay(path, desired, options)
    : api.replace(path, desired, options);
}

async function write(api: KubernetesApi, update: Update): Promise<void> {
  await send(api, update, { dryRun: false }).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    // The API server's message would quote values.
    throw error.status === 422
      ? new PermanentError(
          `${nameOf(update)} cannot be changed in place to what its manifest says. Correct the manifest, or delete the object and create it again from the manifest.`,
        )
      : new Error(`the Kubernetes API answered ${error.status} for ${nameOf(update)}`);
  });
}
