// The model: simulated hosts that the real commands act on, and what a test can do to them between commands.
import type { KubernetesApi } from '../../src/cluster/api/kubernetes.ts';
import type { Backup } from '../../src/cluster/backup.ts';
import type { Assignment, Difference, Distribution, Facts, Secrets } from '../../src/cluster/distribution.ts';
import type { Goal } from '../../src/cluster/goal.ts';
import type { MachineManager, MachineRecords } from '../../src/cluster/machines/manager.ts';
import type { PlatformSpec } from '../../src/cluster/platform/add-on.ts';
import type { ClusterRecord } from '../../src/cluster/record.ts';
import type { ClusterSpec, NodeSpec } from '../../src/cluster/spec.ts';
import type { StorageGuard } from '../../src/cluster/storage-guard.ts';
import { per } from './distributions.ts';
import { MemoryBackupStore } from './model/backup-store.ts';
import { FakePlatformRunner, NO_ADD_ONS } from './model/platform-runner.ts';
import { Process } from './model/process.ts';
import { assess, linesOf, runCommand, type CommandName, type Options } from './model/session.ts';
import { MemoryStateStore } from './model/state-store.ts';
import { k3s } from './model/k3s-distribution.ts';
import type { Simulation } from './model/simulation.ts';
import { ADDRESSES, establish, listed, NAMES, specOf, USUAL, type Name } from './model/fixtures.ts';
import type { Files, Host } from './model/host.ts';
import { SafetyMonitor } from './model/safety-monitor.ts';
import { talos } from './model/talos/distribution.ts';

export * from './model/fixtures.ts';

/** How a distribution is modelled. */
export interface DistributionModel {
  Host: typeof Host;
  Simulation: new (hosts: () => Host[], safety: SafetyMonitor) => Simulation;
  distributionOf(world: World): Distribution;
  /** Makes the host a healthy node, without the product. */
  establish(world: World, host: Host, node: NodeSpec, assignment: Assignment, founds: boolean): void;
}

export class World {
  readonly distribution = per({ k3s: 'k3s', talos: 'talos' });
  readonly model = per({ k3s, talos });
  readonly hosts = Object.fromEntries(NAMES.map((name) => [name, this.newHost(name)])) as Record<Name, Host>;
  readonly safety = new SafetyMonitor(this);
  readonly engine = new this.model.Simulation(() => this.allHosts, this.safety);
  readonly state = new MemoryStateStore(this);
  readonly backupStore = new MemoryBackupStore(this);
  readonly backups = this.backupStore.added;
  platformRunner = new FakePlatformRunner(this);
  /** The process of the command that is running. */
  process = new Process();
  spec: { -readonly [Key in keyof ClusterSpec]: ClusterSpec[Key] };
  /** The add-ons in the settings. */
  platform: PlatformSpec = NO_ADD_ONS;
  /** The few settings that commands read themselves. */
  settings: Record<string, unknown> = { 'state-backend': 's3://state' };
  /** Addresses and names at which the runner cannot reach the API, such as a VIP that nothing announces. */
  unreachable: string[] = [];
  /** The secrets in the settings. */
  givenSecrets?: Secrets;
  /** `talos-version` in the settings. */
  systemVersion?: string;
  /** The SSH host keys that a connection pins. */
  hostKeys: Record<string, string> = {};
  /** The addresses for which a command has accepted a new host key. */
  readonly newKeysExpected: string[] = [];
  lastRestored?: Backup;
  guards: StorageGuard[] = [];
  /** Wraps each control plane's API, for a test that needs more of it than the model has. */
  extendApi = (api: KubernetesApi) => api;
  /** The client certificate that the control planes hand out. */
  adminCertificate = '';
  etcdVersion = '3.6.5';
  /** It may throw, to fail the action. */
  beforeAction: (action: string) => unknown = () => undefined;
  afterAction: (action: string) => unknown = () => undefined;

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

  get record() {
    return this.state.saved.record;
  }

  set record(record: ClusterRecord | undefined) {
    this.state.saved = { ...this.state.saved, record };
  }

  get storedSecrets() {
    const { secrets = {} } = this.state.saved;
    return Object.keys(secrets).length > 0 ? secrets : undefined;
  }

  set storedSecrets(secrets: Secrets | undefined) {
    this.state.saved = { ...this.state.saved, secrets };
  }

  get violations() {
    return this.safety.violations;
  }

  // What happens to the machines and the settings.

  list(...nodes: (Name | NodeSpec)[]) {
    this.spec.nodes = nodes.map((node) => (typeof node === 'string' ? listed(node) : node));
  }

  /** Overrides facts that the model does not simulate. */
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
    this.state.lose();
  }

  protected newHost(name: Name, address = ADDRESSES[name]) {
    return new this.model.Host(name, address);
  }

  private each(names: Name[], change: (host: Host) => unknown) {
    for (const name of names) change(this.hosts[name]);
    this.engine.settle();
  }

  // The commands. Each resolves to an Outcome.

  up(options?: Options) {
    return this.command('up', options);
  }

  /** With `['all']`, the cluster is wiped and made again. */
  rebuild(nodes: readonly string[], options?: Options) {
    return this.command('rebuild', { ...options, nodes });
  }

  /** `snapshot` is a backup, or what the input of that name would be. */
  restore(snapshot: Backup | string | undefined, options?: Options) {
    if (typeof snapshot === 'object') this.backupStore.put('monday', snapshot);
    return this.command('restore', { ...options, snapshot: typeof snapshot === 'object' ? 'monday' : snapshot });
  }

  command(name: CommandName, options: Options = {}) {
    return runCommand(this, name, options);
  }

  /** Runs the command that has this goal. For `clear`, that is only the first half of `rebuild` with `nodes: all`. */
  async pursue(goal: Goal, options?: Options) {
    if (goal.kind === 'rebuild') return this.rebuild(goal.nodes, options);
    if (goal.kind === 'restore') return this.restore(goal.source.backup ?? goal.source.name, options);
    return this.command(goal.kind === 'clear' ? 'wipeAll' : goal.kind, options);
  }

  /** The goal of restoring a backup, or the data of the control plane of that name. */
  restoring(from: Backup | string): Goal {
    if (typeof from !== 'string') this.lastRestored = from;
    const source = typeof from === 'string' ? { name: from } : { name: 'monday', backup: from };
    return { kind: 'restore', source, at: '' };
  }

  /** Resolves to a backup that is not in the store. */
  async backUp() {
    await this.command('backup');
    const taken = this.backups.pop();
    if (!taken) throw new Error('no backup was taken');
    return taken.backup;
  }

  /** The plan for the nodes, with each stage as one line, such as "join cp3 + join w1". Uploads are left out. */
  async plan(confirm: string[] = [], goal: Goal = { kind: 'up' }) {
    this.spec.confirm = confirm;
    const { survey, plan } = await assess(this, goal);
    const stages = plan.stages
      .map((stage) => stage.filter(({ verb }) => verb !== 'install').map(({ verb, subject }) => `${verb} ${subject}`))
      .filter((stage) => stage.length > 0)
      .map((stage) => stage.join(' + '));
    const { refusals, errors, findings } = plan;
    return {
      ...plan,
      survey,
      stages,
      refusals: linesOf(refusals),
      errors: linesOf(errors),
      findings: linesOf(findings),
    };
  }

  // For the fake ports.

  get run() {
    return this.process.run;
  }

  /** Only a world with VMs has it. */
  machineManagerWith?(records: MachineRecords): MachineManager;

  assertReaches(host: Host) {
    this.process.assertAlive();
    if (!host.powered || !this.allHosts.includes(host)) throw new Error('no route to host');
  }

  /** Every change that the product makes goes through here. */
  act(action: string, effect: () => unknown) {
    this.run.signal.throwIfAborted();
    this.beforeAction(action);
    this.safety.checkingQuorum(action, effect);
    this.afterAction(action);
    this.process.record(action);
  }
}
