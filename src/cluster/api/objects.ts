// Kubernetes objects of any kind.
import { getOrCreate, isRecord } from '../../system/collections.ts';
import type { KubernetesApi, Metadata } from './kubernetes.ts';

export type { Metadata };

export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Metadata;
  readonly [field: string]: unknown;
}

export interface Reference {
  readonly apiVersion: string;
  readonly kind: string;
  /** It is "default" for a cluster-scoped kind too. */
  readonly namespace: string;
  readonly name: string;
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly observedGeneration?: number;
}

export interface Status {
  readonly conditions?: readonly Condition[] | null;
}

export function conditionOf(status: Status | undefined, wanted: string): Condition | undefined {
  return status?.conditions?.find(({ type }) => type === wanted);
}

export const isReady = (status: Status | undefined): boolean => conditionOf(status, 'Ready')?.status === 'True';

export async function listObjects<T>(api: KubernetesApi, path: string): Promise<T[]> {
  return (await api.get<{ items: T[] }>(path)).items;
}

export function isKubeObject(item: unknown): item is KubeObject {
  return (
    isRecord(item) &&
    isRecord(item.metadata) &&
    [item.apiVersion, item.kind, item.metadata.name].every((field) => typeof field === 'string')
  );
}

export function referenceTo({ apiVersion, kind, metadata: { name, namespace = 'default' } }: KubeObject): Reference {
  return { apiVersion, kind, namespace, name };
}

/** The ID does not depend on the API version. */
export function idOf({ apiVersion, kind, namespace, name }: Reference): string {
  return [apiVersion.includes('/') ? apiVersion.split('/')[0] : 'core', kind, namespace, name].join('/');
}

export function describeReference({ kind, namespace, name }: Reference): string {
  return `${kind} ${namespace === 'default' ? '' : `${namespace}/`}${name}`;
}

/** Resolves to an object's path in the API, or to undefined if the cluster does not know its kind. */
export type Locate = (reference: Reference) => Promise<string | undefined>;

/** Caches the discovery of each API group. */
export function locator(api: KubernetesApi): Locate {
  const listings = new Map<string, Promise<Listing | undefined>>();
  return async ({ apiVersion, kind, namespace, name }) => {
    const base = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    const listing = await getOrCreate(listings, base, () => api.find<Listing>(base));
    const resource = listing?.resources.find((one) => one.kind === kind && !one.name.includes('/'));
    return (
      resource &&
      `${base}${resource.namespaced ? `/namespaces/${namespace}` : ''}/${resource.name}/${encodeURIComponent(name)}`
    );
  };
}

interface Listing {
  readonly resources: readonly { readonly name: string; readonly kind: string; readonly namespaced: boolean }[];
}

export async function exists(api: KubernetesApi, reference: Reference): Promise<boolean> {
  const path = await locator(api)(reference);
  return path !== undefined && (await api.find(path)) !== undefined;
}

/** Throws while the object still exists, as it does until its finalizers have run. */
export async function remove(api: KubernetesApi, reference: Reference): Promise<void> {
  const path = await locator(api)(reference);
  if (path === undefined) return;
  await api.delete(path, { propagationPolicy: 'Background' });
  if (await api.find(path)) throw new Error('it is still being deleted');
}

export async function ensureNamespace(api: KubernetesApi, name: string): Promise<void> {
  if (await api.find(`/api/v1/namespaces/${name}`)) return;
  await api.create('/api/v1/namespaces', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
}
