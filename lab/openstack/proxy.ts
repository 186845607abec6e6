// The catalog's public endpoints: a TLS proxy in front of the services, like a cloud's load balancer.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { ensureAuthority, ensureLeaf } from '../stand-ins/shared/certificates.ts';
import type { CallFault, Faults } from './faults.ts';
import { listen } from './listen.ts';
import { services, type Service } from './services.ts';

export interface Call {
  method: string;
  service: Service;
  /** Such as /v2.1/servers. */
  path: string;
  /** The query string, without its question mark. */
  query: string;
  /** 0 until there is an answer. A lost or withheld reply has the status that OpenStack gave. */
  status: number;
}

export interface TlsProxy {
  caFile: string;
  calls: Call[];
  stop: () => Promise<void>;
}

interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Buffer | string;
}

async function forward(service: Service, incoming: IncomingMessage): Promise<Reply> {
  const { method, url: path } = incoming;
  const headers = { ...incoming.headers, 'x-forwarded-proto': 'https', connection: 'close' };
  // The services cannot read a body that comes in chunks.
  delete headers['transfer-encoding'];
  const body = await buffer(incoming);
  if (body.length > 0) headers['content-length'] = String(body.length);
  const outgoing = request({
    host: '127.0.0.1',
    port: services[service].internal,
    method,
    path,
    headers,
    agent: false,
  });
  const [answer] = (await once(outgoing.end(body), 'response')) as [IncomingMessage];
  delete answer.headers.connection;
  return { status: answer.statusCode ?? 502, headers: answer.headers, body: await buffer(answer) };
}

function invent({ status, headers, body = '' }: Extract<CallFault, { status: number }>): Reply {
  if (typeof body === 'string') return { status, headers: { ...headers }, body };
  return { status, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(body) };
}

/** `afterCall` finishes before the client gets OpenStack's response. */
export async function startProxy(
  folder: string,
  faults: Faults,
  afterCall: (service: Service, method: string) => Promise<void>,
): Promise<TlsProxy> {
  const calls: Call[] = [];
  const serve = async (service: Service, incoming: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { pathname, search } = new URL(incoming.url ?? '', 'https://127.0.0.1');
    const call = { method: incoming.method ?? '', service, path: pathname, query: search.slice(1), status: 0 };
    calls.push(call);
    const fault = faults.forCall(call.method, call.path);
    const invented = typeof fault === 'object' && 'status' in fault ? invent(fault) : undefined;
    const reply = invented ?? (await forward(service, incoming));
    call.status = reply.status;
    if (!invented) await afterCall(service, call.method);
    if (typeof fault === 'object' && 'until' in fault) await fault.until();
    if (fault === 'lose-reply') response.destroy();
    else response.writeHead(reply.status, reply.headers).end(reply.body);
  };

  const [authority, leaf] = [`${folder}/ca`, `${folder}/proxy`];
  await ensureAuthority(authority, 'school');
  await ensureLeaf(leaf, { authority, subject: '/CN=openstack', usage: 'serverAuth', names: ['127.0.0.1'] });
  const identity = { key: readFileSync(`${leaf}.key`), cert: readFileSync(`${leaf}.crt`) };
  const stops = await Promise.all(
    (Object.keys(services) as Service[]).map((service) => {
      const server = createServer(identity, (incoming, response) => {
        serve(service, incoming, response).catch((error: unknown) =>
          response.writeHead(502).end(`the lab's proxy: ${String(error)}`),
        );
      });
      return listen(server, services[service].public);
    }),
  );
  const stop = async (): Promise<void> => {
    await Promise.all(stops.map((end) => end()));
  };
  return { caFile: `${authority}.crt`, calls, stop };
}
