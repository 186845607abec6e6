import { createHash } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { read } from '../../shared/files.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import { log, messageOf } from '../../shared/log.ts';
import { run } from '../../shared/programs.ts';
import { repeat } from '../../shared/retry.ts';
import type { Server } from './server.ts';

interface Resource {
  kind?: string;
  items?: Resource[];
  metadata?: {
    name?: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

const ownerLabel = 'objectset.rio.cattle.io/hash';
const ownerAnnotation = 'objectset.rio.cattle.io/owner-name';
// Annotations on this Namespace list the resources of each file. k3s keeps that list on an Addon.
const inventoryPath = '/api/v1/namespaces/kube-system';
const retryPause = 15_000;

function resourcesIn(content: string): Resource[] {
  return parseAllDocuments(content, { version: '1.1' }).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    const resource = document.toJS() as Resource | null;
    return resource?.items ?? resource ?? [];
  });
}

const nameOf = (file: string): string => basename(file).replace(/\..*/, '');
const isDisabled = ({ options }: Server, file: string): boolean => options.items('disable').includes(nameOf(file));

/** Pruning takes kubectl over a second, so it is left out unless the file has lost a resource. */
async function withPruning(
  api: Kubernetes,
  owner: string,
  items: Resource[],
  apply: (prunes: boolean) => Promise<unknown>,
): Promise<void> {
  const key = `homelab-k8s.lab/${owner}`;
  const { metadata } = await api.get<{ metadata: { annotations?: Record<string, string> } }>(inventoryPath);
  const before = metadata.annotations?.[key]?.split(' ') ?? [];
  const now = items.map((item) => [item.kind, item.metadata?.namespace, item.metadata?.name].join('/'));
  const record = (names: string[]): Promise<string> =>
    api.send('PATCH', inventoryPath, { metadata: { annotations: { [key]: names.join(' ') } } });
  const added = now.filter((name) => !before.includes(name));
  const prunes = before.some((name) => !now.includes(name));
  if (added.length > 0) await record([...before, ...added]);
  await apply(prunes);
  if (prunes) await record(now);
}

/** Applies a file and prunes what it held before; a disabled file is deleted with its resources. */
async function deploy(server: Server, api: Kubernetes, file: string): Promise<void> {
  const { folder, programs } = server;
  const name = nameOf(file);
  if (!/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(name)) throw new Error(`Addon.k3s.cattle.io "${name}" is invalid`);
  const owner = createHash('sha1').update(name).digest('hex');
  const items = resourcesIn(read(file)).map((resource) => ({
    ...resource,
    metadata: {
      ...resource.metadata,
      labels: { ...resource.metadata?.labels, [ownerLabel]: owner },
      annotations: { ...resource.metadata?.annotations, [ownerAnnotation]: name },
    },
  }));
  if (items.length === 0) return;
  const kubectl = (...args: string[]): Promise<string> =>
    run(
      [
        `${programs}/kubectl`,
        `--kubeconfig=${folder}/cred/supervisor.kubeconfig`,
        '--cache-dir=/run/k3s/kubectl',
        ...args,
        '--filename=-',
      ],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
  if (isDisabled(server, file)) {
    await kubectl('delete', '--ignore-not-found', '--wait=false');
    rmSync(file);
  } else {
    await withPruning(api, owner, items, (prunes) =>
      kubectl('apply', '--validate=false', `--prune=${prunes}`, `--selector=${ownerLabel}=${owner}`),
    );
    log('info', `Applied manifest at "${file}"`);
  }
}

export function startManifestWatcher(server: Server, api: Kubernetes): void {
  const folder = `${server.folder}/manifests`;
  const isSkipped = (file: string): boolean => existsSync(`${file}.skip`) && !isDisabled(server, file);
  const tried = new Map<string, { modified: number; retryAt: number }>();
  repeat('Watching manifests', 1000, async () => {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((name) => `${folder}/${name}`)
      .filter((file) => /\/[^./][^/]*\.(ya?ml|json)$/i.test(file) && !isSkipped(file));
    for (const file of files.sort()) {
      const modified = statSync(file).mtimeMs;
      const last = tried.get(file);
      if (last?.modified === modified && Date.now() < last.retryAt) continue;
      tried.set(file, { modified, retryAt: Infinity });
      await deploy(server, api, file).catch((error: unknown) => {
        log('error', `Failed to process config: failed to process ${file}: ${messageOf(error)}`);
        tried.set(file, { modified, retryAt: Date.now() + retryPause });
      });
    }
  });
}
