// Lays a chart out in the mirror as a Helm repository, or as the static paths of an OCI registry.
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { parse, stringify } from 'yaml';
import { run } from '../programs.ts';
import type { Chart, Repository } from './charts.ts';
import { created } from './mirror.ts';

interface Release {
  version: string;
  archive: Buffer;
  metadata: object;
}

const sha256 = (content: Buffer | string): string => createHash('sha256').update(content).digest('hex');

async function put(root: string, { host, pathname }: URL, content: Buffer | string): Promise<void> {
  const file = `${root}/${host}${pathname}`;
  await created(dirname(file));
  await writeFile(file, content);
}

async function readRelease({ name, packages }: Chart, version: string): Promise<Release> {
  const file = `${packages.folder}/${name}-${version}.tgz`;
  const metadata = parse(await run(['tar', '-xzOf', file, `${name}/Chart.yaml`])) as object;
  return { version, archive: await readFile(file), metadata };
}

async function publishIndex(root: string, name: string, repository: Repository, releases: Release[]): Promise<void> {
  const index = new URL(`${repository.url}/index.yaml`);
  const entries = [];
  for (const { version, archive, metadata } of releases) {
    const url = repository.archive.replaceAll('{release}', `${name}-${version}`);
    await put(root, new URL(url, index), archive);
    entries.push({ ...metadata, digest: sha256(archive), urls: [url] });
  }
  await put(root, index, stringify({ apiVersion: 'v1', entries: { [name]: entries } }));
}

async function publishOci(root: string, reference: string, { version, archive, metadata }: Release): Promise<void> {
  const { host, pathname } = new URL(reference);
  const at = (path: string): URL => new URL(`https://${host}/v2${pathname}/${path}`);
  const blob = async (mediaType: string, content: Buffer | string): Promise<object> => {
    const digest = `sha256:${sha256(content)}`;
    await put(root, at(`blobs/${digest}`), content);
    return { mediaType, digest, size: Buffer.byteLength(content) };
  };
  const manifest = JSON.stringify({
    schemaVersion: 2,
    config: await blob('application/vnd.cncf.helm.config.v1+json', JSON.stringify(metadata)),
    layers: [await blob('application/vnd.cncf.helm.chart.content.v1.tar+gzip', archive)],
  });
  for (const name of [version, `sha256:${sha256(manifest)}`]) await put(root, at(`manifests/${name}`), manifest);
}

export async function publishChart(root: string, chart: Chart): Promise<void> {
  const releases = await Promise.all(chart.versions.map((version) => readRelease(chart, version)));
  if (chart.repository) await publishIndex(root, chart.name, chart.repository, releases);
  for (const release of releases) if (chart.oci) await publishOci(root, chart.oci, release);
}
