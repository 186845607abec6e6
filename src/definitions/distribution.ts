import type { Distribution, Secrets, SystemCredentials } from '../cluster/distribution.ts';
import type { AddOn, DisabledComponent } from '../cluster/platform/add-on.ts';
import type { ClusterSpec, Component, NodeSpec } from '../cluster/spec.ts';
import type { Tool } from '../system/downloads/tools.ts';
import type { Issues } from '../system/fields.ts';
import type { Entry, Keys, NodeOf, OpenContext } from './entry.ts';
import type { ClusterConfig, ConfigValue } from './node-config.ts';

/** What other code may know of a distribution. It asks for these, and never for the distribution's name. */
export interface Capabilities {
  /** Its name as messages spell it. */
  readonly title: string;
  /** The setting that takes its native configuration. */
  readonly configKey: string;
  readonly usesSsh: boolean;
  /** It brings its own disk image, mounts the cgroups itself, and lets no pod load a kernel module. */
  readonly isOperatingSystem: boolean;
  /** The port of the operating system's API, where there is no SSH. */
  readonly systemPort?: number;
  /** Nodes cannot be reached without the secrets in state, so the user must choose where the state is kept. */
  readonly needsSecretsToConnect: boolean;
  /** The default of `schedule-on-control-planes`. */
  readonly schedulesOnControlPlanes: boolean;
  /** Pods are held to the baseline of Pod Security, except in kube-system and in namespaces labelled as privileged. */
  readonly enforcesPodSecurity: boolean;
  /** It installs Traefik itself, from a HelmChart. */
  readonly hasBuiltInIngress: boolean;
  /** It installs the local-path provisioner itself. */
  readonly hasBuiltInLocalPath: boolean;
  /** Set if volumes can only be kept below one folder. */
  readonly volumeRoot?: string;
  /** The proxy to the API on every node. Without `host`, it listens on loopback in the cluster's first address family. */
  readonly localApi: { readonly host?: string; readonly port: number; readonly isPreferredToVip: boolean };
}

/** What follows from the settings, for the checks of a distribution. */
export interface CheckContext {
  readonly config: ClusterConfig;
  readonly addOns: readonly AddOn[];
  /** The built-in components that are turned off, or replaced by an add-on. */
  readonly disabled: readonly Component[];
}

/** `Settings` are all the settings that the distribution reads. `optionsOf` turns them into the `Options` of `open`. */
export interface DistributionDefinition<Name, K extends Keys, Settings, Options> extends Entry<K>, Capabilities {
  /** The value of `distribution`, and the key of its section. */
  readonly name: Name;
  /** Returns a function that lists what the user's native configuration sets on a node, the most general first. */
  configOf(settings: Settings): (node: NodeOf<K>) => ConfigValue[];
  /** The add-on settings that follow from its native configuration. */
  impliedSettings?(settings: Settings, config: ClusterConfig): Record<string, unknown>;
  /** Undefined if the settings name no version. */
  kubernetesVersion(settings: Settings): string | undefined;
  localPathFolder(settings: Settings, config: ClusterConfig): string;
  /** The user's objects that its built-in components would overwrite. */
  overwrites?(settings: Settings, config: ClusterConfig): DisabledComponent[];

  issues(settings: Settings, nodes: readonly NodeOf<K>[], context: CheckContext): Issues;
  /** Reports its settings when the cluster runs another distribution. */
  issuesIfUnused(settings: Settings, nodes: readonly NodeOf<K>[], chosen: Capabilities): Issues;
  warnings?(options: Options): Iterable<string>;

  optionsOf(settings: Settings, nodes: readonly NodeOf<K>[]): Options;
  /** A node's files, made without contacting the node. */
  render(options: Options, spec: ClusterSpec, node: NodeSpec): Promise<{ path: string; content: string }[]>;
  open(options: Options, context: OpenContext): Promise<{ distribution: Distribution; hasKnownSecrets: boolean }>;
  /** Whether this distribution made these stored secrets. If none did, the cluster runs the default distribution. */
  ownsSecrets?(secrets: Secrets): boolean;
  /** The client of the operating system's API, which is put on the user's PATH. */
  clientFor?(credentials: SystemCredentials): Tool;
}
