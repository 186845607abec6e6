import type { AddOn, AfterRemoval, BeforeRemoval, DisabledComponent } from '../cluster/platform/add-on.ts';
import type { ClusterSpec } from '../cluster/spec.ts';
import type { StorageGuard } from '../cluster/storage-guard.ts';
import type { Issues } from '../system/fields.ts';
import type { Capabilities } from './distribution.ts';
import type { Entry, Keys, SettingsOf } from './entry.ts';
import type { ClusterConfig } from './node-config.ts';

/** What an add-on may know of the cluster. */
export interface ClusterInfo extends Pick<ClusterSpec, 'vip' | 'podCidrs'> {
  readonly distribution: Capabilities;
  /** One address for each node. */
  readonly addresses: readonly string[];
  readonly defaultStorageClass: string | undefined;
  /** The number of nodes that ordinary pods may run on. */
  readonly schedulable: number;
  /** Where the local-path provisioner keeps volumes. */
  readonly localPathFolder: string;
  /** The cluster's DNS domain, such as cluster.local. */
  readonly clusterDomain: string;
  /** The kubelet's folder, when it is not /var/lib/kubelet. */
  readonly kubeletDir: string | undefined;
}

/** `Settings` are all the settings that the add-on reads. By default they are the values of its own keys. */
export interface AddOnDefinition<K extends Keys, Settings = SettingsOf<K>> extends Entry<K> {
  /** The releases and objects that the settings ask for. Empty when the add-on is off. */
  define(settings: Settings, cluster: ClusterInfo): AddOn[];
  /** Settings that make no sense together. */
  issues?(settings: Settings, cluster: ClusterInfo): Issues;
  /** Its own settings that follow from the distribution's native configuration. */
  impliedSettings?(settings: Settings, config: ClusterConfig): SettingsOf<K>;
  storageClasses?(settings: Settings, distribution: Capabilities): string[];
  disabledComponents?(settings: Settings, cluster: ClusterInfo): DisabledComponent[];
  /** The dotted paths of its nested settings, and of its secrets, that false turns off. */
  readonly switches?: readonly string[];
  /** The names that `define` uses, other than its keys. The user's charts cannot have these. */
  readonly reservedNames?: readonly string[];
  /** The name of an add-on without which no pod runs. All other add-ons wait for it. */
  readonly installsFirst?: string;
  /** Consulted before every drain, even if the settings do not turn the add-on on. */
  readonly guard?: StorageGuard;
  /** The removal hooks are keyed by the add-on's name, because `define` does not return an add-on that is removed. */
  readonly beforeRemoval?: Readonly<Record<string, BeforeRemoval>>;
  readonly afterRemoval?: Readonly<Record<string, AfterRemoval>>;
}
