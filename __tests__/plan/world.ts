// A cluster as plain data, behind the interface that every distribution has. The survey and the plan are the real ones.
import type { KubernetesApi } from '../../src/cluster/api/kubernetes.ts';
import type { Absence, Difference, Distribution, Facts, NodeHandle } from '../../src/cluster/distribution.ts';
import { planUp } from '../../src/cluster/plan/plan.ts';
import type { ClusterRecord } from '../../src/cluster/record.ts';
import type { ClusterSpec, NodeSpec, Role } from '../../src/cluster/spec.ts';
import { takeSurvey } from '../../src/cluster/survey.ts';
import { Progress } from '../../src/system/progress.ts';
import { Redactor } from '../../src/system/redaction.ts';

export const VERSION = 'v1.34.3+k3s1';
export const VIP = '192.0.2.10';
export const LIVE_SECRETS = { token: 'live' };
export const ADDRESSES = {
  cp1: '192.0.2.11',
  cp2: '192.0.2.12',
  cp3: '192.0.2.13',
  cp4: '192.0.2.14',
  cp5: '192.0.2.15',
  w1: '192.0.2.21',
  w2: '192.0.2.22',
};
export type Name = keyof typeof ADDRESSES;
export const USUAL: Name[] = ['cp1', 'cp2', 'cp3', 'w1', 'w2'];

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

interface Host {
  facts: Mutable<Facts>;
  absence?: Absence;
  differences: Difference[];
  unfit: string[];
  etcdClusterId: string;
  /** Its etcd or its API server cannot be reached, although its service runs. */
  broken?: 'etcd' | 'api';
}

const roleOf = (name: string): Role => (name.startsWith('cp') ? 'control-plane' : 'worker');

export function listed(name: Name, more: Partial<NodeSpec> = {}): NodeSpec {
  return {
    role: roleOf(name),
    address: ADDRESSES[name],
    port: 22,
    user: 'root',
    away: false,
    labels: {},
    taints: [],
    ...more,
  };
}

export function emptyHost(name: Name): Host {
  const nodeIp = ADDRESSES[name];
  const machine = {
    hostName: name,
    machineId: `id-${name}`,
    nodeIp,
    addresses: [`${nodeIp}/24`],
    subnets: ['192.0.2.0/24'],
  };
  const quiet = { cautions: [], chores: [], hooksDone: [], vipAnswers: false, labels: {} };
  return {
    facts: { ...machine, ...quiet, holds: 'nothing', running: false, founding: false, certificateExpired: false },
    differences: [{ what: 'k3s is missing', effect: 'restart', needsDelivery: true }],
    unfit: [],
    etcdClusterId: 'etcd-1',
  };
}

export function nodeObject(name: string, address: string, managed = true) {
  const annotation = { format: 1, address, port: 22, user: 'root', labels: ['homelab-k8s/cluster'], taints: [] };
  return {
    metadata: {
      name,
      resourceVersion: '1',
      labels: {
        ...(managed && { 'homelab-k8s/cluster': 'homelab' }),
        ...(roleOf(name) === 'control-plane' && { 'node-role.kubernetes.io/control-plane': 'true' }),
      },
      annotations: managed ? { 'homelab-k8s/node': JSON.stringify(annotation) } : {},
    },
    status: {
      addresses: [{ type: 'InternalIP', address }],
      conditions: [{ type: 'Ready', status: 'True' }],
      nodeInfo: { kubeletVersion: VERSION, machineID: `id-${name}` },
    },
  };
}

export class World {
  hosts = Object.fromEntries(Object.keys(ADDRESSES).map((name) => [name, emptyHost(name as Name)])) as Record<
    Name,
    Host
  >;
  members: { id: string; node: string; address: string; learner: boolean }[] = [];
  nodes: ReturnType<typeof nodeObject>[] = [];
  record?: ClusterRecord;
  storedSecrets?: Record<string, string>;
  spec: Mutable<ClusterSpec>;
  /** What was done to the hosts, in order. */
  actions: string[] = [];
  afterAction: (action: string) => void = () => undefined;

  constructor(names = USUAL) {
    const network = {
      cni: 'flannel' as const,
      disabled: [],
      hostNeeds: [],
      apiNames: [],
      podCidrs: ['10.42.0.0/16'],
      serviceCidrs: ['10.43.0.0/16'],
    };
    const nodes = names.map((name) => listed(name));
    this.spec = { name: 'homelab', nodes, vip: { address: VIP, managed: true }, absent: [], hooks: [], ...network };
  }

  static healthy(names = USUAL) {
    const world = new World(names);
    for (const name of names) world.join(name);
    const known = names.map((name) => ({
      name,
      role: roleOf(name),
      address: ADDRESSES[name],
      port: 22,
      nodeIp: ADDRESSES[name],
    }));
    world.record = { clusterId: 'cluster-1', authority: 'ca-1', nodes: known };
    return world;
  }

  join(name: Name) {
    const role = roleOf(name);
    const marker = { cluster: 'homelab', name, vip: role === 'control-plane' ? VIP : undefined };
    this.set(name, { holds: 'data', installedAs: role, marker, authority: 'ca-1', version: VERSION, running: true });
    this.hosts[name].differences = [];
    this.nodes.push(nodeObject(name, ADDRESSES[name]));
    if (role === 'worker') return;
    this.set(name, { secrets: LIVE_SECRETS });
    this.members.push({ id: String(this.members.length + 1), node: name, address: ADDRESSES[name], learner: false });
  }

  set(name: Name, facts: Partial<Facts>) {
    Object.assign(this.hosts[name].facts, facts);
  }

  powerOff(...names: Name[]) {
    for (const name of names) this.hosts[name].absence = { kind: 'silent', cause: 'no route to host' };
  }

  wipe(...names: Name[]) {
    for (const name of names) this.hosts[name] = emptyHost(name);
  }

  differ(names: Name[], effect: Difference['effect'] = 'restart', what = 'config.yaml differs') {
    for (const name of names) this.hosts[name].differences.push({ what, effect });
  }

  list(...nodes: (Name | NodeSpec)[]) {
    this.spec.nodes = nodes.map((node) => (typeof node === 'string' ? listed(node) : node));
  }

  get cluster() {
    const redactor = new Redactor();
    const silent = { beginPhase: () => undefined, endPhase: () => undefined, line: () => undefined };
    const run = {
      redactor,
      progress: new Progress(silent, redactor),
      signal: new AbortController().signal,
      timeoutMs: 300,
    };
    const distribution: Distribution = {
      pinnedVersion: 'v1.36.5+k3s1',
      chooseSecrets: (stored) => stored ?? { token: 'new' },
      forget: async () => undefined,
      observe: async ({ address }) => {
        const name = (Object.keys(ADDRESSES) as Name[]).find((one) => ADDRESSES[one] === address) as Name;
        const { absence, facts } = this.hosts[name];
        return absence ? { absence } : { facts: { ...facts }, handle: this.handleOf(name) };
      },
    };
    return { spec: this.spec, run, distribution };
  }

  survey() {
    return takeSurvey(this.cluster, { record: this.record, secrets: this.storedSecrets });
  }

  /** Each stage as one line, such as "join cp3 + join w1". Uploads are left out. */
  async plan() {
    const { survey } = await this.survey();
    const plan = planUp(this.spec, survey);
    const text = (list: readonly { subject: string; message: string }[]) =>
      list.map(({ subject, message }) => `${subject}: ${message}`).join('\n');
    const stages = plan.stages
      .map((stage) => stage.filter(({ verb }) => verb !== 'install').map(({ verb, subject }) => `${verb} ${subject}`))
      .filter((stage) => stage.length > 0)
      .map((stage) => stage.join(' + '));
    return {
      ...plan,
      survey,
      stages,
      refusals: text(plan.refusals),
      errors: text(plan.errors),
      findings: text(plan.findings),
    };
  }

  private runsEtcd(name: string) {
    const host = this.hosts[name as Name];
    return host !== undefined && !host.absence && host.facts.running && host.facts.holds === 'data';
  }

  private votes(name: Name) {
    const voters = this.members.filter(({ learner }) => !learner).map(({ node }) => node);
    return (
      voters.includes(name) &&
      this.runsEtcd(name) &&
      voters.filter((node) => this.runsEtcd(node)).length * 2 > voters.length
    );
  }

  private handleOf(name: Name): NodeHandle {
    const host = this.hosts[name];
    const act = (verb: string) => async () => {
      this.actions.push(`${verb} ${name}`);
      this.afterAction(`${verb} ${name}`);
    };
    const reach = (part: 'etcd' | 'api', works: boolean) => {
      if (!works || host.broken === part) throw new Error('connection refused');
    };
    const get = async (path: string) => {
      if (path === '/api/v1/nodes') return { items: this.nodes };
      if (path.endsWith('/kube-system')) return { metadata: { uid: 'cluster-1' } };
      if (path.includes('/kube-node-lease/')) return { spec: { renewTime: new Date().toISOString() } };
      return this.nodes.find(({ metadata }) => path === `/api/v1/nodes/${metadata.name}`);
    };
    const nothing = async () => undefined;
    const api = {
      get,
      find: get,
      create: nothing,
      patch: nothing,
      delete: nothing,
      assertReady: async () => reach('api', this.votes(name)),
    };
    const etcd = {
      status: async () => (
        reach('etcd', this.runsEtcd(name)),
        { etcdClusterId: host.etcdClusterId, voting: this.votes(name) }
      ),
      members: async () => (reach('etcd', this.runsEtcd(name)), this.members),
      remove: act('remove-member'),
    };
    return {
      preflight: () => host.unfit,
      compare: () => host.differences,
      ...{ download: nothing, prepare: act('prepare'), runHook: act('hook'), deliver: act('deliver') },
      ...{ configure: act('configure'), revert: act('revert'), start: act('start') },
      restart: () => act('restart')().then(() => new Date(0)),
      assertRunning: async () => {
        if (!host.facts.running) throw new Error('k3s is activating');
      },
      journal: async () => `the journal of ${name}`,
      controlPlane: async () => ({
        api: api as unknown as KubernetesApi,
        etcd,
        authority: 'ca-1',
        credentials: { ca: '', cert: '', key: '' },
      }),
    };
  }
}
