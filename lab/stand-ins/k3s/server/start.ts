import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { startContainerd } from '../agent/containerd.ts';
import { startNode } from '../agent/start.ts';
import {
  describeCluster,
  requireAddressFamilies,
  requireSameCriticalValues,
  type Cluster,
} from '../settings/cluster.ts';
import type { Machine } from '../settings/machine.ts';
import { configuredToken, connect, formatToken, parseToken, type Supervisor, type Token } from '../settings/token.ts';
import { read, write } from '../system/files.ts';
import { Kubernetes } from '../system/kubernetes.ts';
import { notImplemented } from '../system/log.ts';
import { notifyReady } from '../system/processes.ts';
import { retry } from '../system/retry.ts';
import { startApiServer, startControllers } from './control-plane.ts';
import { ensureCredentials } from './credentials.ts';
import { holdsEtcdData, setAsideRemovedMember, startEtcd, startLoneDatastore } from './etcd.ts';
import { startNodeController } from './node-controller.ts';
import { startPackagedComponents } from './packaged.ts';
import { directAccess, port, type Server } from './server.ts';
import { startSupervisor } from './supervisor.ts';

function chooseDatastore({ options }: Machine, folder: string): Server['datastore'] {
  if (holdsEtcdData(folder)) return 'etcd';
  if (!options.isOn('cluster-init') && !options.text('server')) return 'sqlite';
  if (existsSync(`${folder}/db/state.db`)) throw notImplemented('moving from SQLite to etcd');
  return 'etcd';
}

/** The token of a cluster that exists cannot change: k3s has encrypted its authorities with it. */
function serverPassword(folder: string, token: Token | undefined): string {
  const saved = existsSync(`${folder}/token`) ? parseToken(read(`${folder}/token`).trim()).password : undefined;
  const hasData = holdsEtcdData(folder) || existsSync(`${folder}/db/state.db`);
  if (hasData && token && saved && token.password !== saved) {
    throw new Error('bootstrap data already found and encrypted with different token');
  }
  return token?.password ?? saved ?? randomBytes(16).toString('hex');
}

/** Checks that this server fits the cluster, and copies the cluster's authorities. */
async function prepareToJoin(server: Server, url: string, token?: Token, agentToken?: Token): Promise<Supervisor> {
  if (!token) throw new Error('K3S_TOKEN is required to join a cluster');
  const supervisor = await connect(url, 'server', token);
  const asAgent = await connect(url, 'node', agentToken ?? token);
  requireSameCriticalValues(server.cluster, await asAgent<Cluster>('/v1-k3s/config'));
  const files = await supervisor<Record<string, string>>('/v1-k3s/server-bootstrap');
  for (const [file, content] of Object.entries(files)) write(`${server.folder}/${file}`, content);
  return supervisor;
}

export async function runServer(machine: Machine): Promise<void> {
  const { options } = machine;
  const folder = `${machine.dataFolder}/server`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const cluster = describeCluster(machine);
  requireAddressFamilies(machine, cluster);
  // Before the data is set aside: a removed member with no `server` founds a new etcd cluster.
  const datastore = chooseDatastore(machine, folder);
  setAsideRemovedMember(folder);

  const token = await configuredToken(options, 'token');
  const agentToken = await configuredToken(options, 'agent-token');
  const password = serverPassword(folder, token);
  const passwords = { server: password, node: agentToken?.password ?? password };
  const server: Server = { ...machine, cluster, folder, datastore, passwords };

  const joinUrl = holdsEtcdData(folder) ? undefined : options.text('server');
  const joined = joinUrl ? await prepareToJoin(server, joinUrl, token, agentToken) : undefined;
  await ensureCredentials(server);
  const api = new Kubernetes(directAccess(server, 'client-supervisor'));
  await startSupervisor(server, api);

  await Promise.all([
    startContainerd(machine, cluster),
    datastore === 'etcd' ? startEtcd(server, joined) : startLoneDatastore(server),
  ]);
  startApiServer(server);
  await retry('Waiting for API server to become available', 200, () =>
    api.send('GET', '/readyz').catch(() => Promise.reject(new Error('not ready'))),
  );
  // k3s does not wait for its kubelet either: a server can report ready and fail a moment later.
  await notifyReady();

  startControllers(server);
  const nodes = api.watchNodes();
  startNodeController(server, api, nodes);
  void startPackagedComponents(server, api, nodes);
  const ownToken = formatToken(read(`${folder}/tls/server-ca.crt`), 'node', passwords.node);
  await startNode(machine, `https://127.0.0.1:${port}`, parseToken(ownToken));
}
