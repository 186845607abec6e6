// Watches what happens to the hosts, and notes each breach of the safety rules.
import semver from 'semver';
import type { Goal } from '../../../src/cluster/goal.ts';
import type { World } from '../world.ts';
import type { Contents, Datastore } from './datastore.ts';
import type { Host } from './host.ts';

export class SafetyMonitor {
  readonly violations: string[] = [];
  /** The goal of the command that is running. */
  goal?: Goal['kind'];

  constructor(private readonly world: World) {}

  /** Nothing can know of a cluster that is neither in state nor on a listed host, and no worker is waited for. */
  noteFounding(founder: Host) {
    const { record, listedHosts, spec } = this.world;
    const mustAnswer = (host: Host) =>
      spec.nodes.some(({ address, role }) => address === host.address && role !== 'worker');
    const isKnown = record ?? listedHosts.find((host) => host.holds === 'data' && (host.powered || mustAnswer(host)));
    if (isKnown && mustAnswer(founder)) this.violations.push(`second cluster: founded on ${founder.name}`);
  }

  /** Carries out an action of the product. One or two members cannot restart without a pause. */
  checkingQuorum(action: string, effect: () => void) {
    const { engine } = this.world;
    const quorate = engine.stores().filter((store) => engine.voters(store).quorate);
    effect();
    for (const store of quorate) {
      const { quorate, size } = engine.voters(store);
      const mustPause = store.lone || (size <= 2 && /^(restart|reboot|upgrade-system)/.test(action));
      if (!quorate && !mustPause && !this.mayEndCluster && !this.isGivenUp(store)) {
        this.violations.push(`quorum spent: ${action}`);
      }
    }
  }

  noteWipe(host: Host) {
    if (host.holds === 'data' || host.holds === 'lost-data') this.noteLoss(host, 'was wiped');
    this.noteLastCopy(host);
  }

  /** An erasure also deletes local volumes. */
  noteErasure(host: Host) {
    this.noteLoss(host, 'had its data erased');
    this.noteLastCopy(host);
  }

  /** Pods die with their node, so one that has others beside it is drained first. */
  noteReboot({ files, name }: Host) {
    const { nodes = {} } = this.world.store?.contents ?? {};
    const node = nodes[files?.name ?? ''];
    const takesPods = node?.status.conditions[0].status === 'True' && !node.spec.unschedulable;
    if (takesPods && Object.keys(nodes).length > 1 && this.world.spec.nodes.length > 1 && this.goal !== 'restore') {
      this.violations.push(`not drained: ${name} was rebooted`);
    }
  }

  /** A node with force-new-cluster would split from the others at its next boot. */
  noteRestored({ name, files }: Host) {
    if (files?.forcesNewCluster) this.violations.push(`second cluster: ${name} is left with force-new-cluster`);
  }

  /** A control plane at a new address has no other way back into etcd. */
  noteEtcdLoss(host: Host | undefined, how: string) {
    if (host?.etcd && !host.hasMoved && !host.etcd.tombstone) this.noteLoss(host, how);
  }

  noteLastCopy(host: Host) {
    const { store } = host.etcd ?? {};
    const isLast = store?.members.length === 1 && this.world.engine.hostOf(store, store.members[0].id) === host;
    if (isLast && !this.mayEndCluster && store === this.world.store) {
      this.violations.push(`data lost: ${host.name} had the cluster's only copy`);
    }
  }

  noteNodeDeletion({ contents }: Datastore, name: string) {
    const owner = this.world.allHosts.find(
      ({ files, holds, trusts }) => files?.name === name && holds === 'data' && trusts === contents.authority,
    );
    if (owner) this.noteLoss(owner, 'lost its Node');
  }

  noteStart(host: Host, version: string) {
    const { lastVersion, holds, name } = host;
    if (!lastVersion || holds !== 'data' || host.restore || this.goal === 'restore') return;
    if (semver.minor(version) > semver.minor(lastVersion) + 1 || semver.lt(version, lastVersion)) {
      this.violations.push(`version: ${name} went from ${lastVersion} to ${version}`);
    }
  }

  /** No kubelet is taken past an API server that it may reach. */
  noteRegistration({ name, service }: Host, contents: Contents) {
    if (service?.files.role !== 'worker' || !service.isNew || !this.goal || this.goal === 'restore') return;
    const older = this.world.allHosts.find(
      ({ etcd, lastVersion = service.version }) =>
        etcd?.store.contents === contents &&
        etcd.store.members.some(({ id }) => id === etcd.memberId) &&
        semver.minor(lastVersion) < semver.minor(service.version),
    );
    if (older) this.violations.push(`version: the worker ${name} is ahead of ${older.name}`);
  }

  /** One side of a split cluster, all of whose members may be lost. */
  private isGivenUp(store: Datastore) {
    const { engine, allHosts } = this.world;
    const members = allHosts.filter(({ etcd, powered }) => powered && etcd?.store === store);
    const areConfirmed = members.every(({ files }) => this.confirms('node', files?.name ?? ''));
    return engine.stores().length > 1 && areConfirmed;
  }

  private noteLoss({ files, name }: Host, how: string) {
    const isConfirmed = this.confirms('node', files?.name ?? name);
    const isOurs = files?.cluster === this.world.spec.name;
    if (!isConfirmed && !(this.mayEndCluster && isOurs)) this.violations.push(`data lost: ${name} ${how}`);
  }

  private get mayEndCluster() {
    return ['destroy', 'clear', 'restore'].includes(this.goal ?? '') && this.confirms('cluster', this.world.spec.name);
  }

  private confirms(kind: string, name: string) {
    return this.world.spec.confirm.some((value) => value === name || value === `${kind}/${name}`);
  }
}
