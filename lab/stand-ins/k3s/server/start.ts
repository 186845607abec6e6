import { mkdirSync } from 'node:fs';
import { read } from '../../shared/files.ts';
import { Kubernetes } from '../../shared/kubernetes.ts';
import { releaseLeases } from '../../shared/leases.ts';
import { retry } from '../../shared/retry.ts';
import { startContainerd } from '../agent/containerd.ts';
import { startNode } from '../agent/start.ts';
import { notifyReady } from '../components.ts';
import { describeCluster, requireAddressFamilies } from '../settings/cluster.ts';
import type { Machine } from '../settings/machine.ts';
import { configuredToken, formatToken, parseToken, type Supervisor } from '../settings/token.ts';
import { saveBootstrapData } from './bootstrap-store.ts';
import { bootstrapByJoining, bootstrapFromDatastore, bootstrapFromServer, type Tokens } from './bootstrap.ts';
import { startApiServer, startControllers } from './control-plane.ts';
import { choosePasswords, ensureCredentials } from './credentials.ts';
import { etcdFolder, holdsEtcdData, setAsideRemovedMember, startEtcd } from './etcd.ts';
import { forgetPassword } from './node-admission.ts';
import { startNodeController } from './node-controller.ts';
import { startPackagedComponents } from './packaged.ts';
import { checkResetOptions, clearResetFlag, resetCluster } from './reset.ts';
import { directAccess, port, type Server } from './server.ts';
import { migrateFromSqlite, sqliteFolder, startSqlite } from './sqlite.ts';
import { startSupervisor } from './supervisor.ts';

type ServerWithoutPasswords = Omit<Server, 'passwords'>;

/** Where the cluster's files came from. `nowhere` means that this server founds a cluster with its own files. */
type Origin = 'nowhere' | 'own cluster' | Supervisor;

function chooseDatastore({ options }: Machine, folder: string): Server['datastore'] {
  const wantsEtcd = options.isOn('cluster-init') || options.isOn('cluster-reset') || options.text('server');
  return wantsEtcd || holdsEtcdData(folder) ? 'etcd' : 'sqlite';
}

async function bootstrap(
  { options, folder, cluster, datastore }: ServerWithoutPasswords,
  tokens: Tokens,
): Promise<Origin> {
  const url = options.text('server');
  if (url && !holdsEtcdData(folder)) return bootstrapByJoining(folder, cluster, url, tokens);
  if (url && tokens.token && (await bootstrapFromServer(folder, url, tokens.token))) return 'own cluster';
  const data = datastore === 'etcd' ? etcdFolder(folder) : sqliteFolder(folder);
  return bootstrapFromDatastore(folder, data, tokens.token, 'start') ? 'own cluster' : 'nowhere';
}

async function startDatastore(server: Server, origin: Origin): Promise<void> {
  const joined = typeof origin === 'string' ? undefined : origin;
  if (server.datastore === 'sqlite') {
    await startSqlite(server);
  } else {
    if (!joined && !holdsEtcdData(server.folder)) await migrateFromSqlite(server);
    await startEtcd(server, joined);
  }
  if (origin === 'nowhere') await retry('Saving bootstrap data', 200, () => saveBootstrapData(server));
}

async function serve(server: Server, origin: Origin): Promise<void> {
  await ensureCredentials(server);
  const api = new Kubernetes(directAccess(server, 'client-supervisor'));
  await startSupervisor(server, api);
  const wasReset = clearResetFlag(server.folder);

  await Promise.all([
    startContainerd(server, server.cluster),
    startDatastore(server, origin).then(() => startApiServer(server)),
  ]);
  await retry('Waiting for API server to become available', 200, () =>
    api.send('GET', '/readyz').catch(() => Promise.reject(new Error('not ready'))),
  );
  // k3s does not wait for its kubelet either: a server can report ready and fail a moment later.
  await notifyReady();

  // The snapshot may have another password for this node. The other nodes' passwords stay as in the snapshot.
  if (wasReset) await retry('Deleting the node password', 1000, () => forgetPassword(api, server.name));
  await releaseLeases(api, wasReset);
  startControllers(server);
  const nodes = api.watchNodes();
  startNodeController(server, api, nodes);
  void startPackagedComponents(server, api, nodes);
  const ownToken = formatToken(read(`${server.folder}/tls/server-ca.crt`), 'node', server.passwords.node);
  await startNode(server, `https://127.0.0.1:${port}`, parseToken(ownToken));
}

export async function runServer(machine: Machine): Promise<void> {
  const { options } = machine;
  const folder = `${machine.dataFolder}/server`;
  checkResetOptions(options, folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const cluster = describeCluster(machine);
  requireAddressFamilies(machine, cluster);
  // The datastore is chosen before the data is set aside, so a removed member without `server` founds a new etcd cluster.
  const server: ServerWithoutPasswords = { ...machine, cluster, folder, datastore: chooseDatastore(machine, folder) };
  setAsideRemovedMember(folder);

  const tokens = {
    token: await configuredToken(options, 'token'),
    agentToken: await configuredToken(options, 'agent-token'),
  };
  if (options.isOn('cluster-reset')) {
    await resetCluster({ ...server, passwords: choosePasswords(folder, tokens) }, tokens);
  } else {
    const origin = await bootstrap(server, tokens);
    await serve({ ...server, passwords: choosePasswords(folder, tokens) }, origin);
  }
}
