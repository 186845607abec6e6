// What the engine needs from the outside world. `commands/` chooses the implementations, and tests give fakes.
import type { Registration } from '../cluster/api/nodes.ts';
import type { KubeObject, Reference } from '../cluster/api/objects.ts';
import type { LiveRelease } from '../cluster/api/releases.ts';
import type { StoreBackup } from '../cluster/backup.ts';
import type { ControlPlane, ServingControlPlane } from '../cluster/control-plane.ts';
import type { Distribution, SystemCredentials } from '../cluster/distribution.ts';
import type { Access } from '../cluster/kubeconfig.ts';
import type { Lease } from '../cluster/lease.ts';
import type { MachineManager } from '../cluster/machines/manager.ts';
import type { Plan } from '../cluster/plan/step.ts';
import type { AddOn, PlatformSpec, ReleasePart } from '../cluster/platform/add-on.ts';
import type { PlannedAddOn, PlatformPlan } from '../cluster/platform/plan.ts';
import type { ClusterRecord } from '../cluster/record.ts';
import type { ClusterSpec } from '../cluster/spec.ts';
import type { StepResults } from '../cluster/step-results.ts';
import type { StorageGuard } from '../cluster/storage-guard.ts';
import type { Survey } from '../cluster/survey.ts';
import type { Run } from '../system/run.ts';
import type { HostKeys, Pins } from '../system/ssh/host-keys.ts';
import type { SubnetRoute } from '../system/ssh/pool.ts';
import type { Credentials } from '../system/tls.ts';
import type { Event } from './events.ts';
import type { Operation } from './operation.ts';
import type { State, StateStore } from './state.ts';

/** A session is built once for a command, and never changes. */
export interface Session {
  readonly spec: ClusterSpec;
  readonly platform: PlatformSpec;
  readonly guards: readonly StorageGuard[];
  readonly run: Run;
  readonly store: StateStore;
  readonly platformRunner: PlatformRunner;
  readonly storeBackup: StoreBackup;
  /** Uses the host keys and secrets in `state`. The connection lasts until the command ends. */
  readonly connect: (state: State, spec: ClusterSpec) => Promise<Connection>;
  readonly emit: (event: Event) => void;
}

/** Access to the nodes and their machines. */
export interface Connection {
  readonly distribution: Distribution;
  readonly machineManager?: MachineManager | undefined;
  readonly hostKeys: Pick<HostKeys, 'pins' | 'expectNewKey'>;
  /** The distribution's secrets were stored or given, and not generated for this run. */
  readonly hasKnownSecrets: boolean;
  /** Throws unless the Kubernetes API answers the runner at this address or name. */
  readonly assertApiAt: (host: string, credentials: Credentials) => Promise<void>;
  /** The route into a private subnet, which is known once the machines have been surveyed. */
  readonly route: () => SubnetRoute | undefined;
}

/** Installs and removes add-ons, with Pulumi and Helm. */
export interface PlatformRunner {
  /** Fetches the charts and plugins, so that a missing one stops the run before its first change. */
  download(plan: Pick<PlatformPlan, 'addOns'>): Promise<void>;
  /** Gives `work` the tools, which reach the API through this control plane until `work` ends. */
  withTools<T>(controlPlane: ServingControlPlane, work: (tools: PlatformTools) => Promise<T>): Promise<T>;
}

export interface PlatformTools {
  /** Creates and updates the parts of the add-ons. It never deletes. */
  apply(request: ApplyRequest): Promise<AppliedParts>;
  uninstall(release: Reference, options: { readonly skipHooks: boolean }): Promise<void>;
  /** The objects that the release would have after its upgrade, from a dry run. */
  dryRunUpgrade(release: ReleasePart): Promise<KubeObject[]>;
}

export interface ApplyRequest {
  readonly clusterId: string;
  readonly addOns: readonly PlannedAddOn[];
  readonly releases: ReadonlyMap<string, LiveRelease>;
  /** Called with a part's ID when its change begins. */
  readonly onChange: (id: string) => void;
  readonly awaitPrerequisite: (addOn: AddOn) => Promise<void>;
}

/** The set and the map are keyed by the IDs of parts. */
export interface AppliedParts {
  readonly inPlace: ReadonlySet<string>;
  readonly failures: ReadonlyMap<string, string>;
}

/** A session that has read the state and is connected to the nodes. */
export interface ConnectedSession extends Session, Connection {
  readonly state: State;
  readonly operation: Operation;
  readonly lease: Lease;
  readonly stepResults: StepResults;
}

/** A connected session with a survey of the cluster, and the plan made from it. Phases and steps work on this. */
export interface Cluster extends ConnectedSession {
  readonly survey: Survey;
  readonly plan: Plan;
  readonly controlPlane: ControlPlane;
}

/** What a command returns besides its events: the credentials, which events never hold. */
export interface Result {
  /** Set when the Kubernetes API answers. */
  readonly live?: LiveAccess | undefined;
  /** The credentials for the operating system's own API. The user gets them even while Kubernetes is down. */
  readonly system?: SystemCredentials | undefined;
  /** What stopped the command. It is returned and not thrown, so that the user still gets the credentials. */
  readonly failure?: unknown;
}

/** A cluster whose API answers, with the host keys and the route that are needed to reach it. */
export interface LiveAccess {
  readonly access: Access;
  readonly record: ClusterRecord;
  readonly registrations: readonly Registration[];
  readonly pins: Pins;
  readonly route: SubnetRoute | undefined;
}
