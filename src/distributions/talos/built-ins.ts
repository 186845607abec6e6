// Talos creates the objects of its manifests (kube-proxy, flannel, CoreDNS, and the user's inline and extra ones),
// and never updates them by itself.
import { isDeepStrictEqual } from 'node:util';
import { ApiError, type KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { describeReference, isKubeObject, locator, referenceTo, type KubeObject } from '../../cluster/api/objects.ts';
import type { BuiltIns } from '../../cluster/distribution.ts';
import { covers, differingFields, isItem, ownPart, type Owned } from '../../cluster/platform/fields.ts';
import { isRecord } from '../../system/collections.ts';
import { PermanentError } from '../../system/wait.ts';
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

/** Replacing an object drops fields that have left its manifest. A PVC is patched, to keep its storage class. */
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

// These two patterns match the names of field managers in metadata.managedFields.
const WRITES_MANIFESTS = /^(talos|homelab-k8s$)/;
const DEPLOYMENT_TOOL = /^(helm|kustomize-controller|argocd|pulumi|terraform|kubectl(-client-side-apply)?$)/i;

/** The images of these workloads must follow the versions of Talos and Kubernetes, whoever has edited them. */
const SYSTEM_WORKLOADS = ['kube-proxy', 'kube-flannel', 'coredns'];
/** Objects of these kinds run once, and cannot be changed. */
const RUN_ONCE = ['Job', 'Pod'];

/**
 * The manifest's object, with the live value of each field that another manager owns. Undefined if the object is to
 * be left alone: a manifest often only bootstraps something that Helm or Flux then upgrades.
 */
export function desiredObject(wanted: KubeObject, live: KubeObject): KubeObject | undefined {
  const others = (live.metadata.managedFields ?? []).filter(({ manager }) => !WRITES_MANIFESTS.test(manager));
  const isSystem =
    live.apiVersion === 'apps/v1' &&
    live.metadata.namespace === 'kube-system' &&
    SYSTEM_WORKLOADS.includes(live.metadata.name);
  const isTakenOver = !isSystem && others.some(({ manager }) => DEPLOYMENT_TOOL.test(manager));
  if (isTakenOver || RUN_ONCE.includes(live.kind)) return undefined;

  const merged = others.reduce<unknown>(
    (object, { fieldsV1 }) => withOwned(object, live, { ...fieldsV1 }, isSystem ? ['image'] : []),
    wanted,
  ) as KubeObject;
  // The API server and Talos add annotations of their own when the object is created.
  const annotations = { ...live.metadata.annotations, ...merged.metadata.annotations };
  return { ...merged, metadata: { ...live.metadata, labels: merged.metadata.labels, annotations } };
}

/** Copies from `live` what one field manager owns, except the `enforced` fields where `wanted` has them. */
function withOwned(wanted: unknown, live: unknown, owned: Owned, enforced: readonly string[]): unknown {
  const steps = Object.entries(owned) as [string, Owned][];
  if (Array.isArray(live) && steps.length > 0) {
    const items: unknown[] = Array.isArray(wanted) ? [...(wanted as unknown[])] : [];
    for (const [step, within] of steps) {
      const matches = (item: unknown): boolean =>
        step.startsWith('v:') ? isDeepStrictEqual(item, JSON.parse(step.slice(2))) : isItem(step, item);
      const [theirs, index] = [(live as unknown[]).find(matches), items.findIndex(matches)];
      if (theirs === undefined) continue;
      if (index < 0) items.push(theirs);
      else items[index] = withOwned(items[index], theirs, within, enforced);
    }
    return items;
  }
  if (!isRecord(live) || steps.length === 0) return live;
  const result = isRecord(wanted) ? { ...wanted } : {};
  for (const [step, within] of steps) {
    const name = step.slice(2);
    const isTheirs = step.startsWith('f:') && name in live && !(enforced.includes(name) && name in result);
    if (isTheirs) result[name] = withOwned(result[name], live[name], within, enforced);
  }
  return result;
}
