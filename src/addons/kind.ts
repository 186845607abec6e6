// What every add-on's file is made of.
import { z } from 'zod';
import type { KubeObject } from '../cluster/api/objects.ts';
import type {
  AddOn,
  AfterRemoval,
  BeforeRemoval,
  DisabledComponent,
  ObjectPart,
  ReleasePart,
} from '../cluster/platform/add-on.ts';
import type { ClusterSpec } from '../cluster/spec.ts';
import type { StorageGuard } from '../cluster/storage.ts';
import { isRecord } from '../system/collections.ts';
import type { Chart } from '../system/downloads/charts.ts';
import { embeddedHelmValues, matching, parsed, type Issue } from '../system/fields.ts';

export type SettingsOf<Keys extends z.ZodRawShape> = Partial<z.infer<z.ZodObject<Keys>>>;

/** What an add-on may know of the cluster around it. */
export interface Surroundings extends Pick<ClusterSpec, 'vip' | 'podCidrs'> {
  readonly talos: boolean;
  /** One for each node. */
  readonly addresses: readonly string[];
  readonly defaultStorageClass: string | undefined;
  /** The nodes that ordinary pods may run on. */
  readonly schedulable: number;
  /** Where the distribution's own local-path provisioner keeps volumes. */
  readonly localPathFolder: string;
  /** The cluster's DNS domain, such as cluster.local. */
  readonly clusterDomain: string;
  /** The kubelet's folder, when it is not /var/lib/kubelet. */
  readonly kubeletDir?: string | undefined;
}

export interface Kind<Settings> {
  /** None when it is off. */
  define(settings: Settings, surroundings: Surroundings): AddOn[];
  /** Settings that make no sense together. Keys that were wrong by themselves are missing here. */
  issues?(settings: Settings, surroundings: Surroundings): Issue[];
  storageClasses?(settings: Settings, ground: Pick<Surroundings, 'talos'>): string[];
  /** Asked whether or not the settings name it. */
  readonly guard?: StorageGuard;
  readonly beforeRemoval?: Readonly<Record<string, BeforeRemoval>>;
  readonly afterRemoval?: Readonly<Record<string, AfterRemoval>>;
  disabledComponents?(settings: Settings, surroundings: Surroundings): DisabledComponent[];
}

export const helmValues = z
  .preprocess(embeddedHelmValues, z.record(z.string(), z.unknown()))
  .prefault({})
  .describe('Helm values, merged over those that this tool sets.');
export const chartVersion = parsed((text) =>
  matching(/^v?\d+\.\d+\.\d+([+-][\w.+-]+)?$/, 'one exact version, such as 1.2.3')(text.replace(/^V/, 'v')),
);
export const chartRepository = parsed((text) =>
  matching(/^(https?|oci):\/\/[^\s?#]+$/, 'an https:// or oci:// URL')(text).replace(/(?<!\/)\/+$/, ''),
);

export function chartKeys({ version }: Chart): {
  version: z.ZodOptional<typeof chartVersion>;
  values: typeof helmValues;
  repository: z.ZodOptional<typeof chartRepository>;
} {
  return {
    version: chartVersion
      .optional()
      .describe(`The chart's version. Default: the one that is installed, else ${version}.`),
    values: helmValues,
    repository: chartRepository.optional().describe('Another repository that has the chart.'),
  };
}

export interface ChartSettings {
  readonly version?: string | undefined;
  readonly values?: object;
  readonly repository?: string | undefined;
}

export function release(
  place: { name: string; namespace: string },
  pin: Chart,
  given: ChartSettings,
  values: object,
): ReleasePart {
  const chart = {
    name: pin.name,
    repository: given.repository ?? pin.repository,
    version: given.version ?? pin.version,
  };
  return {
    type: 'release',
    ...place,
    chart,
    pinned: given.version === undefined,
    values: mergeValues(values, given.values ?? {}),
  };
}

/** As Helm merges values files: maps key by key, and all else, lists too, by replacing. */
export function mergeValues(base: object, over: object): object {
  const merged: Record<string, unknown> = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const under = merged[key];
    merged[key] = isRecord(under) && isRecord(value) ? mergeValues(under, value) : value;
  }
  return merged;
}

export const objects = (...list: KubeObject[]): ObjectPart[] => list.map((object) => ({ type: 'object', object }));

/** Talos holds pods to Pod Security's baseline, except in kube-system and in a namespace like this. */
export function privilegedNamespace({ talos }: Surroundings, name: string): ObjectPart[] {
  const labels = Object.fromEntries(
    ['enforce', 'audit', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'privileged']),
  );
  return talos ? objects({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }) : [];
}

export function secretObject(
  namespace: string,
  name: string,
  texts: Readonly<Record<string, string>>,
  type = 'Opaque',
): KubeObject {
  const data = Object.fromEntries(
    Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]),
  );
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, type, data };
}
