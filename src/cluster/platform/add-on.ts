import type { Chart } from '../../system/downloads/charts.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';
import { idOf, referenceTo, type KubeObject, type Metadata, type Reference } from '../api/objects.ts';
import { releaseReference } from '../api/releases.ts';
import { hookId, type Component, type HostNeed } from '../spec.ts';

export interface ReleasePart {
  readonly type: 'release';
  readonly name: string;
  readonly namespace: string;
  readonly chart: Chart;
  /** The version is this tool's default and not the user's choice, so an installed release keeps its own version. */
  readonly pinned: boolean;
  readonly values: object;
}

export interface ObjectPart {
  readonly type: 'object';
  readonly object: KubeObject;
}

/** A command on the runner. */
export interface HookPart {
  readonly type: 'hook';
  readonly run: string;
}

export type Part = ReleasePart | ObjectPart | HookPart;

export interface Prerequisite {
  readonly name: string;
  /** Throws while the prerequisite is missing. */
  readonly check: (api: KubernetesApi) => Promise<void>;
}

export interface AddOn {
  /** `confirm` takes this name too. */
  readonly name: string;
  /** The add-on's settings, the one that turns it off first. Leaving one out later is refused, and removes nothing. */
  readonly keys: readonly string[];
  /** The version to report for an add-on without a chart. */
  readonly version?: string;
  /** The parts of one stage are applied together, after those of the stage before. */
  readonly stages: readonly (readonly Part[])[];
  /** The add-ons to wait for, if they are enabled. All others are applied in parallel. */
  readonly after?: readonly string[];
  /** Something that no add-on installs, such as k3s's Traefik CRDs. It is awaited before each change. */
  readonly prerequisite?: Prerequisite | undefined;
  /** Replaces `stages` once the cluster exists, for stages that depend on what the cluster supports. */
  readonly stagesIn?: (api: KubernetesApi) => Promise<AddOn['stages']>;
  /** The provisioner of a storage add-on's StorageClasses. */
  readonly provisioner?: string;
  readonly hostNeeds?: readonly HostNeed[];
  readonly extensions?: readonly string[];
  readonly volumeFolder?: string;
  /** The distribution's built-in components that must be disabled. */
  readonly replaces?: readonly Component[];
  /** The chart may change by only one minor version at a time, in these directions. */
  readonly minorSteps?: 'forwards' | 'both ways';
  /** The Secrets to carry through a rebuild of all nodes, because they are hard to get again. */
  readonly preservedSecrets?: (api: KubernetesApi) => Promise<KubeObject[]>;
  /** Runs whenever any add-on is applied, and is retried until it stops throwing. */
  readonly beforeApply?: (api: KubernetesApi) => Promise<void>;
  /** Runs after each change to the add-on, before the wait for its health. */
  readonly afterChange?: (api: KubernetesApi) => Promise<void>;
  /** The reasons why the settings cannot be applied to this cluster. Called before the run's first change. */
  readonly refusals?: (api: KubernetesApi) => Promise<string[]>;
  /** Selects workloads that count for the add-on's health although none of its parts has them. */
  readonly hasWorkload?: (metadata: Metadata) => boolean;
  /** A health check beyond the rollout of the add-on's workloads. */
  readonly assertWorking?: (api: KubernetesApi) => Promise<void>;
  /** What the add-on should have renewed by now, such as certificates. */
  readonly overdue?: (api: KubernetesApi) => Promise<string[]>;
}

/** Prepares an add-on for removal. Resolves to `skip hooks` if its chart's hooks can no longer run. */
export type BeforeRemoval = (api: KubernetesApi) => Promise<'skip hooks' | undefined>;

/** Cleans up after an add-on's parts are removed, and is retried until it stops throwing. */
export type AfterRemoval = (api: KubernetesApi) => Promise<void>;

/** A built-in component that the settings disable, which may delete the user's objects too. */
export interface DisabledComponent {
  /** The add-on name that `confirm` must have. */
  readonly name: string;
  readonly component?: Component;
  readonly losses: (api: KubernetesApi) => Promise<string[]>;
}

export interface PlatformSpec {
  readonly addOns: readonly AddOn[];
  /** The user's own Pulumi program installs the add-ons, so `addOns` is empty. */
  readonly isExternal?: boolean;
  /** Every add-on setting that is given, and whether it is on. `false` and `[]` are off. */
  readonly switches: ReadonlyMap<string, boolean>;
  /** The distribution's built-in storage that the settings disable. */
  readonly disabledStorage: readonly { readonly name: string; readonly provisioner: string }[];
  readonly disabledComponents: readonly DisabledComponent[];
  readonly defaultStorageClass: string | undefined;
  readonly beforeRemoval: ReadonlyMap<string, BeforeRemoval>;
  readonly afterRemoval: ReadonlyMap<string, AfterRemoval>;
  readonly confirm: readonly string[];
  readonly timeoutSeconds: number;
}

export const partsOf = ({ stages }: AddOn): Part[] => stages.flat();
export const idOfPart = (part: Part): string => idOf(referenceOf(part));
export const isRelease = (part: Part): part is ReleasePart => part.type === 'release';

export function referenceOf(part: Part): Reference {
  if (part.type === 'hook') {
    return { apiVersion: 'homelab-k8s/v1', kind: 'Hook', namespace: 'default', name: hookId(part) };
  }
  return isRelease(part) ? releaseReference(part) : referenceTo(part.object);
}

export function typeOf({ apiVersion }: Reference): Part['type'] {
  return apiVersion === 'homelab-k8s/v1' ? 'hook' : apiVersion === 'helm.sh/v3' ? 'release' : 'object';
}

export function versionOf(addOn: AddOn): string | undefined {
  return addOn.version ?? partsOf(addOn).find(isRelease)?.chart.version;
}
