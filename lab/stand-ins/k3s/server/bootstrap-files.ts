// The files that all servers of a cluster share, which k3s calls bootstrap data.
import { cpSync, existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { unixTime, write } from '../../shared/files.ts';
import { log } from '../../shared/log.ts';

/** In k3s's own format: `Content` is base64, and `Timestamp` is when the file was last written. */
export type BootstrapData = Record<string, { Timestamp: string; Content: string }>;

const paths: Record<string, string> = {
  ETCDServerCA: 'tls/etcd/server-ca.crt',
  ETCDServerCAKey: 'tls/etcd/server-ca.key',
  ETCDPeerCA: 'tls/etcd/peer-ca.crt',
  ETCDPeerCAKey: 'tls/etcd/peer-ca.key',
  ServerCA: 'tls/server-ca.crt',
  ServerCAKey: 'tls/server-ca.key',
  ClientCA: 'tls/client-ca.crt',
  ClientCAKey: 'tls/client-ca.key',
  RequestHeaderCA: 'tls/request-header-ca.crt',
  RequestHeaderCAKey: 'tls/request-header-ca.key',
  ServiceKey: 'tls/service.key',
  PasswdFile: 'cred/passwd',
  EncryptionConfig: 'cred/encryption-config.json',
};

const toleratedSkew = 3;

interface SharedFile {
  path: string;
  content: Buffer;
  written: Date;
}

export function readBootstrapFiles(folder: string): BootstrapData {
  const data: BootstrapData = {};
  for (const [key, path] of Object.entries(paths)) {
    const file = `${folder}/${path}`;
    if (!existsSync(file)) continue;
    data[key] = { Timestamp: statSync(file).mtime.toISOString(), Content: readFileSync(file, 'base64') };
  }
  return data;
}

function filesIn(folder: string, data: BootstrapData): SharedFile[] {
  return Object.entries(paths).flatMap(([key, path]) => {
    const entry = data[key];
    if (!entry) return [];
    return {
      path: `${folder}/${path}`,
      content: Buffer.from(entry.Content, 'base64'),
      written: new Date(entry.Timestamp),
    };
  });
}

const isFilled = (folder: string): boolean => existsSync(folder) && readdirSync(folder).length > 0;
const differs = ({ path, content }: SharedFile): boolean => !existsSync(path) || !content.equals(readFileSync(path));
const isNewerOnDisk = ({ path, written }: SharedFile): boolean =>
  existsSync(path) && unixTime(statSync(path).mtime) - unixTime(written) >= toleratedSkew;

/** The cluster's copy replaces an older file. A newer file is fatal, except in a reset. */
export function reconcileBootstrapFiles(folder: string, data: BootstrapData, mode: 'start' | 'reset'): void {
  log('info', 'Reconciling bootstrap data between datastore and disk');
  const files = filesIn(folder, data);
  const differing = files.filter(differs);
  const compares = ['cred', 'tls', 'tls/etcd'].every((name) => isFilled(`${folder}/${name}`));
  const newer = compares ? differing.filter(isNewerOnDisk).map(({ path }) => path) : [];

  if (mode === 'reset') {
    const backup = `${folder}/tls-${unixTime()}`;
    log('info', `Cluster reset: backing up certificates directory to ${backup}`);
    cpSync(`${folder}/tls`, backup, { recursive: true });
    for (const path of newer) log('info', `Cluster reset: replacing file on disk: ${path}`);
  } else if (newer.length > 0) {
    throw new Error(
      `${newer.join(', ')} newer than datastore and could cause a cluster outage. Remove the file(s) from disk and restart to be recreated from datastore.`,
    );
  }

  if (differing.length === 0) return;
  if (compares) log('warning', 'Updating bootstrap data on disk from datastore');
  for (const { path, content, written } of files) {
    write(path, content);
    utimesSync(path, written, written);
  }
}
