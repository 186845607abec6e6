import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher } from 'undici';
import { agentOver, HttpError, ignoreStatus, retryAfterMs, send } from '../../system/http.ts';
import { connectTls, type TlsTarget } from '../../system/tls.ts';

const REQUEST_TIMEOUT_MS = 10_000;
const THROTTLED_LIMIT_MS = 120_000;
const THROTTLED_PAUSE_MS = 500;
const MERGE_PATCH = 'application/merge-patch+json';
const STRATEGIC_PATCH = 'application/strategic-merge-patch+json';

export interface Metadata {
  readonly name: string;
  readonly namespace?: string;
  readonly resourceVersion?: string;
  readonly deletionTimestamp?: string;
  readonly ownerReferences?: readonly { readonly kind: string; readonly name: string }[];
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly managedFields?: readonly { readonly manager: string; readonly fieldsV1?: object }[];
}

export class ApiError extends HttpError {
  /** How long `waitFor` may repeat a request that keeps getting this answer. */
  readonly retryForMs: number;

  constructor(status: number, body: string) {
    super(status, `the Kubernetes API answered ${status}: ${summarise(body)}`);
    this.retryForMs = retryLimitMs(status, body);
  }
}

function retryLimitMs(status: number, body: string): number {
  // A webhook denies with any status, also for temporary reasons. A terminating namespace will be gone soon.
  if (/admission webhook|being terminated|is terminating/.test(body)) return Infinity;
  if (status === 400 || status === 422) return 0;
  // An API server that is starting may not have loaded its credentials and roles yet.
  return status === 401 || status === 403 ? 60_000 : Infinity;
}

/** The few verbs of Kubernetes' REST API that building a cluster needs. */
export class KubernetesApi {
  private readonly agent: Dispatcher;

  /** `signal` only ends the retries after a 429. A cancelled run still has to send requests, to release its Lease. */
  constructor(
    target: TlsTarget,
    private readonly signal?: AbortSignal,
  ) {
    this.agent = agentOver(() => connectTls(target, 'http/1.1'), { connections: 8, keepAliveTimeout: 60_000 });
  }

  async assertReady(): Promise<void> {
    await this.send('GET', '/readyz');
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.send('GET', path)) as T;
  }

  getText(path: string): Promise<string> {
    return this.send('GET', path);
  }

  async find<T>(path: string): Promise<T | undefined> {
    return this.get<T>(path).catch(ignoreStatus(404));
  }

  /** Lists objects without their content, which for Helm's Secrets and for CRDs runs to megabytes. */
  async listMetadata(path: string): Promise<Metadata[]> {
    const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
    const list = JSON.parse(await this.send('GET', path, undefined, { accept })) as {
      items: { metadata: Metadata }[] | null;
    };
    return list.items?.map(({ metadata }) => metadata) ?? [];
  }

  async create(path: string, object: object): Promise<void> {
    await this.send('POST', path, object);
  }

  async createIfMissing(path: string, object: object): Promise<void> {
    await this.create(path, object).catch(ignoreStatus(409));
  }

  /** A JSON merge patch. With a resourceVersion in it, it fails if the object has changed since. */
  async patch(path: string, patch: object): Promise<void> {
    await this.send('PATCH', path, patch, { type: MERGE_PATCH });
  }

  /** Patches as Helm does: with a strategic merge if the kind supports it. Resolves to the result. */
  async overlay<T>(path: string, object: object, { dryRun = false } = {}): Promise<T> {
    const send = (type: string): Promise<string> =>
      this.send('PATCH', dryRun ? `${path}?dryRun=All` : path, object, { type });
    const answer = (await send(STRATEGIC_PATCH).catch(ignoreStatus(415))) ?? (await send(MERGE_PATCH));
    return JSON.parse(answer) as T;
  }

  /** Fails if the object has changed since its resourceVersion. Resolves to the result. */
  async replace<T>(path: string, object: object, { dryRun = false } = {}): Promise<T> {
    return JSON.parse(await this.send('PUT', dryRun ? `${path}?dryRun=All` : path, object)) as T;
  }

  async delete(path: string, options?: object): Promise<void> {
    await this.send('DELETE', path, options).catch(ignoreStatus(404));
  }

  /** An API server that is filling its caches, as after a start or for a new kind, answers any request with 429. */
  private async send(
    method: Dispatcher.HttpMethod,
    path: string,
    content?: object,
    { accept = 'application/json, */*', type = 'application/json' } = {},
  ): Promise<string> {
    const { agent, signal } = this;
    const headers = { accept, 'content-type': type };
    const request = { method, headers, body: content && JSON.stringify(content), timeoutMs: REQUEST_TIMEOUT_MS, agent };
    const deadline = Date.now() + THROTTLED_LIMIT_MS;
    for (;;) {
      // The agent decides which server is reached.
      const response = await send(`https://localhost${path}`, request);
      if (response.status < 300) return response.body;

      // An eviction gets 429 from a disruption budget, and the drain has its own wait for that.
      const isThrottled = response.status === 429 && !path.endsWith('/eviction');
      const pauseMs = Math.max(retryAfterMs(response), THROTTLED_PAUSE_MS);
      if (!isThrottled || Date.now() + pauseMs > deadline) throw new ApiError(response.status, response.body);
      await sleep(pauseMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}

/** A Status object's message and causes, or the failed checks of a health endpoint. */
function summarise(body: string): string {
  const failedChecks = body.match(/(?<=^\[-\])\S+/gm);
  if (failedChecks) return `not ready: ${failedChecks.slice(0, 3).join(', ')}`;
  const messages = [...body.matchAll(/"message":\s*"((?:[^"\\]|\\.)*)"/g)].map(([, message]) => message);
  return (messages.join(' ') || body.trim()).slice(0, 300);
}
