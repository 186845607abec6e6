// Helm charts, from a repository or an OCI registry. Either one states the digest that the archive must have.
import { parse } from 'yaml';
import { z } from 'zod';
import { sha256 } from '../text.ts';
import type { Artifact, Asset, Publication, ReadText } from './downloads.ts';
import { Unauthorized } from './source.ts';

const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
const MANIFEST = { accept: 'application/vnd.oci.image.manifest.v1+json' };

export interface Chart {
  /** https://…, or oci://… without the chart's name. */
  readonly repository: string;
  readonly name: string;
  readonly version: string;
}

const index = z.object({ entries: z.record(z.string(), z.array(z.unknown())) });
const listing = z.object({ version: z.string(), urls: z.array(z.string()), digest: z.string().optional() });
const manifest = z.object({ layers: z.array(z.object({ mediaType: z.string(), digest: z.string() })) });
const grant = z.object({ token: z.string().optional(), access_token: z.string().optional() });

export function chartArchive(chart: Chart): Exclude<Artifact, Asset> {
  const { repository, name, version } = chart;
  return {
    name,
    version,
    platform: `chart-${sha256(repository).slice(0, 8)}`,
    file: `${name}-${version}.tgz`,
    lookUp: (read) => (repository.startsWith('oci://') ? inRegistry(chart, read) : inRepository(chart, read)),
  };
}

async function inRepository({ repository, name, version }: Chart, read: ReadText): Promise<Publication> {
  const indexUrl = `${repository}/index.yaml`;
  const content: unknown = parse(await read(indexUrl), { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' });
  const listed = (index.safeParse(content).data?.entries[name] ?? []).flatMap(
    (item) => listing.safeParse(item).data ?? [],
  );
  const found = listed.find((item) => item.version.replace(/^v/, '') === version.replace(/^v/, ''));
  if (!found?.urls[0]) {
    const others = listed.slice(0, 5).map((item) => item.version);
    throw new Error(
      `${indexUrl} does not list ${name} ${version}${others.length > 0 ? `; it has ${others.join(', ')}` : ''}`,
    );
  }
  if (!found.digest) throw new Error(`${indexUrl} gives no digest for ${name} ${version}, so it cannot be checked`);
  return { url: new URL(found.urls[0], indexUrl).href, sha256: found.digest.replace(/^sha256:/, '') };
}

async function inRegistry({ repository, name, version }: Chart, read: ReadText): Promise<Publication> {
  const { host, pathname } = new URL(`${repository}/${name}`);
  const base = `https://${host === 'docker.io' ? 'registry-1.docker.io' : host}/v2${pathname}`;
  // A tag cannot hold a plus sign, so Helm writes an underscore.
  const manifestUrl = `${base}/manifests/${version.replace('+', '_')}`;

  let headers = {};
  const text = await read(manifestUrl, MANIFEST).catch(async (error: unknown) => {
    if (!(error instanceof Error && error.cause instanceof Unauthorized)) throw error;
    headers = await anonymousLogin(error.cause.challenge, read);
    return read(manifestUrl, { ...MANIFEST, ...headers });
  });
  const layer = manifest.safeParse(JSON.parse(text)).data?.layers.find(({ mediaType }) => mediaType === CHART_LAYER);
  if (!layer) throw new Error(`${repository}/${name}:${version} is not a Helm chart`);
  return { url: `${base}/blobs/${layer.digest}`, sha256: layer.digest.replace(/^sha256:/, ''), headers };
}

/** Registries require a token even for public charts. Their 401 response says where to get one. */
export async function anonymousLogin(challenge: string, read: ReadText): Promise<Record<string, string>> {
  const { realm, ...query } = Object.fromEntries(
    [...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(([, key = '', value = '']) => [key, value]),
  );
  if (!/^bearer /i.test(challenge) || !realm) {
    throw new Error('the registry wants a login; only public charts can be fetched');
  }
  const { token, access_token: accessToken } = grant.parse(
    JSON.parse(await read(`${realm}?${new URLSearchParams(query).toString()}`, {}, 'as is')),
  );
  return { authorization: `Bearer ${token ?? accessToken ?? ''}` };
}
