// Helpers that add-ons build their keys, releases and objects with.
import { z } from 'zod';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { ObjectPart, ReleasePart } from '../cluster/platform/add-on.ts';
import type { ClusterInfo } from '../definitions/add-on.ts';
import { isRecord } from '../system/collections.ts';
import type { Chart } from '../system/downloads/charts.ts';
import { embeddedHelmValues, matching, parsed } from '../system/fields.ts';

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

/** `given` are the user's settings for the chart. They take precedence over `pin` and `values`. */
export function release(
  place: { name: string; namespace: string },
  pin: Chart,
  given: Partial<Chart> & { readonly values?: object },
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

/** Merges as Helm merges values files: maps key by key, and any other value, including a list, by replacing it. */
export function mergeValues(base: object, over: object): object {
  const merged: Record<string, unknown> = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const under = merged[key];
    merged[key] = isRecord(under) && isRecord(value) ? mergeValues(under, value) : value;
  }
  return merged;
}

export const objects = (...list: KubeObject[]): ObjectPart[] => list.map((object) => ({ type: 'object', object }));

/** A Namespace that allows privileged pods, if the distribution enforces Pod Security. */
export function privilegedNamespace({ distribution }: ClusterInfo, name: string): ObjectPart[] {
  const labels = Object.fromEntries(
    ['enforce', 'audit', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'privileged']),
  );
  return distribution.enforcesPodSecurity
    ? objects({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } })
    : [];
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

/** The namespace of the add-ons that have no chart. */
export const NAMESPACE = 'kube-system';

export function rule(group: string, resources: string, verbs: string): object {
  return { apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}

/** A role, and its binding to the ServiceAccount of the same name. */
function boundRole(kind: 'Role' | 'ClusterRole', name: string, rules: readonly object[]): KubeObject[] {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const metadata = kind === 'Role' ? { name, namespace: NAMESPACE } : { name };
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind, name };
  const subjects = [{ kind: 'ServiceAccount', name, namespace: NAMESPACE }];
  return [
    { apiVersion, kind, metadata, rules },
    { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects },
  ];
}

/** A ServiceAccount that may do what `rules` allow in every namespace, and what `localRules` allow in its own. */
export function account(name: string, rules: readonly object[], localRules?: readonly object[]): KubeObject[] {
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: NAMESPACE } },
    ...(localRules ? boundRole('Role', name, localRules) : []),
    ...boundRole('ClusterRole', name, rules),
  ];
}

export function workload(
  kind: 'DaemonSet' | 'Deployment',
  name: string,
  container: object,
  pod: object,
  labels: Record<string, string> = { 'app.kubernetes.io/name': name },
): KubeObject {
  const containers = [{ name, imagePullPolicy: 'IfNotPresent', ...container }];
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace: NAMESPACE, labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { ...pod, containers } } },
  };
}
