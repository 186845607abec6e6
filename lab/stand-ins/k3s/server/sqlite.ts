// Replaces SQLite with a single etcd that no server can join. It has its own folder and ports.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { write } from '../../shared/files.ts';
import { log } from '../../shared/log.ts';
import { retry, waitForPort } from '../../shared/retry.ts';
import { loopback } from '../settings/cluster.ts';
import { EtcdClient, localEndpoint } from './etcd-client.ts';
import { databaseFile } from './etcd-database.ts';
import { etcdUrl, launchEtcd } from './etcd-process.ts';
import { etcdFolder, restoreMember } from './etcd.ts';
import type { Server } from './server.ts';

const sqliteFile = (serverFolder: string): string => `${serverFolder}/db/state.db`;
export const sqliteFolder = (serverFolder: string): string => `${sqliteFile(serverFolder)}.d`;

export async function startSqlite(server: Server): Promise<void> {
  const peer = etcdUrl(loopback(server.cluster), 2400);
  write(sqliteFile(server.folder), 'The stand-in keeps this data in the folder of the same name with .d added.\n');
  launchEtcd(server, sqliteFolder(server.folder), {
    name: 'kine',
    'listen-client-urls': localEndpoint(server),
    'advertise-client-urls': localEndpoint(server),
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `kine=${peer}`,
    'election-timeout': 100,
    'heartbeat-interval': 20,
  });
  await waitForPort('Waiting for the datastore', loopback(server.cluster), 2399);
  await retry('Waiting for the datastore', 200, () => new EtcdClient(server).call('get', 'health'));
}

/** For a server that is about to found an etcd cluster. */
export async function migrateFromSqlite(server: Server): Promise<void> {
  const { folder } = server;
  if (!existsSync(sqliteFile(folder))) return;
  log('info', 'Migrating content from sqlite to etcd');
  rmSync(etcdFolder(folder), { recursive: true, force: true });
  await restoreMember(server, databaseFile(sqliteFolder(folder)), '--skip-hash-check');
  const migrated = `${sqliteFile(folder)}.migrated`;
  renameSync(sqliteFile(folder), migrated);
  rmSync(`${migrated}.d`, { recursive: true, force: true });
  renameSync(sqliteFolder(folder), `${migrated}.d`);
}
