import type { Chart } from '../../system/downloads/charts.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';
import { referenceTo, type KubeObject, type Metadata, type Reference } from '../api/objects.ts';
import { releaseReference } from '../api/releases.ts';
import { hookId, type Component, type HostNeed } from '../spec.ts';

export interface ReleasePart {
  readonly type: 'release';
  readonly name: string;
  readonly namespace: string;
  readonly chart: Chart;
  /** The version is this tool's pin and not the user's, so a release that runs another keeps that. */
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
  /** Throws while it is missing. */
  readonly check: (api: KubernetesApi) => Promise<void>;
}

export interface AddOn {
  /** Also what `confirm` calls it. */
  readonly name: string;
  /** The settings that make it up, its switch first. Once one has been given, going missing does not turn it off. */
  readonly keys: readonly string[];
  /** For one without a chart. */
  readonly version?: string;
  /** Each stage waits for the one before it. */
  readonly stages: readonly (readonly Part[])[];
  /** The add-ons that it waits for, if they are there. All others install alongside it. */
  readonly after?: readonly string[];
  /** What something other than an add-on brings, and it may need. Awaited before each change to it. */
  readonly prerequisite?: Prerequisite | undefined;
  /** Replaces `stages` in a cluster that exists, where they depend on what that cluster supports. */
  readonly stagesIn?: (api: KubernetesApi) => Promise<AddOn['stages']>;
  /** For storage: what its StorageClasses name as their provisioner. */
  readonly provisioner?: string;
  readonly hostNeeds?: readonly HostNeed[];
  readonly extensions?: readonly string[];
  readonly volumeFolder?: string;
  /** The distribution's own components that must be off. */
  readonly replaces?: readonly Component[];
  /** It may change by one minor version at a time, and in these directions only. */
  readonly minorSteps?: 'forwards' | 'both ways';
  /** Secrets that are hard to come by again, for a cluster that is made afresh. */
  readonly preservedSecrets?: (api: KubernetesApi) => Promise<KubeObject[]>;
  /** Runs whenever the add-ons are applied, also if it needs no change itself. It is repeated until it stops throwing. */
  readonly beforeApply?: (api: KubernetesApi) => Promise<void>;
  /** Runs after each change to it is in place, before its health is awaited. */
  readonly afterChange?: (api: KubernetesApi) => Promise<void>;
  /** Why its settings cannot be applied to this cluster. Asked before the run's first change. */
  readonly refusals?: (api: KubernetesApi) => Promise<string[]>;
  /** Workloads that it is responsible for, although they are in none of its parts. */
  readonly hasWorkload?: (metadata: Metadata) => boolean;
  /** Throws while it is not doing its job, beyond its workloads being ready. */
  readonly assertWorking?: (api: KubernetesApi) => Promise<void>;
  /** What it should have renewed by now, and has not. */
  readonly overdue?: (api: KubernetesApi) => Promise<string[]>;
}

/** Makes an add-on ready to be removed, and may find that its chart's hooks can no longer run. */
export type BeforeRemoval = (api: KubernetesApi) => Promise<'skip hooks' | undefined>;

/** Cleans up what the removed parts of an add-on leave behind. It is repeated until it stops throwing. */
export type AfterRemoval = (api: KubernetesApi) => Promise<void>;

/** A component of the distribution that the settings turn off, and that may take the user's objects with it. */
export interface DisabledComponent {
  /** The add-on whose name `confirm` must have. */
  readonly name: string;
  readonly component?: Component;
  readonly losses: (api: KubernetesApi) => Promise<string[]>;
}

export interface PlatformSpec {
  readonly addOns: readonly AddOn[];
  /** Each add-on setting that is given: true, unless as false or []. */
  readonly switches: ReadonlyMap<string, boolean>;
  /** Storage that the distribution brings and that the settings turn off. */
  readonly droppedStorage: readonly { readonly name: string; readonly provisioner: string }[];
  readonly disabledComponents: readonly DisabledComponent[];
  readonly defaultStorageClass: string | undefined;
  readonly beforeRemoval: ReadonlyMap<string, BeforeRemoval>;
  readonly afterRemoval: ReadonlyMap<string, AfterRemoval>;
  readonly confirm: readonly string[];
  readonly timeoutSeconds: number;
}

export const partsOf = ({ stages }: AddOn): Part[] => stages.flat();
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
