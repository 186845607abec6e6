// What the engine needs from a distribution, such as k3s or Talos, and what a distribution reports of a node.
import { z } from 'zod';
import type { Credentials, TlsTarget } from '../system/tls.ts';
import type { Etcd } from './api/etcd.ts';
import type { KubernetesApi } from './api/kubernetes.ts';
import type { DiskImage } from './machines/source.ts';
import type { Hook, NodeSpec, Role } from './spec.ts';

export interface SystemCredentials {
  readonly talosconfig: string;
  readonly secrets: string;
  /** The control planes' version, if one has answered. */
  readonly talosVersion?: string | undefined;
}

/** A cluster's secrets, under the distribution's own names. */
export type Secrets = Readonly<Record<string, string>>;

/** The settings that cannot change on a running cluster, by the names under which the user sets them. */
export type FixedSettings = Readonly<Record<string, string>>;

/** Where a control plane stands in a restore. Once `cleared`, any data that it holds is the restored cluster's. */
export const restoreMark = z.object({
  source: z.string(),
  /** When the restore began. */
  at: z.string(),
  phase: z.enum(['begun', 'cleared', 'restored', 'finished']),
});
export type RestoreMark = z.infer<typeof restoreMark>;

/** An installation that another installer made. */
export interface Foreign {
  readonly name: string;
  /** Why it cannot be adopted. */
  readonly obstacles: readonly string[];
}

/** What this tool writes on a node to record its cluster and name. */
export const marker = z.object({ cluster: z.string(), name: z.string(), vip: z.string().optional() });
export type Marker = z.infer<typeof marker>;

/** A wipe erases the address at which the node is listed, and the settings name no other. */
export interface AddressLoss {
  /** The node's address before it got the static one, if that is known. */
  readonly earlierAddress: string | undefined;
  readonly advice: string;
}

/** What is observed on a node that answers. */
export interface Facts {
  readonly hostName: string;
  readonly machineId: string;
  /** By the node's own clock. */
  readonly bootedAt?: Date;
  /** Every address, with its prefix length. */
  readonly addresses: readonly string[];
  /** The virtual IPs that the node's configuration declares. It may hold one, which is then not its own address. */
  readonly vips?: readonly string[];
  readonly nodeIp: string;
  /** The network that nodeIp is in, and then that of its address in the other family, if it uses one. */
  readonly subnets: readonly string[];
  readonly preflightWarnings: readonly string[];
  /** What somebody has added to the distribution's configuration. It is never removed. */
  readonly overrides?: readonly string[];
  /** What is running out, such as disk space, and cannot be renewed by this tool. */
  readonly hostWarnings?: readonly string[];
  /** Each volume that its configuration declares and that is not mounted, with the reason. */
  readonly volumeFaults?: readonly string[];
  readonly addressLoss?: AddressLoss | undefined;
  /** What must be done on the host: before it joins, or for an add-on. */
  readonly setupTasks: readonly string[];
  readonly hooksDone: readonly string[];
  /** Whether any machine answered this node on a VIP that the node does not have yet. */
  readonly vipAnswers: boolean;
  /** Labels that the distribution needs on this node's Node. */
  readonly labels: Readonly<Record<string, string>>;

  /**
   * `unfinished`: set up, but never started far enough to hold data. `lost-data`: had joined, and its data is gone.
   * `unknown`: it has not finished booting, and until then a disk that holds a cluster may look empty.
   */
  readonly holds: 'nothing' | 'unfinished' | 'data' | 'lost-data' | 'unknown';
  /** The last lines of the boot log, while the node has not finished booting. */
  readonly bootLog?: string | undefined;
  readonly installedAs?: Role;
  readonly marker?: Marker;
  readonly foreign?: Foreign;
  /** This tool has left something on the host, even if only a download. */
  readonly touched: boolean;
  readonly restore?: RestoreMark;
  readonly fixed?: FixedSettings;
  /** The node's data is in SQLite, and not in etcd. */
  readonly usesSqlite: boolean;
  /** Names the certificate authority that the node trusts. */
  readonly authority?: string;
  readonly secrets?: Secrets;
  readonly version?: string;
  readonly running: boolean;
  /** Its service has been started, and has not yet reported ready to systemd. */
  readonly starting?: boolean;
  /** An earlier run chose it to found the cluster. */
  readonly founding: boolean;
  readonly certificateExpired: boolean;
  /** Its etcd data cannot be cleared without its local volumes. */
  readonly volumesGoWithEtcd?: boolean;
  /** The node cannot be stopped. Without etcd data, it joins any cluster that has its secrets. */
  readonly joinsAutomatically?: boolean;
}

/** The facts that all empty hosts share. */
export const EMPTY_HOST = {
  hostName: '',
  machineId: '',
  addresses: [],
  subnets: [],
  preflightWarnings: [],
  setupTasks: [],
  hooksDone: [],
  labels: {},
  holds: 'nothing',
  vipAnswers: false,
  touched: false,
  usesSqlite: false,
  running: false,
  founding: false,
  certificateExpired: false,
} as const satisfies Omit<Facts, 'nodeIp'>;

export interface Absence {
  /** `new-key`: the host key has changed. `gone`: something answers, but not the node that was there. */
  readonly kind: 'away' | 'silent' | 'locked-out' | 'new-key' | 'gone';
  readonly cause: string;
}

export type Observation = { readonly facts: Facts; readonly handle: NodeHandle } | { readonly absence: Absence };

/** What a node needs to know of the rest of the cluster. */
export interface Assignment {
  readonly name: string;
  readonly version: string;
  readonly secrets: Secrets;
  /** The cluster's current values. They are used for the settings that the user leaves out. */
  readonly fixed: FixedSettings;
  /** Unknown until the cluster is founded. */
  readonly authority: string | undefined;
  /** The address of each control plane, the best to join through first. */
  readonly controlPlaneIps: readonly string[];
  readonly subnets: readonly string[];
}

/** How a node differs from its assignment. It names files and keys, never values. */
export interface Difference {
  readonly what: string;
  /**
   * `restart` disturbs the node's part in the cluster, and `reboot` its pods too.
   * `rejoin`: only by leaving etcd and joining it again. `immutable`: only in a new cluster. `impossible`: `what` says why.
   * `unstated`: a foreign node runs with what the settings lack, and `what` has the lines to add to them.
   */
  readonly effect: 'live' | 'restart' | 'reboot' | 'rejoin' | 'immutable' | 'impossible' | 'unstated';
  /** Control planes must agree on this value, so a new one cannot join until the members have the new value. */
  readonly mustMatch?: boolean;
  /** The node lacks something that the runner must download and send. */
  readonly needsDelivery?: boolean;
  /** The difference comes from time passing, as with a certificate that expires, and not from an edit. */
  readonly isCausedByTime?: boolean;
  /** The node needs another system image. That may bring another etcd, and is refused for one of two members. */
  readonly replacesSystem?: boolean;
  /** On a control plane, it may change the manifests from which the built-in objects are made. */
  readonly changesManifests?: boolean;
  /** The distribution's own components that are on in the node's configuration, and will be off. */
  readonly disables?: readonly string[];
}

export interface ControlPlaneAccess {
  readonly api: KubernetesApi;
  readonly etcd: Etcd;
  readonly credentials: Credentials;
  /** Opens a connection to its API server. */
  readonly dial: TlsTarget['dial'];
  readonly authority: string;
  readonly builtIns?: BuiltIns;
  /** How to find out why the VIP does not answer, where kube-vip is not what serves it. */
  readonly vipAdvice?: string;
  /** Throws unless these secrets open the data that etcd holds. */
  assertUnlocks?(secrets: Secrets): Promise<void>;
}

/** Objects that a distribution creates from its manifests, and does not update by itself. */
export interface BuiltIns {
  outdated(): Promise<string[]>;
  refresh(): Promise<void>;
}

export type FirstStart = 'found' | 'join' | 'reset';

/** The operations on one node. The plan decides when they are safe. */
export interface NodeHandle {
  /** Why the host could not become a node. */
  preflight(assignment: Assignment): string[];
  /** The assignment has the node's own version, and `target` is the one that it is to be upgraded to. */
  compare(assignment: Assignment, target: string): Difference[] | Promise<Difference[]>;
  /** Downloads everything that `deliver` might send. It touches only the runner. */
  download?(version: string): Promise<void>;
  prepare?(assignment: Assignment): Promise<void>;
  runHook?(hook: Hook): Promise<void>;
  /** Grows the file system after its disk has grown. A distribution without this method does that at boot. */
  fillDisk?(): Promise<void>;
  deliver?(assignment: Assignment): Promise<void>;
  /** Writes the configuration: for a first start, or else for a node that has joined. */
  configure(assignment: Assignment, firstStart?: FirstStart): Promise<void>;
  /** Writes back the configuration that the survey found. */
  revert(): Promise<void>;
  /** Neither waits for the node to come up. `restart` resolves to the node's own time between the stop and the start. */
  start(): Promise<void>;
  /** `inFull`: its kubelet must start afresh, even if the new configuration took effect without that. */
  restart(inFull?: boolean): Promise<Date>;
  /** Reboots into the wanted system image, where the distribution is the operating system too. */
  reboot?(assignment: Assignment): Promise<Date>;
  /** Reboots a node that has still not finished booting into the configuration that it is to have. */
  recover?(assignment: Assignment): Promise<void>;
  /** For a distribution that mounts volumes itself. */
  assertVolumesMounted?(): Promise<void>;
  /** Throws while the service is not up, and throws a PermanentError once it keeps failing. */
  assertRunning(): Promise<void>;
  journal(): Promise<string>;
  controlPlane(): Promise<ControlPlaneAccess>;

  /** Keeps the service from starting again by itself, until it is started or configured. */
  hold?(): Promise<void>;
  stop?(): Promise<void>;
  mark(mark: RestoreMark): Promise<void>;
  /** Copies the unit and configuration, and for `data` also a stopped control plane's data. Resolves to the folder. */
  copyAside?(what: 'files' | 'data'): Promise<string | undefined>;
  // After any of the methods below, this handle is out of date.
  /** Moves a stopped control plane's data aside, so that it can join afresh. If no folder is returned, the data is erased. */
  setAside(): Promise<string | undefined>;
  /** Makes a stopped control plane the only member of etcd, with the snapshot's data or else its own. */
  reset(assignment: Assignment, snapshot: Buffer | undefined): Promise<void>;
  /** Removes the distribution and its data, and resolves to the mounts that were left alone. */
  wipe(joinsAgain: boolean): Promise<string[]>;
}

export interface Distribution {
  readonly name: string;
  /** The version of a new cluster whose settings name none. */
  readonly pinnedVersion: string;
  /** Nodes cannot be reached without the secrets, so the state keeps them until the last node is wiped. */
  readonly needsSecretsToConnect?: boolean;
  /** Is called before any node is observed. */
  unlock?(stored: Secrets | undefined): Promise<void>;
  /** For a cluster whose nodes hold no secrets yet: those given, else those stored, else new ones. Stable within a run. */
  chooseSecrets(stored: Secrets | undefined): Secrets;
  observe(node: NodeSpec): Promise<Observation>;
  /** Deletes what the cluster keeps of a node beside its Node and its etcd member. */
  forget?(api: KubernetesApi, name: string): Promise<void>;
  /** The settings that differ from what a cluster was made with, although they cannot change. */
  conflictsWith(fixed: FixedSettings, secrets: Secrets): string[];
  /** The oldest etcd from which a release can be reached by a minor upgrade. */
  leastEtcdFor?(version: string): string | undefined;
  /** What a new virtual machine boots, where the distribution is the system too. */
  diskImageFor?(node: NodeSpec): Promise<DiskImage>;
  /** Credentials for the system's own client. Without `nodes`, they name the control planes that this run has tried to reach. */
  credentials?(nodes?: readonly Pick<NodeSpec, 'role' | 'address'>[]): Promise<SystemCredentials>;
}
