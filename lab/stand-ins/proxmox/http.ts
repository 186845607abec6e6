// pveproxy: requests in, JSON out.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import type { User } from './access.ts';
import type { Cluster, Node } from './cluster.ts';
import { dispatch } from './dispatch.ts';
import { ApiError, badParameters, fail, messageOf } from './errors.ts';
import { configLock } from './locks.ts';
import { Page } from './routes/route.ts';
import type { Values } from './schema/parameters.ts';

export interface LoggedCall {
  /** The node that was asked. */
  host: string;
  method: string;
  /** Without /api2/json. */
  path: string;
  parameters: Values;
  /** The token's ID, never its secret. */
  token?: string;
  /** Absent until there is an answer. */
  status?: number;
}

const base = '/api2/json';

/** Values as Perl sees those of a JSON body. */
export function asValues(given: object): Values {
  const values: Values = {};
  for (const [name, value] of Object.entries(given) as [
    string,
    string | number | boolean | object | null | undefined,
  ][]) {
    if (value === null || value === undefined) continue;
    if (typeof value === 'object') throw badParameters({ [name]: 'type check failed - got a list or an object' });
    values[name] = String(typeof value === 'boolean' ? Number(value) : value);
  }
  return values;
}

async function readParameters(request: IncomingMessage, query: URLSearchParams): Promise<Values> {
  const { method = '', headers } = request;
  if (headers['transfer-encoding']) throw new ApiError(501, 'chunked transfer encoding not supported');
  const body = await text(request);
  if (!body) return Object.fromEntries(query);
  if (method !== 'POST' && method !== 'PUT') throw new ApiError(501, `Unexpected content for method '${method}'`);
  const type = headers['content-type']?.split(';')[0] ?? 'application/x-www-form-urlencoded';
  if (type === 'application/json') return { ...Object.fromEntries(query), ...asValues(JSON.parse(body) as object) };
  if (type === 'application/x-www-form-urlencoded') return Object.fromEntries([...query, ...new URLSearchParams(body)]);
  throw new ApiError(506, `upload 'Content-Type '${type}' not implemented`);
}

function authenticate(cluster: Cluster, header: string | undefined): User {
  const token = cluster.tokens.find(({ id, secret }) => header === `PVEAPIToken=${id}=${secret}`);
  if (!token) throw new ApiError(401, 'Authentication failed!');
  return token;
}

function send(response: ServerResponse, status: number, message: string, body?: object): void {
  const json = body ? JSON.stringify(body) : '';
  // The reason goes into the status line, and the body may not repeat it.
  response.writeHead(status, message.replace(/\n.*/s, '').replace(/[^ -~]/g, '?'), {
    'content-length': Buffer.byteLength(json),
    ...(body && { 'content-type': 'application/json;charset=UTF-8' }),
  });
  response.end(json);
}

function sendError(response: ServerResponse, error: unknown): void {
  const { status, message, errors } = error instanceof ApiError ? error : new ApiError(500, messageOf(error));
  // What the proxy refuses by itself never reaches the part that writes JSON.
  const body = [401, 595].includes(status) ? undefined : { data: null, message: `${message}\n`, errors };
  send(response, status, message, body);
}

export async function serve(
  { cluster, node, calls }: { cluster: Cluster; node: Node; calls: LoggedCall[] },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method = '', url = '', headers } = request;
  const call: LoggedCall = { host: node.name, method, path: url, parameters: {} };
  calls.push(call);
  try {
    const { pathname, searchParams } = new URL(url, 'https://pve');
    if (!pathname.startsWith(`${base}/`)) fail(`no such file '${pathname}'`);
    call.path = decodeURIComponent(pathname.slice(base.length));
    call.parameters = await readParameters(request, searchParams);
    const user = authenticate(cluster, headers.authorization);
    call.token = user.id;

    const fault = cluster.faults.forCall(method, call.path);
    if (fault === 'hang') return;
    if (fault === 'lock-timeout') {
      fail(configLock(node.name, /qemu\/(\d+)/.exec(call.path)?.[1] ?? call.parameters.vmid ?? '').timedOut);
    }
    if (typeof fault === 'object') throw new ApiError(fault.status, fault.message);

    const data = await dispatch({ cluster, node, user }, method, call.path, call.parameters);
    if (fault === 'lose-reply') return void response.destroy();
    send(response, 200, 'OK', data instanceof Page ? data : { data: data ?? null });
  } catch (error) {
    sendError(response, error);
  }
  call.status = response.statusCode;
}
