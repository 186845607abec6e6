// `k3s server --cluster-reset`: makes this server the only member of etcd, with its own data or a snapshot's.
import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { unixTime, write } from '../../shared/files.ts';
import { log, notImplemented } from '../../shared/log.ts';
import { exit } from '../components.ts';
import type { Options } from '../settings/options.ts';
import { bootstrapFromDatastore, type Tokens } from './bootstrap.ts';
import { choosePasswords, ensureCredentials } from './credentials.ts';
import { etcdFolder, memberName, restoreMember, startAsOnlyMember } from './etcd.ts';
import type { Server } from './server.ts';

const restorePath = (options: Options): string | undefined => options.text('cluster-reset-restore-path');
const resetFlag = (folder: string): string => `${folder}/db/reset-flag`;

export function checkResetOptions(options: Options, folder: string): void {
  if (!options.isOn('cluster-reset')) {
    if (!restorePath(options)) return;
    throw new Error('invalid flag use; --cluster-reset required with --cluster-reset-restore-path');
  }
  if (options.text('server')) {
    throw new Error(
      'cannot perform cluster-reset while server URL is set - remove server from configuration before resetting',
    );
  }
  // `token-file` does not count here.
  if (restorePath(options) && !options.text('token') && !existsSync(`${folder}/token`)) {
    throw new Error(`${folder}/token does not exist, please pass --token to complete the restoration`);
  }
}

/** A normal start removes the flag file of a reset. Returns whether there was one. */
export function clearResetFlag(folder: string): boolean {
  const wasReset = existsSync(resetFlag(folder));
  rmSync(resetFlag(folder), { force: true });
  return wasReset;
}

function findSnapshot({ options, folder }: Server, path: string): string {
  if (options.isOn('etcd-s3')) {
    log('info', `Retrieving etcd snapshot ${path} from S3`);
    throw notImplemented('restoring from S3');
  }
  // k3s works in its server folder.
  const file = resolve(folder, path);
  if (!existsSync(file)) throw new Error(`etcd: snapshot path does not exist: ${path}`);
  if (statSync(file).isDirectory()) throw new Error(`etcd: snapshot path must be a file, not a directory: ${path}`);
  if (file.endsWith('.zip')) throw notImplemented('restoring a compressed snapshot');
  return file;
}

/** As in k3s, the old data is moved away before the snapshot or the token is checked. */
async function restore(server: Server, snapshot: string): Promise<void> {
  const folder = etcdFolder(server.folder);
  const old = `${folder}-old-${unixTime()}`;
  renameSync(folder, old);
  log('info', `Pre-restore etcd database moved to ${old}`);
  await restoreMember(server, snapshot);
}

export async function resetCluster(server: Server, tokens: Tokens): Promise<void> {
  const { folder, options } = server;
  const path = restorePath(options);
  // An empty host gets authorities and an etcd folder of its own first.
  await ensureCredentials(server);
  memberName(server);

  if (path) {
    await restore(server, findSnapshot(server, path));
  } else if (existsSync(resetFlag(folder))) {
    throw new Error(
      `Managed etcd cluster membership was previously reset, please remove the cluster-reset flag and start k3s normally. If you need to perform another cluster reset, you must first manually delete the file at ${resetFlag(folder)}`,
    );
  }
  rmSync(`${etcdFolder(folder)}/name`, { force: true });
  write(resetFlag(folder), '');
  await startAsOnlyMember(server);

  bootstrapFromDatastore(folder, etcdFolder(folder), tokens.token, 'reset');
  await ensureCredentials({ ...server, passwords: choosePasswords(folder, tokens) });
  await exit(
    0,
    'Managed etcd cluster membership has been reset, restart without --cluster-reset flag now. Backup and delete ${datadir}/server/db on each peer etcd server and rejoin the nodes',
  );
}
