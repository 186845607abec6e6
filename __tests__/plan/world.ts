// Hosts that change as the real survey, plan and execution act on them, and what a test can do to them in between.
import { takeBackup, type Backup, type BackupTrigger } from '../../src/cluster/backup.ts';
import type { Assignment, Difference, Distribution, Facts, Secrets } from '../../src/cluster/distribution.ts';
import type { Goal } from '../../src/cluster/goal.ts';
import type { ClusterRecord } from '../../src/cluster/record.ts';
import type { ClusterSpec, NodeSpec } from '../../src/cluster/spec.ts';
import type { StorageGuard } from '../../src/cluster/storage.ts';
import { recordedRun } from '../support/run.ts';
import { per } from './distributions.ts';
import { preview, runCommand, assessmentOf, type Options } from './model/commands.ts';
import { k3s } from './model/distribution.ts';
import type { Engine } from './model/engine.ts';
import { ADDRESSES, establish, listed, NAMES, specOf, USUAL, type Name } from './model/homelab.ts';
import type { Files, Host } from './model/host.ts';
import { Referee } from './model/referee.ts';
import { talos } from './model/talos/distribution.ts';

export * from './model/homelab.ts';

const UP: Goal = { kind: 'up' };

/** How a distribution is modelled. */
export interface Flavour {
  Host: typeof Host;
  Engine: new (hosts: () => Host[], referee: Referee) => Engine;
  distributionOf(world: World): Distribution;
  /** Makes the host a healthy node, without the product. */
  establish(world: World, host: Host, node: NodeSpec, assignment: Assignment, founds: boolean): void;
}

export class World {
  readonly distribution = per({ k3s: 'k3s', talos: 'talos' });
  readonly flavour = per({ k3s, talos });
  readonly hosts = Object.fromEntries(NAMES.map((name) => [name, this.newHost(name)])) as Record<Name, Host>;
  readonly referee = new Referee(this);
  readonly engine = new this.flavour.Engine(() => this.allHosts, this.referee);
  readonly backups: { trigger: BackupTrigger; backup: Backup }[] = [];
  spec: { -readonly [Key in keyof ClusterSpec]: ClusterSpec[Key] };
  record?: ClusterRecord;
  storedSecrets?: Secrets;
  /** Those in the settings. */
  givenSecrets?: Secrets;
  /** `talos-version` in the settings. */
  systemVersion?: string;
  lastRestored?: Backup;
  guards: StorageGuard[] = [];
  etcdVersion = '3.6.5';
  /** It may throw, to fail the action. */
  beforeAction: (action: string) => unknown = () => undefined;
  afterAction: (action: string) => unknown = () => undefined;
  private run = {
    actions: [] as string[],
    killer: new AbortController(),
    killAfter: undefined as Options['killAfter'],
    distribution: undefined as Distribution | undefined,
  };
  private runs = 0;

  constructor(names = USUAL) {
    this.spec = specOf(names);
  }

  static healthy(names = USUAL, version?: string) {
    const world = new World(names);
    establish(world, version);
    return world;
  }

  get allHosts() {
    return Object.values(this.hosts);
  }

  get listedHosts() {
    return this.allHosts.filter(({ address }) => this.spec.nodes.some((node) => node.address === address));
  }

  /** The datastore of the listed control planes. */
  get store() {
    const stores = [...this.listedHosts, ...this.allHosts].flatMap(({ etcd }) => etcd?.store ?? []);
    return stores.find((store) => this.engine.voters(store).quorate) ?? stores[0];
  }

  get violations() {
    return this.referee.violations;
  }

  // What happens to the machines and the settings.

  list(...nodes: (Name | NodeSpec)[]) {
    this.spec.nodes = nodes.map((node) => (typeof node === 'string' ? listed(node) : node));
  }

  /** Facts that the model has no cause for. */
  set(name: Name, facts: Partial<Facts>) {
    Object.assign(this.hosts[name].overrides, facts);
  }

  /** Changes files that the service has already loaded. */
  edit(name: Name, change: Partial<Files>) {
    const host = this.hosts[name];
    host.files &&= { ...host.files, ...change };
    if (host.service) host.service.files = { ...host.service.files, ...change };
  }

  differ(names: Name[], effect: Difference['effect'] = 'restart', more: Partial<Difference> = {}) {
    for (const name of names) this.edit(name, { drift: [{ what: 'config.yaml differs', effect, ...more }] });
  }

  stop(...names: Name[]) {
    this.each(names, (host) => host.stop());
  }

  powerOff(...names: Name[]) {
    this.each(names, (host) => Object.assign(host, { powered: false, service: undefined }));
  }

  powerOn(...names: Name[]) {
    this.each(names, (host) => {
      if (!host.powered && host.enabled) host.start();
      host.powered = true;
    });
  }

  /** A freshly installed system. */
  wipe(...names: Name[]) {
    this.each(names, ({ name, address }) => (this.hosts[name as Name] = this.newHost(name as Name, address)));
  }

  unmountData(...names: Name[]) {
    this.each(names, (host) => Object.assign(host, { etcd: undefined, trusts: undefined }).stop());
  }

  /** The host reboots at a new address, and is listed there. */
  move(name: Name, address: string) {
    const old = this.hosts[name].address;
    this.powerOff(name);
    this.hosts[name].address = address;
    this.spec.nodes = this.spec.nodes.map((node) => (node.address === old ? { ...node, address } : node));
    this.powerOn(name);
  }

  /** Whoever runs Talos has a copy of the secrets, and gives it. */
  loseState() {
    if (this.distribution === 'talos') this.givenSecrets ??= this.storedSecrets;
    this.record = this.storedSecrets = undefined;
  }

  protected newHost(name: Name, address = ADDRESSES[name]) {
    return new this.flavour.Host(name, address);
  }

  private each(names: Name[], change: (host: Host) => unknown) {
    for (const name of names) change(this.hosts[name]);
    this.engine.settle();
  }

  // The commands.

  plan(confirm: string[] = [], goal = UP) {
    return preview(this, goal, confirm);
  }

  up(options: Options = {}) {
    return runCommand(this, UP, options);
  }

  pursue(goal: Goal, options: Options = {}) {
    const at = new Date(++this.runs * 60_000).toISOString();
    return runCommand(this, goal.kind === 'restore' ? { ...goal, at } : goal, options);
  }

  async backUp() {
    const { survey, controlPlane } = await assessmentOf(this, UP);
    return takeBackup(this.cluster, survey, controlPlane);
  }

  /** The goal of restoring a backup, or the data of the control plane of that name. */
  restoring(from: Backup | string): Goal {
    if (typeof from !== 'string') this.lastRestored = from;
    const source = typeof from === 'string' ? { name: from } : { name: 'monday', backup: from };
    return { kind: 'restore', source, at: '' };
  }

  // The product's side.

  get cluster() {
    const storeBackup = async (backup: Backup, trigger: BackupTrigger) =>
      this.act(`backup ${trigger}`, () => this.backups.push({ trigger, backup }));
    const run = recordedRun({ signal: this.signal, timeoutMs: 300 });
    const distribution = this.run.distribution ?? this.flavour.distributionOf(this);
    return { spec: this.spec, goal: UP, distribution, guards: this.guards, storeBackup, run };
  }

  get remembered() {
    return { record: this.record, secrets: this.storedSecrets };
  }

  get signal() {
    return this.run.killer.signal;
  }

  beginRun({ kind }: Goal, killAfter: Options['killAfter']) {
    this.referee.goal = kind;
    this.run = {
      actions: [],
      killer: new AbortController(),
      killAfter,
      distribution: this.flavour.distributionOf(this),
    };
    return this.run.actions;
  }

  endRun() {
    this.engine.settle();
    this.referee.goal = undefined;
    this.run = { actions: [], killer: new AbortController(), killAfter: undefined, distribution: undefined };
  }

  assertReaches(host: Host) {
    this.signal.throwIfAborted();
    if (!host.powered || !this.allHosts.includes(host)) throw new Error('no route to host');
  }

  act(action: string, effect: () => unknown) {
    const { actions, killer, killAfter } = this.run;
    killer.signal.throwIfAborted();
    this.beforeAction(action);
    this.referee.sparingQuorum(action, effect);
    actions.push(action);
    this.afterAction(action);
    if (killAfter === action || killAfter === actions.length) killer.abort(new Error('killed'));
  }
}
