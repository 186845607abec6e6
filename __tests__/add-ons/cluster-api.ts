import type { KubernetesApi } from '../../src/cluster/api/kubernetes.ts';

/** An API that answers each path with what `content` has for it, has empty lists elsewhere, and notes its patches. */
export function apiWith(content: Record<string, unknown>) {
  const patches: Record<string, object> = {};
  const get = async (path: string) => (content[path] ?? { items: [] }) as { items: { metadata: object }[] };
  const api = {
    get,
    find: async (path: string) => content[path],
    getText: async (path: string) => content[path],
    listMetadata: async (path: string) => (await get(path)).items.map(({ metadata }) => metadata),
    patch: async (path: string, patch: object) => void (patches[path] = patch),
  };
  return Object.assign(api as unknown as KubernetesApi, { patches });
}

export const ofRelease = (name: string, namespace = 'kube-system') => ({
  'meta.helm.sh/release-name': name,
  'meta.helm.sh/release-namespace': namespace,
});
