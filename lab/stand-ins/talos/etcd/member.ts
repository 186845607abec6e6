import { existsSync, rmSync } from 'node:fs';
import { ensureLeaf } from '../../shared/certificates.ts';
import { messageOf } from '../../shared/log.ts';
import { run, runtimeFolder, toFlags } from '../../shared/programs.ts';
import { asExtras } from '../kubernetes/releases.ts';
import { onChange } from '../machine/changes.ts';
import type { Machine } from '../machine/machine.ts';
import { writeAuthority } from '../machine/secrets.ts';
import { clientUrl, etcdAuthority, etcdctl, etcdIdentity, localEtcd } from './client.ts';
import { addLearner, reachEtcd, removeOwnMember } from './cluster.ts';

export interface Bootstrap {
  recover: boolean;
  skipHashCheck: boolean;
}

type Flags = Record<string, string | boolean | number>;

const dataFolder = '/var/lib/etcd';
export const recoverySnapshot = '/var/lib/etcd.snapshot';

const transportSecurity = (prefix: string): Flags => ({
  [`${prefix}cert-file`]: `${etcdIdentity}.crt`,
  [`${prefix}key-file`]: `${etcdIdentity}.key`,
  [`${prefix}trusted-ca-file`]: `${etcdAuthority}.crt`,
  [`${prefix}client-cert-auth`]: true,
});

/** This node's etcd. With an empty disk it tries to join a cluster, until it is told to found one. */
export class EtcdMember {
  readonly #machine: Machine;
  #bootstrap: Bootstrap | undefined;
  /** Set once: as in Talos, etcd does not restart when the configuration changes. */
  #command: string[] | undefined;
  #givenUp = false;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  get hasData(): boolean {
    return existsSync(`${dataFolder}/member`);
  }

  get wasRecovered(): boolean {
    return this.#bootstrap?.recover ?? false;
  }

  get #peerUrl(): string {
    return `https://${this.#machine.addresses[0] ?? ''}:2380`;
  }

  start(): void {
    const machine = this.#machine;
    const service = machine.services.etcd;
    const certify = onChange(async (names: string[]) => {
      writeAuthority(etcdAuthority, machine.config.cluster.etcd.ca);
      const subject = `/CN=${machine.hostname}`;
      await ensureLeaf(etcdIdentity, { authority: etcdAuthority, subject, usage: 'serverAuth,clientAuth', names });
    });
    service.enter('Preparing', 'Running pre state');
    machine.control('etcd', 400, async () => {
      await certify(machine.names);
      if (this.#givenUp) return;
      this.#command ??= this.#commandWith(this.hasData ? {} : await this.#prepare());
      await service.keepRunning(this.#command);
      await service.check(() => localEtcd.requireQuorum());
      if (!service.isRunning || (service.healthy && machine.etcdMemberId)) return;
      const { header, isLearner } = await localEtcd.status();
      machine.etcdMemberId = header.member_id;
      if (isLearner) await (await reachEtcd(machine)).call('cluster/member/promote', { ID: header.member_id });
    });
  }

  bootstrap(options: Bootstrap): void {
    this.#bootstrap = options;
    this.#givenUp = false;
  }

  /** The member stays out of the cluster until the next boot, and then joins again. */
  async leave(): Promise<void> {
    const { etcdMemberId, services } = this.#machine;
    try {
      if (!etcdMemberId) throw new Error('failed to get local etcd member ID');
      await removeOwnMember(this.#machine, etcdMemberId);
    } catch (error) {
      throw new Error(`failed to leave cluster: ${messageOf(error)}`, { cause: error });
    }
    this.#givenUp = true;
    await services.etcd.stop();
    services.etcd.enter('Finished', 'Service finished successfully');
    rmSync(dataFolder, { recursive: true, force: true });
    this.#command = this.#bootstrap = this.#machine.etcdMemberId = undefined;
  }

  /** Returns the flags of a first start. */
  async #prepare(): Promise<Flags> {
    const machine = this.#machine;
    if (!this.#bootstrap) {
      const joining = { 'initial-cluster': await addLearner(machine, this.#peerUrl) };
      return { ...joining, 'initial-cluster-state': 'existing' };
    }
    const alone = { 'initial-cluster': `${machine.hostname}=${this.#peerUrl}` };
    if (this.#bootstrap.recover) await this.#restore({ ...alone, 'skip-hash-check': this.#bootstrap.skipHashCheck });
    return alone;
  }

  async #restore(options: Flags): Promise<void> {
    const { hostname: name, services } = this.#machine;
    const flags = { ...options, name, 'data-dir': dataFolder, 'initial-advertise-peer-urls': this.#peerUrl };
    try {
      await run([etcdctl, 'snapshot', 'restore', recoverySnapshot, ...toFlags(flags, [])]);
    } catch (error) {
      this.#givenUp = true;
      const reason = messageOf(error).split('\n').at(-1) ?? '';
      services.etcd.enter('Failed', `Failed to run pre stage: error recovering from the snapshot: ${reason}`);
      throw error;
    }
    rmSync(recoverySnapshot);
  }

  #commandWith(first: Flags): string[] {
    const { hostname, addresses, config } = this.#machine;
    const flags = {
      ...first,
      name: hostname,
      'data-dir': dataFolder,
      'listen-peer-urls': 'https://0.0.0.0:2380',
      'listen-client-urls': clientUrl('0.0.0.0'),
      'initial-advertise-peer-urls': this.#peerUrl,
      'advertise-client-urls': clientUrl(addresses[0] ?? ''),
      ...transportSecurity(''),
      ...transportSecurity('peer-'),
      'experimental-watch-progress-notify-interval': '5s',
      // The lab's processors are busy, and its hosts keep unsynced writes when they lose power.
      'heartbeat-interval': 150,
      'election-timeout': 1500,
      'unsafe-no-fsync': true,
    };
    return [`${runtimeFolder}/bin/etcd`, ...toFlags(flags, asExtras(config.cluster.etcd.extraArgs))];
  }
}
