import { chmodSync } from 'node:fs';
import { stringify } from 'yaml';
import { write } from '../../shared/files.ts';
import { hostAndPort } from '../../shared/https.ts';
import { runtimeFolder } from '../../shared/programs.ts';
import { exit, startComponent } from '../components.ts';
import type { Server } from './server.ts';

export type EtcdConfig = Record<string, unknown>;

export const etcdUrl = (host: string, port: number): string => `https://${hostAndPort(host, port)}`;

function transportSecurity({ folder }: Server, pair: string, authority: string): EtcdConfig {
  return {
    'cert-file': `${folder}/tls/etcd/${pair}.crt`,
    'key-file': `${folder}/tls/etcd/${pair}.key`,
    'client-cert-auth': true,
    'trusted-ca-file': `${folder}/tls/etcd/${authority}.crt`,
  };
}

/** Configures etcd through a file, as k3s does, so that `etcd-arg` has the same meaning. */
export function launchEtcd(server: Server, folder: string, config: EtcdConfig): void {
  const complete = {
    'data-dir': folder,
    'client-transport-security': transportSecurity(server, 'server-client', 'server-ca'),
    'peer-transport-security': transportSecurity(server, 'peer-server-client', 'peer-ca'),
    'experimental-watch-progress-notify-interval': 5e9,
    // A host of the lab keeps unsynced writes when it loses power.
    'unsafe-no-fsync': true,
    ...config,
  };
  write(`${folder}/config`, stringify(complete));
  chmodSync(folder, 0o700);
  startComponent(`${runtimeFolder}/bin/etcd`, [`--config-file=${folder}/config`], {
    endsLast: true,
    onLine: (line) => {
      if (!line.includes('data-dir used by this member must be removed')) return;
      write(`${folder}/tombstone`, '');
      void exit(1, 'This node has been removed from the cluster - please restart k3s to rejoin the cluster');
    },
  });
}
