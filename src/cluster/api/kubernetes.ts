import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectTls, type TlsTarget } from '../../system/tls.ts';
import { within } from '../../system/wait.ts';
import type { Metadata } from './objects.ts';

const REQUEST_TIMEOUT_MS = 10_000;
const MOST_TRIES = 10;
const RETRY_PAUSE_MS = 500;
const MERGE_PATCH = 'application/merge-patch+json';
const STRATEGIC_PATCH = 'application/strategic-merge-patch+json';

export class ApiError extends Error {
  readonly status: number;
  /** How long `waitFor` may repeat a request that keeps getting this answer. */
  readonly retryForMs: number;

  constructor(status: number, body: string) {
    super(`the Kubernetes API answered ${status}: ${summarise(body)}`);
    this.status = status;
    this.retryForMs = retryLimitMs(status, body);
  }
}

function retryLimitMs(status: number, body: string): number {
  // A webhook denies with any status, also for reasons that pass. A terminating namespace will be gone in time.
  if (/admission webhook|being terminated|is terminating/.test(body)) return Infinity;
  if (status === 400 || status === 422) return 0;
  // An API server that is starting may not have loaded its credentials and roles yet.
  return status === 401 || status === 403 ? 60_000 : Infinity;
}

export function isApiError(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

interface MediaTypes {
  readonly accept?: string;
  readonly type?: string;
}

/** The few verbs of Kubernetes' REST API that building a cluster takes. */
export class KubernetesApi {
  private readonly agent = new Agent({ keepAlive: true, maxSockets: 8 });

  constructor(target: TlsTarget) {
    this.agent.createConnection = (_options, done) => {
      connectTls(target, 'http/1.1').then(
        (socket) => done?.(null, socket),
        (error: unknown) => done?.(error as Error, undefined as unknown as Duplex),
      );
      return undefined;
    };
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
    return this.get<T>(path).catch(ignoreNotFound);
  }

  /** Without their content, which for Helm's Secrets and for CRDs runs to megabytes. */
  async listMetadata(path: string): Promise<Metadata[]> {
    const list = await this.send('GET', path, undefined, {
      accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1',
    });
    return (
      (JSON.parse(list) as { items: { metadata: Metadata }[] | null }).items?.map(({ metadata }) => metadata) ?? []
    );
  }

  async create(path: string, object: object): Promise<void> {
    await this.send('POST', path, object);
  }

  /** One that is there already stays as it is. */
  async createIfMissing(path: string, object: object): Promise<void> {
    await this.create(path, object).catch((error: unknown) => {
      if (!isApiError(error, 409)) throw error;
    });
  }

  /** A JSON merge patch. With a resourceVersion in it, it fails if the object has changed since. */
  async patch(path: string, patch: object): Promise<void> {
    await this.send('PATCH', path, patch, { type: MERGE_PATCH });
  }

  /** Lays `object` over the live one as Helm does, list item by list item where the kind allows. Resolves to the result. */
  async overlay<T>(path: string, object: object, { dryRun = false } = {}): Promise<T> {
    const send = (type: string): Promise<string> =>
      this.send('PATCH', dryRun ? `${path}?dryRun=All` : path, object, { type });
    const answer = await send(STRATEGIC_PATCH).catch((error: unknown) => {
      if (!isApiError(error, 415)) throw error;
      return send(MERGE_PATCH);
    });
    return JSON.parse(answer) as T;
  }

  /** Fails if the object has changed since its resourceVersion. Resolves to the result. */
  async replace<T>(path: string, object: object, { dryRun = false } = {}): Promise<T> {
    return JSON.parse(await this.send('PUT', dryRun ? `${path}?dryRun=All` : path, object)) as T;
  }

  async delete(path: string, options?: object): Promise<void> {
    await this.send('DELETE', path, options).catch(ignoreNotFound);
  }

  /** An API server that is filling its caches, as after a start or for a new kind, answers any request with 429. */
  private async send(method: string, path: string, content?: object, types: MediaTypes = {}): Promise<string> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.sendOnce(method, path, content, types);
      } catch (error) {
        // An eviction gets 429 from a disruption budget, which the drain waits for.
        if (!isApiError(error, 429) || tries === MOST_TRIES || path.endsWith('/eviction')) throw error;
        await sleep(RETRY_PAUSE_MS);
      }
    }
  }

  private async sendOnce(
    method: string,
    path: string,
    content: object | undefined,
    { accept = 'application/json, */*', type = 'application/json' }: MediaTypes,
  ): Promise<string> {
    const body = content ? JSON.stringify(content) : '';
    const headers = {
      accept,
      'content-type': type,
      'content-length': Buffer.byteLength(body),
      'user-agent': 'homelab-k8s',
    };
    const outgoing = request({ agent: this.agent, method, path, headers }).end(body);
    const exchange = async (): Promise<string> => {
      const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
      const answer = await text(response);
      const status = response.statusCode ?? 0;
      if (status >= 300) throw new ApiError(status, answer);
      return answer;
    };
    try {
      return await within(REQUEST_TIMEOUT_MS, undefined, exchange());
    } catch (error) {
      outgoing.on('error', () => undefined).destroy();
      throw error;
    }
  }
}

function ignoreNotFound(error: unknown): undefined {
  if (!isApiError(error, 404)) throw error;
  return undefined;
}

/** A Status object's message and causes, or the failed checks of a health endpoint. */
function summarise(body: string): string {
  const failedChecks = body.match(/(?<=^\[-\])\S+/gm);
  if (failedChecks) return `not ready: ${failedChecks.slice(0, 3).join(', ')}`;
  const messages = [...body.matchAll(/"message":\s*"((?:[^"\\]|\\.)*)"/g)].map(([, message]) => message);
  return (messages.join(' ') || body.trim()).slice(0, 300);
}
