import type { Access } from '../../shared/kubernetes.ts';
import type { Cluster } from '../settings/cluster.ts';
import type { Machine } from '../settings/machine.ts';
import type { User } from '../settings/token.ts';

export interface Server extends Machine {
  cluster: Cluster;
  /** The data folder's `server`. */
  folder: string;
  datastore: 'etcd' | 'sqlite';
  passwords: Record<User, string>;
}

export const port = 6443;

// kube-apiserver advertises the port that it listens on, so it shares the supervisor's, on an address of its own.
export const apiServerAddress = '127.0.0.2';

export function directAccess({ folder }: Server, client: string): Access {
  return {
    url: `https://${apiServerAddress}:${port}`,
    authority: `${folder}/tls/server-ca.crt`,
    client: `${folder}/tls/${client}`,
  };
}
