import { read } from '../../shared/files.ts';
import { fetchText } from '../../shared/https.ts';
import { failsAs, messageOf } from '../../shared/log.ts';
import { run, runtimeFolder } from '../../shared/programs.ts';
import { secretsFolder } from '../machine/secrets.ts';

/** A member has no name and no client URLs until it has started. Its ID is decimal. */
export interface Member {
  ID: string;
  name?: string;
  peerURLs: string[];
  clientURLs?: string[];
  isLearner?: boolean;
}

interface Status {
  header: { member_id: string };
  version: string;
  leader?: string;
  isLearner?: boolean;
}

export const etcdAuthority = `${secretsFolder}/etcd-ca`;
/** One certificate serves as the server, peer and client certificate. */
export const etcdIdentity = `${secretsFolder}/etcd`;
export const etcdctl = `${runtimeFolder}/bin/etcdctl`;

export const clientUrl = (host: string): string => `https://${host}:2379`;

/** Calls one member through its JSON gateway, which avoids starting etcdctl for each call. */
export class EtcdClient {
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  async call<T>(path: string, body: object = {}): Promise<T> {
    const tls = {
      ca: read(`${etcdAuthority}.crt`),
      cert: read(`${etcdIdentity}.crt`),
      key: read(`${etcdIdentity}.key`),
    };
    const options = { ...tls, method: 'POST', signal: AbortSignal.timeout(5000) };
    try {
      return JSON.parse(await fetchText(`${this.#url}/v3/${path}`, options, JSON.stringify(body))) as T;
    } catch (error) {
      throw new Error(/etcdserver: [^"]*/.exec(messageOf(error))?.[0] ?? messageOf(error), { cause: error });
    }
  }

  /** Fails without a quorum. */
  async members(): Promise<Member[]> {
    return (await this.call<{ members: Member[] }>('cluster/member/list', { linearizable: true })).members;
  }

  status(): Promise<Status> {
    return this.call('maintenance/status');
  }

  async requireQuorum(): Promise<void> {
    await this.call('kv/range', { key: btoa('health') });
  }

  async remove(ID: string): Promise<void> {
    await this.call('cluster/member/remove', { ID }).catch(failsAs(`failed to remove member ${ID}`));
  }

  async saveSnapshot(file: string): Promise<void> {
    // etcdctl would wait for ever for a member that does not run.
    await this.status();
    const tls = [`--cacert=${etcdAuthority}.crt`, `--cert=${etcdIdentity}.crt`, `--key=${etcdIdentity}.key`];
    await run([etcdctl, `--endpoints=${this.#url}`, ...tls, 'snapshot', 'save', file]);
  }
}

export const localEtcd = new EtcdClient(clientUrl('127.0.0.1'));
