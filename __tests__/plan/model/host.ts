// One machine: its disk, its service, and what a survey sees of them.
import type {
  Absence,
  Assignment,
  Difference,
  Facts,
  FirstStart,
  RestoreMark,
  Secrets,
} from '../../../src/cluster/distribution.ts';
import type { Role } from '../../../src/cluster/spec.ts';
import type { Datastore, Member } from './datastore.ts';

/** The marker, the configuration and the unit. */
export interface Files {
  cluster: string;
  name: string;
  role: Role;
  nodeIp: string;
  vip?: string;
  joined: boolean;
  firstStart?: FirstStart;
  server?: string;
  authority?: string;
  secrets: Secrets;
  /** How the files differ from the settings. */
  drift: Difference[];
  /** Another installer wrote them, or the marker was deleted. */
  unmarked?: boolean;
  // Only Talos has these in its configuration.
  version?: string;
  restore?: RestoreMark;
  forcesNewCluster?: boolean;
}

export interface Service {
  version: string;
  files: Files;
  /** `starting` until time has passed; then `waiting` for the cluster, if it must. */
  state: 'starting' | 'waiting' | 'active';
  /** The host has not run this version before. */
  isNew: boolean;
  /** A kubelet registers once in its life. */
  registered?: boolean;
}

export class Host {
  powered = true;
  binary?: string;
  files?: Files;
  enabled = false;
  held = false;
  service?: Service;
  lastVersion?: string;
  /** `members` is the member list that this host last received. */
  etcd?: { store: Datastore; memberId: string; members: Member[]; tombstone?: boolean };
  /** The authority that signed its agent's certificates. */
  trusts?: string;
  password?: string;
  restore?: RestoreMark;
  hooksDone: string[] = [];
  setupTasks: string[] = [];

  // Faults, for a test to set.
  absence?: Absence;
  preflightErrors: string[] = [];
  overrides: Partial<Facts> = {};
  /** Its etcd or its API server cannot be reached, although its service runs. */
  broken?: 'etcd' | 'api';
  crashes: (files: Files) => boolean = () => false;

  constructor(
    readonly name: string,
    public address: string,
  ) {}

  get holds(): Facts['holds'] {
    if (!this.files) return 'nothing';
    if (this.files.role === 'control-plane' ? this.etcd : this.trusts) return 'data';
    return this.files.joined ? 'lost-data' : 'unfinished';
  }

  get hasMoved() {
    return this.etcd !== undefined && this.files?.nodeIp !== this.address;
  }

  start() {
    this.held = false;
    const { files, binary: version, lastVersion } = this;
    if (files && version) this.service ??= { version, files, state: 'starting', isNew: version !== lastVersion };
  }

  stop() {
    this.service = undefined;
  }

  /** As k3s's own script does it, which leaves the node's password. */
  uninstall() {
    this.binary = this.files = this.service = this.lastVersion = this.etcd = this.trusts = this.restore = undefined;
    this.enabled = this.held = false;
    this.hooksDone = [];
  }

  facts(): Facts {
    const { name, address, files, etcd } = this;
    const isServer = files?.role === 'control-plane';
    return {
      hostName: name,
      machineId: `id-${name}`,
      nodeIp: address,
      addresses: [`${address}/24`],
      subnets: ['192.0.2.0/24'],
      preflightWarnings: [],
      vipAnswers: false,
      labels: {},
      certificateExpired: false,
      setupTasks: [...this.setupTasks],
      hooksDone: [...this.hooksDone],
      holds: this.holds,
      installedAs: files?.role,
      marker: files && !files.unmarked ? { cluster: files.cluster, name: files.name, vip: files.vip } : undefined,
      foreign: files?.unmarked ? { name: files.name, obstacles: [] } : undefined,
      touched: [files, this.binary, this.restore].some(Boolean),
      restore: this.restore,
      usesSqlite: etcd?.store.lone === true,
      authority: etcd?.store.contents.authority ?? this.trusts,
      secrets: isServer ? (etcd?.store.contents.secrets ?? files.secrets) : undefined,
      version: this.binary,
      running: this.service?.state === 'active',
      founding: files?.firstStart === 'found',
      ...this.overrides,
    };
  }

  differences({ name, version }: Assignment): Difference[] {
    const { files, service } = this;
    const found: Difference[] = [];
    const note = (what: string, effect: Difference['effect']) => found.push({ what, effect });
    if (this.binary !== version) {
      found.push({ what: `k3s ${version} is missing`, effect: 'restart', needsDelivery: true });
    }
    if (!files || this.holds !== 'data') return found;

    if (this.hasMoved) note(`node-ip (${files.nodeIp})`, 'rejoin');
    if (files.name !== name || files.nodeIp !== this.address) note('config.yaml differs', 'restart');
    if (!files.joined || files.unmarked) note('the marker differs', 'live');
    if (!this.enabled) note('the service is not enabled', 'live');
    if (service?.state === 'active' && loadedAtStart(service.files) !== loadedAtStart(files)) {
      note('the service still runs an older configuration', 'restart');
    }
    return [...found, ...files.drift];
  }
}

function loadedAtStart({ name, nodeIp, drift }: Files) {
  return JSON.stringify([name, nodeIp, drift.filter(({ effect }) => effect === 'restart')]);
}
