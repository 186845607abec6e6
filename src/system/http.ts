// The HTTP client for Kubernetes, Proxmox, OpenStack, downloads and the Image Factory. Each caller decides what to retry.
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { getProxyUrl } from '@actions/http-client';
import { Agent, Client, ProxyAgent, type Dispatcher } from 'undici';
import { isRecord } from './collections.ts';
import { hasCode } from './errors.ts';
import { PermanentError, within } from './wait.ts';

const IDLE_TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export type Headers = Readonly<Record<string, string>>;

export interface HttpRequest {
  readonly method?: Dispatcher.HttpMethod;
  readonly headers?: Headers;
  readonly body?: string | undefined;
  /** The limit for the whole request, from connecting to the end of the response. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
  readonly followRedirects?: boolean;
  /** Makes the connection. Without an agent, the request honours https_proxy, http_proxy and no_proxy. */
  readonly agent?: Dispatcher;
}

export interface HttpResponse<Body = string> {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Dispatcher.ResponseData['headers'];
  readonly body: Body;
}

/** An error response from an API. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: readonly number[]): boolean {
  return error instanceof HttpError && statuses.includes(error.status);
}

/** For `catch`: gives undefined for an HttpError with one of these statuses, and throws any other error again. */
export function ignoreStatus(...statuses: readonly number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
  };
}

type Consumer<T> = (response: HttpResponse<Readable>) => Promise<T>;

/** An agent for sockets that the caller opens, such as one inside SSH or one with a pinned certificate. */
export function agentOver(open: () => Promise<Socket>, options: Agent.Options): Agent {
  return new Agent({
    ...options,
    connect: (_target, done) => {
      open().then(
        (socket) => done(null, socket),
        (error: unknown) => done(error as Error, null),
      );
    },
  });
}

/** Resolves to the response, whatever its status. */
export function send(url: string, request: HttpRequest): Promise<HttpResponse> {
  return stream(url, request, async (response) => ({ ...response, body: await text(response.body) }));
}

/** Like `send`, but `consume` reads the body as it arrives. */
export function stream<T>(
  location: string,
  request: HttpRequest,
  consume: Consumer<T>,
  redirectsLeft = request.followRedirects ? MAX_REDIRECTS : 0,
): Promise<T> {
  const url = new URL(location);
  return streamOnce(url, request, async (response) => {
    const target = response.headers.location;
    if (!REDIRECTS.includes(response.status) || typeof target !== 'string' || redirectsLeft === 0) {
      return consume(response);
    }
    const next = new URL(target, url);
    if (![url.protocol, 'https:'].includes(next.protocol)) throw new PermanentError('it redirects away from HTTPS');
    // The headers, and a login in the URL, never go to another server.
    const isSameServer = next.origin === url.origin;
    if (isSameServer) Object.assign(next, { username: url.username, password: url.password });
    return stream(next.href, isSameServer ? request : { ...request, headers: {} }, consume, redirectsLeft - 1);
  });
}

async function streamOnce<T>(url: URL, request: HttpRequest, consume: Consumer<T>): Promise<T> {
  const { method = 'GET', headers, body, timeoutMs, signal, agent } = request;
  const dispatcher = agent ?? agentFromEnvironment(url);
  const finished = new AbortController();
  const exchange = async (): Promise<T> => {
    let statusText = '';
    const response = await dispatcher.compose(reportStatusText((line) => (statusText = line))).request({
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: { 'user-agent': 'homelab-k8s', authorization: basicAuthIn(url), ...headers },
      body,
      signal: finished.signal,
    });
    // An error in a body that nobody reads would crash the process.
    response.body.on('error', () => undefined);
    return consume({ status: response.statusCode, statusText, headers: response.headers, body: response.body });
  };
  try {
    // undici's own signal does not interrupt a connection attempt.
    return await within(timeoutMs, signal, exchange());
  } finally {
    finished.abort();
    if (!agent) await dispatcher.destroy();
  }
}

function agentFromEnvironment(url: URL): Dispatcher {
  const proxy = getProxyUrl(url.href);
  const connect = { timeout: IDLE_TIMEOUT_MS };
  const timeouts = { headersTimeout: IDLE_TIMEOUT_MS, bodyTimeout: IDLE_TIMEOUT_MS };
  if (!proxy) return new Agent({ ...timeouts, connect });
  return new ProxyAgent({
    ...timeouts,
    uri: new URL(proxy).origin,
    token: basicAuthIn(new URL(proxy)),
    proxyTls: connect,
    requestTls: connect,
    // undici reconnects without a pause, for ever, to a proxy that closes the connection.
    factory: (origin, options) => {
      const client = new Client(origin, options);
      return client.on('connectionError', (_origin, _targets, error) => void client.destroy(error));
    },
  });
}

function basicAuthIn({ username, password }: URL): string | undefined {
  return username ? `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` : undefined;
}

/** undici's response omits the status text, which is all that an older Proxmox says about an error. */
function reportStatusText(report: (statusText: string) => void): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) => {
    const onHeaders = handler.onHeaders?.bind(handler);
    handler.onHeaders = (status, headers, resume, statusText) => {
      report(statusText);
      return onHeaders?.(status, headers, resume, statusText) ?? true;
    };
    return dispatch(options, handler);
  };
}

export function isConnectionLost(error: unknown): boolean {
  return hasCode(error, 'ECONNRESET') || hasCode(error, 'UND_ERR_SOCKET');
}

/** The pause that the server asks for in Retry-After, or 0. */
export function retryAfterMs({ headers }: Pick<HttpResponse, 'headers'>): number {
  return Number(headers['retry-after']) * 1000 || 0;
}

/** The JSON object in a response's body. It is empty if the body is anything else, such as a proxy's error page. */
export function jsonIn(body: string): Record<string, unknown> {
  try {
    const content: unknown = JSON.parse(body);
    return isRecord(content) ? content : {};
  } catch {
    return {};
  }
}
