// Where a starting server gets the cluster's authorities from.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { read } from '../../shared/files.ts';
import { log, messageOf } from '../../shared/log.ts';
import { requireSameCriticalValues, type Cluster } from '../settings/cluster.ts';
import { connect, parseToken, type Supervisor, type Token } from '../settings/token.ts';
import { reconcileBootstrapFiles, type BootstrapData } from './bootstrap-files.ts';
import { loadBootstrapData } from './bootstrap-store.ts';

const route = '/v1-k3s/server-bootstrap';
// A host of the lab that has not answered by then is off.
const serverTimeoutMs = 1500;

export interface Tokens {
  token?: Token;
  agentToken?: Token;
}

/** Checks that this server fits the cluster, and copies the cluster's files. */
export async function bootstrapByJoining(
  folder: string,
  cluster: Cluster,
  url: string,
  { token, agentToken }: Tokens,
): Promise<Supervisor> {
  if (!token) throw new Error('K3S_TOKEN is required to join a cluster');
  const supervisor = await connect(url, 'server', token);
  const asAgent = await connect(url, 'node', agentToken ?? token);
  requireSameCriticalValues(cluster, await asAgent<Cluster>('/v1-k3s/config'));
  reconcileBootstrapFiles(folder, await supervisor<BootstrapData>(route), 'start');
  return supervisor;
}

/** As in k3s, a member takes the files of any server at `server` that accepts the token, even of another cluster. */
export async function bootstrapFromServer(folder: string, url: string, token: Token): Promise<boolean> {
  const data = await Promise.race([
    connect(url, 'server', token).then((supervisor) => supervisor<BootstrapData>(route)),
    sleep(serverTimeoutMs).then(() => Promise.reject(new Error(`${url} does not answer`))),
  ]).catch((error: unknown) => log('warning', `Unable to reconcile with datastore: ${messageOf(error)}`));
  if (data) reconcileBootstrapFiles(folder, data, 'start');
  return data !== undefined;
}

/** Returns whether the datastore holds bootstrap data. */
export function bootstrapFromDatastore(
  folder: string,
  etcdFolder: string,
  token: Token | undefined,
  mode: 'start' | 'reset',
): boolean {
  const saved = existsSync(`${folder}/token`) ? read(`${folder}/token`).trim() : '';
  const data = loadBootstrapData(etcdFolder, (token ?? parseToken(saved)).password);
  if (data) reconcileBootstrapFiles(folder, data, mode);
  return data !== undefined;
}
