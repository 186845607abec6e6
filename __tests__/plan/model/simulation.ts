// What etcd and the kubelets do by themselves as time passes, under any distribution.
import { copyOf, type Contents, type Datastore } from './datastore.ts';
import type { Host } from './host.ts';
import type { SafetyMonitor } from './safety-monitor.ts';

export abstract class Simulation {
  protected clusters = 0;
  protected serial = 0;

  constructor(
    protected readonly hosts: () => Host[],
    protected readonly safety: SafetyMonitor,
  ) {}

  /** Its etcd answers, with or without a leader. */
  runsEtcd({ service, etcd, address }: Host) {
    const own = etcd?.members.find(({ id }) => id === etcd.memberId);
    return service !== undefined && service.state !== 'starting' && own?.address === address;
  }

  hostOf(store: Datastore, memberId: string) {
    return this.hosts().find(({ etcd }) => etcd?.store === store && etcd.memberId === memberId);
  }

  voters(store: Datastore) {
    const voters = store.members.filter(({ learner }) => !learner);
    const up = voters.flatMap(({ id }) => this.hostOf(store, id) ?? []).filter((host) => this.runsEtcd(host));
    return { size: voters.length, up, quorate: up.length * 2 > voters.length };
  }

  votes(host: Host) {
    const voters = host.etcd && this.voters(host.etcd.store);
    return voters?.quorate === true && voters.up.includes(host);
  }

  stores() {
    return [...new Set(this.hosts().flatMap(({ etcd }) => etcd?.store ?? []))];
  }

  /** Long enough for all that can happen to have happened. */
  settle() {
    for (let round = 0; round < 3; round++) for (const host of this.hosts()) this.advance(host);
    for (const store of this.stores()) this.noteHeartbeats(store);
  }

  /** Makes the host the one member of an etcd cluster with these contents. */
  seed(host: Host, contents: Contents, etcdClusterId = `etcd-${++this.serial}`) {
    this.enrol(host, { etcdClusterId, members: [], contents: copyOf(contents) });
  }

  protected abstract advance(host: Host): void;

  /** The cluster that its kubelet reaches. */
  protected abstract storeServing(host: Host): Datastore | undefined;

  protected enrol(host: Host, store: Datastore, memberId = String(++this.serial)) {
    store.members.push({ id: memberId, node: host.files?.name ?? '', address: host.address, learner: false });
    host.etcd = { store, memberId, members: copyOf(store.members) };
    host.trusts = store.contents.authority;
  }

  private noteHeartbeats(store: Datastore) {
    const calling = this.hosts().filter((host) => host.service?.registered && this.storeServing(host) === store);
    for (const [name, { status }] of Object.entries(store.contents.nodes)) {
      const calls = calling.some(({ service }) => service?.files.name === name);
      if (calls) store.contents.heartbeats[name] = Date.now();
      status.conditions = [{ type: 'Ready', status: calls ? 'True' : 'Unknown' }];
    }
  }
}
