import { hostAndPort } from '../../shared/https.ts';
import { run, runtimeFolder } from '../../shared/programs.ts';
import { loopback } from '../settings/cluster.ts';
import type { Server } from './server.ts';

/** A member has no name and no client URLs until it has started. Its ID is hexadecimal here. */
export interface Member {
  ID: string;
  name?: string;
  peerURLs: string[];
  clientURLs?: string[];
  isLearner?: boolean;
}

export function localEndpoint({ cluster, datastore }: Server): string {
  return `https://${hostAndPort(loopback(cluster), datastore === 'etcd' ? 2379 : 2399)}`;
}

export async function etcdctl(args: string[], input?: string): Promise<string> {
  try {
    return await run([`${runtimeFolder}/bin/etcdctl`, ...args], input);
  } catch (error) {
    // The lines before the last are the client library's log.
    throw new Error((error as Error).message.split('\n').at(-1), { cause: error });
  }
}

export class EtcdClient {
  readonly #options: string[];

  constructor(server: Server, endpoints = [localEndpoint(server)]) {
    const tls = `${server.folder}/tls/etcd`;
    this.#options = [
      `--endpoints=${endpoints.join(',')}`,
      `--cacert=${tls}/server-ca.crt`,
      `--cert=${tls}/client.crt`,
      `--key=${tls}/client.key`,
      '--command-timeout=2s',
    ];
  }

  call(...args: string[]): Promise<string> {
    return etcdctl([...this.#options, ...args]);
  }

  async put(key: string, value: string): Promise<void> {
    await etcdctl([...this.#options, 'put', key], value);
  }

  async members(): Promise<Member[]> {
    // The IDs are too large for JavaScript's numbers.
    const json = (await this.call('member', 'list', '--write-out=json')).replace(
      /"ID":(\d+)/g,
      (_, id: string) => `"ID":"${BigInt(id).toString(16)}"`,
    );
    return (JSON.parse(json) as { members: Member[] }).members;
  }
}
