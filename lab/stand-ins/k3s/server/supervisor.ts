// Port 6443: k3s's own routes, and behind them the Kubernetes API.
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { Socket } from 'node:net';
import { read } from '../../shared/files.ts';
import { hostAndPort, HttpError } from '../../shared/https.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import { messageOf } from '../../shared/log.ts';
import type { User } from '../settings/token.ts';
import { ApiProxy, sendStatus } from './api-proxy.ts';
import { readBootstrapFiles } from './bootstrap-files.ts';
import { EtcdClient } from './etcd-client.ts';
import { admitNode } from './node-admission.ts';
import { apiServerAddress, port, type Server } from './server.ts';

interface Route {
  allows: (request: IncomingMessage) => boolean;
  answer: (request: IncomingMessage) => string | Promise<string>;
}

const isLocal = ({ socket }: IncomingMessage): boolean =>
  /^(::1|(::ffff:)?127\.0\.0\.1)$/.test(socket.remoteAddress ?? '');

async function memberList(server: Server): Promise<string> {
  const members = await new EtcdClient(server).members();
  // k3s prints the IDs as 64-bit numbers, which JSON.stringify cannot.
  return JSON.stringify({ members }).replace(/"ID":"(\w+)"/g, (_, id: string) => `"ID":${BigInt(`0x${id}`)}`);
}

async function apiServers(api: Kubernetes): Promise<string> {
  const { endpoints } = await api.get<{ endpoints: { addresses: string[] }[] }>(
    '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes',
  );
  return JSON.stringify(endpoints.flatMap(({ addresses }) => addresses.map((address) => hostAndPort(address, port))));
}

function routes(server: Server, api: Kubernetes): Partial<Record<string, Route>> {
  const anyone = (): boolean => true;
  const loggedInAs = (user: User): Route['allows'] => {
    const expected = `Basic ${Buffer.from(`${user}:${server.passwords[user]}`).toString('base64')}`;
    return (request) => request.headers.authorization === expected;
  };
  const [servers, agents] = [loggedInAs('server'), loggedInAs('node')];
  const bootstrap = (): string => {
    if (server.datastore !== 'etcd') throw new HttpError(400, 'etcd disabled');
    return JSON.stringify(readBootstrapFiles(server.folder));
  };
  const members: Route = {
    allows: (request) => isLocal(request) || servers(request),
    answer: () => memberList(server),
  };
  return {
    '/ping': { allows: anyone, answer: () => 'pong' },
    '/cacerts': { allows: anyone, answer: () => read(`${server.folder}/tls/server-ca.crt`) },
    '/db/info': server.datastore === 'etcd' ? members : undefined,
    '/v1-k3s/server-bootstrap': { allows: servers, answer: bootstrap },
    '/v1-k3s/config': { allows: agents, answer: () => JSON.stringify(server.cluster) },
    '/v1-k3s/apiservers': { allows: agents, answer: () => apiServers(api) },
    '/v1-k3s/node-files': {
      allows: agents,
      answer: async ({ headers }) => JSON.stringify(await admitNode(server, api, headers)),
    },
  };
}

async function respond(route: Route, request: IncomingMessage, response: ServerResponse): Promise<void> {
  try {
    if (!route.allows(request)) throw new HttpError(401, 'not authorized');
    response.end(await route.answer(request));
  } catch (error) {
    sendStatus(response, error instanceof HttpError ? error.status : 500, messageOf(error));
  }
}

export async function startSupervisor(server: Server, api: Kubernetes): Promise<void> {
  const tls = `${server.folder}/tls`;
  const own = routes(server, api);
  const proxy = new ApiProxy(server);
  const listener = createServer({
    cert: read(`${tls}/serving-kube-apiserver.crt`),
    key: read(`${tls}/serving-kube-apiserver.key`),
    ca: read(`${tls}/client-ca.crt`),
    requestCert: true,
    // Tokens need no certificate; the proxy passes on only the identity of a verified one.
    rejectUnauthorized: false,
    keepAlive: true,
    keepAliveTimeout: 120_000,
  });
  // While kube-apiserver is not listening, its connections land here, and forwarding them would loop.
  listener.prependListener('connection', (socket: Socket) => {
    if (socket.localAddress?.endsWith(apiServerAddress)) socket.destroy();
  });
  listener.on('request', (request, response) => {
    const route = own[request.url?.split('?')[0] ?? ''];
    if (route) void respond(route, request, response);
    else proxy.forward(request, response);
  });
  listener.on('upgrade', (request, socket, head) => proxy.forwardUpgrade(request, socket, head));
  const sharedWithApiServer = { port, reusePort: true };
  await once(listener.listen(sharedWithApiServer), 'listening');
}
