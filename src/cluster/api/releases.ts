// Helm's own records: one Secret for each revision of a release.
import { gunzipSync, gzipSync } from 'node:zlib';
import { parseKubeYaml } from '../../system/kube-yaml.ts';
import type { KubernetesApi } from './kubernetes.ts';
import { idOf, isKubeObject, type KubeObject, type Metadata, type Reference } from './objects.ts';

export interface LiveRelease {
  readonly namespace: string;
  readonly name: string;
  readonly revision: number;
  readonly status: string;
}

interface ReleaseRecord {
  info: { status: string; description?: string };
  chart: { metadata: { version: string } };
  manifest?: string;
}

export function releaseReference({ namespace, name }: { namespace: string; name: string }): Reference {
  return { apiVersion: 'helm.sh/v3', kind: 'Release', namespace, name };
}

/** The release that made an object, by the annotations that Helm puts on it. */
export function ownerOf({ annotations = {} }: Metadata): Reference | undefined {
  const { 'meta.helm.sh/release-namespace': namespace, 'meta.helm.sh/release-name': name } = annotations;
  return namespace && name ? releaseReference({ namespace, name }) : undefined;
}

/** The newest revision of each release, by the release's ID. */
export async function listReleases(api: KubernetesApi): Promise<Map<string, LiveRelease>> {
  const revisions = (await api.listMetadata('/api/v1/secrets?labelSelector=owner%3Dhelm'))
    .map(({ namespace = '', labels: { name = '', version, status = '' } = {} }) => ({
      namespace,
      name,
      revision: Number(version),
      status,
    }))
    .sort((a, b) => a.revision - b.revision);
  return new Map(revisions.map((release) => [idOf(releaseReference(release)), release]));
}

export async function chartVersionOf(api: KubernetesApi, release: LiveRelease): Promise<string> {
  return (await readRecord(api, release)).chart.metadata.version;
}

/** For a failed revision, the description is Helm's error. */
export async function descriptionOf(api: KubernetesApi, release: LiveRelease): Promise<string | undefined> {
  return (await readRecord(api, release)).info.description;
}

export function objectsInManifest(manifest: string): KubeObject[] {
  return parseKubeYaml(manifest)
    .map((document): unknown => document.toJS())
    .filter(isKubeObject);
}

/** The objects as Helm made them, without those of its hooks. */
export async function objectsOf(api: KubernetesApi, release: LiveRelease): Promise<KubeObject[]> {
  const { manifest = '' } = await readRecord(api, release);
  const owner = { 'meta.helm.sh/release-namespace': release.namespace, 'meta.helm.sh/release-name': release.name };
  return objectsInManifest(manifest).map(({ metadata, ...object }) => ({
    ...object,
    metadata: {
      ...metadata,
      // A template may render an empty namespace.
      namespace: [metadata.namespace].find(Boolean) ?? release.namespace,
      labels: { ...metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' },
      annotations: { ...metadata.annotations, ...owner },
    },
  }));
}

/** Helm refuses to change a pending release, because another process may be at work. It does upgrade a failed one. */
export async function markFailed(api: KubernetesApi, release: LiveRelease): Promise<void> {
  const record = await readRecord(api, release);
  record.info = { ...record.info, status: 'failed', description: `Interrupted while ${release.status}` };
  const data = { release: btoa(gzipSync(JSON.stringify(record)).toString('base64')) };
  await api.patch(pathOf(release), { metadata: { labels: { status: 'failed' } }, data });
}

function pathOf({ namespace, name, revision }: LiveRelease): string {
  return `/api/v1/namespaces/${namespace}/secrets/sh.helm.release.v1.${name}.v${revision}`;
}

// Helm encodes the record once itself, and the Secret does so again.
async function readRecord(api: KubernetesApi, release: LiveRelease): Promise<ReleaseRecord> {
  const { data } = await api.get<{ data: { release: string } }>(pathOf(release));
  return JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')).toString()) as ReleaseRecord;
}
