// Sends one JSON request to an OpenStack service, and retries it where that is safe.
import { STATUS_CODES } from 'node:http';
import { Agent } from 'undici';
import { isRecord } from '../../system/collections.ts';
import { messageOf, refuse } from '../../system/errors.ts';
import { jsonIn, retryAfterMs, send, type Headers, type HttpResponse } from '../../system/http.ts';
import type { Run } from '../../system/run.ts';
import { withShortTimeout, pause } from '../../system/wait.ts';
import type { Credentials } from './credentials.ts';

const MAX_CONNECTIONS = 8;
const IDLE_TIMEOUT_MS = 60_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;
const MAX_FAILURES = 3;
const GATEWAY_ERRORS = [502, 503, 504];
const UNTRUSTED = /CERT|SIGNATURE/;

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly body?: object;
  readonly headers?: Headers;
  /** A 409 means that the resource is still busy or in use, so the request is retried. */
  readonly mayBeBusy?: boolean;
  /** Whether the request may safely arrive twice. Default: true, except for POST. */
  readonly repeatable?: boolean;
}

export type Reply = HttpResponse<Readonly<Record<string, unknown>>>;

export class Transport {
  private readonly agent: Agent;

  constructor(
    private readonly run: Run,
    tls: Credentials['tls'],
  ) {
    this.agent = new Agent({
      connections: MAX_CONNECTIONS,
      // Each request gets a new connection, so that a POST never fails on one that went stale.
      pipelining: 0,
      connect: { ...tls, timeout: IDLE_TIMEOUT_MS },
      headersTimeout: IDLE_TIMEOUT_MS,
      bodyTimeout: IDLE_TIMEOUT_MS,
    });
  }

  /** Resolves to the last reply, whatever its status. */
  async send(url: string, request: Request): Promise<Reply> {
    const { method, mayBeBusy, repeatable = method !== 'POST' } = request;
    const deadline = Date.now() + withShortTimeout(this.run).timeoutMs;
    let failures = 0;
    const mayTryAgain = (): boolean => repeatable && ++failures < MAX_FAILURES;

    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const reply = await this.sendOnce(url, request).catch((error: unknown) => {
        this.run.signal.throwIfAborted();
        if (isRecord(error) && UNTRUSTED.test(String(error.code))) refuseCertificate(url, error);
        if (mayTryAgain()) return undefined;
        throw new Error(`${new URL(url).origin} does not answer: ${messageOf(error)}`, { cause: error });
      });
      const waitMs = Math.max(pauseMs, reply ? retryAfterMs(reply) : 0);
      if (reply) {
        const { status } = reply;
        const isTemporary =
          status === 429 ||
          (status === 409 && mayBeBusy === true) ||
          (GATEWAY_ERRORS.includes(status) && mayTryAgain());
        if (!isTemporary || Date.now() + waitMs > deadline) return reply;
      }
      await pause(this.run, waitMs);
    }
  }

  private async sendOnce(url: string, { method, body, headers }: Request): Promise<Reply> {
    const response = await send(url, {
      method,
      headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }), ...headers },
      body: body && JSON.stringify(body),
      // The limit includes the wait for a free connection.
      timeoutMs: Math.max(this.run.timeoutMs, IDLE_TIMEOUT_MS),
      signal: this.run.signal,
      agent: this.agent,
    });
    return { ...response, body: jsonIn(response.body) };
  }
}

function refuseCertificate(url: string, error: unknown): never {
  refuse(
    'openstack',
    `${new URL(url).origin} shows a certificate that is not trusted (${messageOf(error)}). ` +
      "Give the cloud's authority as cacert in clouds.yaml, or in OS_CACERT.",
  );
}

/** Each service wraps its error message in an object with a different name. */
export function errorIn({ status, body }: Reply): string {
  const message = [body, ...Object.values(body)].filter(isRecord).find((part) => typeof part.message === 'string');
  return `${status}: ${message ? messageOf(message).trim() : (STATUS_CODES[status] ?? '')}`;
}
