// Merges an object from one of Talos's manifests with the changes that others have made to it in the cluster.
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../cluster/api/objects.ts';
import { isItem, type Owned } from '../../cluster/platform/fields.ts';
import { isRecord } from '../../system/collections.ts';

// These are names of field managers.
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
