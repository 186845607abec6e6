import type { RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { stringify } from 'yaml';
import { read } from './files.ts';
import { fetchText, open } from './https.ts';
import { repeat } from './retry.ts';

export interface KubernetesNode {
  metadata: {
    name: string;
    resourceVersion: string;
    deletionTimestamp?: string;
    finalizers?: string[];
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  spec: { podCIDRs?: string[] };
  status: { addresses?: { type: string; address: string }[] };
}

/** `client` is the path of a certificate and its key, without the extension. */
export interface Access {
  url: string;
  authority: string;
  client: string;
}

export function kubeconfig({ url, authority, client }: Access, form: 'paths' | 'embedded' = 'paths'): string {
  const file = (key: string, path: string): Record<string, string> =>
    form === 'paths' ? { [key]: path } : { [`${key}-data`]: btoa(read(path)) };
  const user = { ...file('client-certificate', `${client}.crt`), ...file('client-key', `${client}.key`) };
  const config = {
    apiVersion: 'v1',
    clusters: [{ cluster: { ...file('certificate-authority', authority), server: url }, name: 'default' }],
    contexts: [{ context: { cluster: 'default', user: 'default' }, name: 'default' }],
    'current-context': 'default',
    kind: 'Config',
    users: [{ name: 'default', user }],
  };
  return stringify(config, { indentSeq: false, lineWidth: 0 });
}

export class Kubernetes {
  readonly #url: string;
  readonly #tls: RequestOptions;

  constructor({ url, authority, client }: Access) {
    this.#url = url;
    this.#tls = { ca: read(authority), cert: read(`${client}.crt`), key: read(`${client}.key`) };
  }

  send(method: string, path: string, body?: object): Promise<string> {
    const headers = { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' };
    return fetchText(this.#url + path, { ...this.#tls, method, headers }, body && JSON.stringify(body));
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.send('GET', path)) as T;
  }

  async patchNode(name: string, metadata: object): Promise<void> {
    await this.send('PATCH', `/api/v1/nodes/${name}`, { metadata });
  }

  /** Returns the objects of a collection by name, and keeps them current. */
  watch<T extends { metadata: { name: string } }>(path: string): Map<string, T> {
    const objects = new Map<string, T>();
    repeat(`Watching ${path}`, 500, async () => {
      const list = await this.get<{ metadata: { resourceVersion: string }; items: T[] }>(path);
      objects.clear();
      for (const object of list.items) objects.set(object.metadata.name, object);
      const query = `watch=true&timeoutSeconds=300&resourceVersion=${list.metadata.resourceVersion}`;
      const events = await open(`${this.#url}${path}?${query}`, this.#tls);
      for await (const line of createInterface(events)) {
        const { type, object } = JSON.parse(line) as { type: string; object: T };
        if (type === 'ERROR') break;
        if (type === 'DELETED') objects.delete(object.metadata.name);
        else objects.set(object.metadata.name, object);
      }
      events.destroy();
    });
    return objects;
  }

  watchNodes(): Map<string, KubernetesNode> {
    return this.watch('/api/v1/nodes');
  }
}
