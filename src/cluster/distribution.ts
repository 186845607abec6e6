import type { Credentials, TlsTarget } from '../system/tls.ts';
import type { Etcd } from './api/etcd.ts';
import type { KubernetesApi } from './api/kubernetes.ts';
import type { Hook, NodeSpec, Role } from './spec.ts';

/** A cluster's secrets, under the distribution's own names. */
export type Secrets = Readonly<Record<string, string>>;

/** What this tool wrote on a node about whose it is. */
export interface Marker {
  readonly cluster: string;
  readonly name: string;
  readonly vip?: string;
}

/** What a node that answers shows of itself. */
export interface Facts {
  readonly hostName: string;
  readonly machineId: string;
  /** Every address, with its prefix length. */
  readonly addresses: readonly string[];
  readonly nodeIp: string;
  /** The network that nodeIp is in, and then that of its address in the other family, if it uses one. */
  readonly subnets: readonly string[];
  readonly cautions: readonly string[];
  /** What must be done on the host: before it joins, or for an add-on. */
  readonly chores: readonly string[];
  readonly hooksDone: readonly string[];
  /** Whether some machine answered this one on a VIP that is new to it. */
  readonly vipAnswers: boolean;
  /** Labels that the distribution needs on this node's Node. */
  readonly labels: Readonly<Record<string, string>>;

  /** `unfinished`: set up, but never started far enough to hold data. `lost-data`: had joined, and its data is gone. */
  readonly holds: 'nothing' | 'unfinished' | 'data' | 'lost-data';
  readonly installedAs?: Role;
  readonly marker?: Marker;
  /** Names the certificate authority that the node trusts. */
  readonly authority?: string;
  readonly secrets?: Secrets;
  readonly version?: string;
  readonly running: boolean;
  /** An earlier run chose it to found the cluster. */
  readonly founding: boolean;
  readonly certificateExpired: boolean;
}

export interface Absence {
  readonly kind: 'away' | 'silent' | 'locked-out';
  readonly cause: string;
}

export type Observation = { readonly facts: Facts; readonly handle: NodeHandle } | { readonly absence: Absence };

/** What a node needs to know of the rest of the cluster. */
export interface Assignment {
  readonly name: string;
  readonly version: string;
  readonly secrets: Secrets;
  /** Unknown until the cluster is founded. */
  readonly authority: string | undefined;
  /** The address of each control plane, the best to join through first. */
  readonly controlPlaneIps: readonly string[];
  readonly subnets: readonly string[];
}

/** How a node departs from its assignment. It names files and keys, never values. */
export interface Difference {
  readonly what: string;
  /** `rejoin`: only by leaving the cluster and joining again. `immutable`: only in a new cluster. */
  readonly effect: 'live' | 'restart' | 'rejoin' | 'immutable';
  /** Control planes must agree on it, so a newcomer that has the new value is refused until the members have it. */
  readonly mustMatch?: boolean;
  /** The node lacks something that the runner must download and send. */
  readonly needsDelivery?: boolean;
}

export interface ControlPlaneAccess {
  readonly api: KubernetesApi;
  readonly etcd: Etcd;
  readonly credentials: Credentials;
  /** Opens a connection to its API server. */
  readonly dial: TlsTarget['dial'];
  readonly authority: string;
}

export type FirstStart = 'found' | 'join';

/** The things that can be done to one node. When they are safe to do is for the plan to say. */
export interface NodeHandle {
  /** Why the host could not become a node. */
  preflight(assignment: Assignment): string[];
  compare(assignment: Assignment): Difference[];
  /** Gets what `deliver` will send. It touches only the runner. */
  download(assignment: Assignment): Promise<void>;
  prepare(assignment: Assignment): Promise<void>;
  runHook(hook: Hook): Promise<void>;
  deliver(assignment: Assignment): Promise<void>;
  /** Writes the configuration: for a first start, or else for a node that has joined. */
  configure(assignment: Assignment, firstStart?: FirstStart): Promise<void>;
  /** Writes back the configuration that the survey found. */
  revert(): Promise<void>;
  /** Neither waits for the node to come up. `restart` resolves to the node's own time between the stop and the start. */
  start(): Promise<void>;
  restart(): Promise<Date>;
  /** Throws while the service is not up, and Hopeless once it keeps failing. */
  assertRunning(): Promise<void>;
  journal(): Promise<string>;
  controlPlane(): Promise<ControlPlaneAccess>;
}

export interface Distribution {
  /** The version of a new cluster whose settings name none. */
  readonly pinnedVersion: string;
  /** For a cluster whose nodes hold none yet: given, else stored, else new. The same throughout a run. */
  chooseSecrets(stored: Secrets | undefined): Secrets;
  observe(node: NodeSpec): Promise<Observation>;
  /** Deletes what the cluster keeps of a node beside its Node and its etcd member. */
  forget(api: KubernetesApi, name: string): Promise<void>;
}
