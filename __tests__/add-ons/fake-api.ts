import type { KubernetesApi } from '../../src/cluster/api/kubernetes.ts';

/**
 * An API that answers each path from `content` and records its patches. An array stands for a list, and a list that is
 * not given is empty. A path without a query also answers for every query.
 */
export function apiWith(content: Record<string, unknown>) {
  const patches: Record<string, object> = {};
  const find = async (path: string) => {
    const found = content[path] ?? content[path.split('?')[0]];
    return Array.isArray(found) ? { items: found } : found;
  };
  const get = async (path: string) => ((await find(path)) ?? { items: [] }) as { items: { metadata: object }[] };
  const api = {
    get,
    find,
    getText: find,
    listMetadata: async (path: string) => (await get(path)).items.map(({ metadata }) => metadata),
    patch: async (path: string, patch: object) => void (patches[path] = patch),
  };
  return Object.assign(api as unknown as KubernetesApi, { patches });
}

export const ofRelease = (name: string, namespace = 'kube-system') => ({
  'meta.helm.sh/release-name': name,
  'meta.helm.sh/release-namespace': namespace,
});
