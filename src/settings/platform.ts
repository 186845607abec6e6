// Asks each add-on of the registry what the settings mean for it, and puts the answers together.
import { LOCAL_PATH } from '../addons/local-path.ts';
import { bringsOwnObjects } from '../addons/manifests.ts';
import { traefikCrds } from '../addons/traefik-crds.ts';
import { describeReference, idOf } from '../cluster/api/objects.ts';
import { partsOf, referenceOf, type AddOn, type PlatformSpec } from '../cluster/platform/add-on.ts';
import type { Component } from '../cluster/spec.ts';
import type { ClusterInfo } from '../definitions/add-on.ts';
import type { Capabilities } from '../definitions/distribution.ts';
import { clashes, isRecord, unique } from '../system/collections.ts';
import { issue, type Issues } from '../system/fields.ts';
import { orList } from '../system/text.ts';
import { addOns as definitions } from './definitions.ts';
import type { PartialSettings } from './schema.ts';

export const storageGuards = definitions.flatMap(({ guard }) => guard ?? []);

export function storageClassesOf(settings: PartialSettings, distribution: Capabilities): string[] {
  return definitions.flatMap((definition) => definition.storageClasses?.(settings, distribution) ?? []);
}

export function addOnsOf(settings: PartialSettings, cluster: ClusterInfo): AddOn[] {
  const all = definitions.flatMap((definition) => definition.define(settings, cluster));
  const first = definitions.flatMap(({ installsFirst }) => installsFirst ?? []);
  const rest = all.filter(({ name }) => !first.includes(name));
  return [
    ...all.filter(({ name }) => first.includes(name)),
    ...rest.map((addOn) => ({ ...addOn, after: [...first, ...(addOn.after ?? [])] })),
  ];
}

export function platformOf(
  settings: PartialSettings,
  cluster: ClusterInfo,
  addOns: readonly AddOn[],
): Omit<PlatformSpec, 'confirm' | 'timeoutSeconds'> {
  const hooks: AddOn = {
    name: 'after-up',
    keys: [],
    after: addOns.map(({ name }) => name),
    prerequisite: traefikCrds(settings, cluster),
    stages: unique(settings.hooks?.['after-up'].map(({ run }) => run) ?? []).map((run) => [{ type: 'hook', run }]),
  };
  return {
    addOns: hooks.stages.length > 0 ? [...addOns, hooks] : addOns,
    switches: switchesOf(settings),
    disabledStorage: settings['local-path'] === null ? [LOCAL_PATH] : [],
    defaultStorageClass: cluster.defaultStorageClass,
    beforeRemoval: new Map(definitions.flatMap(({ beforeRemoval = {} }) => Object.entries(beforeRemoval))),
    disabledComponents: definitions.flatMap((definition) => definition.disabledComponents?.(settings, cluster) ?? []),
    afterRemoval: new Map(definitions.flatMap(({ afterRemoval = {} }) => Object.entries(afterRemoval))),
  };
}

function switchesOf(settings: PartialSettings): Map<string, boolean> {
  const keys = [...Object.keys(settings), ...definitions.flatMap(({ switches = [] }) => switches)];
  return new Map(
    keys.flatMap((key) => {
      const value = key.split('.').reduce<unknown>((at, part) => (isRecord(at) ? at[part] : undefined), settings);
      return value === undefined ? [] : [[key, Array.isArray(value) ? value.length > 0 : Boolean(value)]];
    }),
  );
}

/** The distribution's built-in components that are turned off, or replaced by an add-on. */
export function disabledComponentsOf(settings: PartialSettings, addOns: readonly AddOn[]): Component[] {
  return unique<Component>([
    ...(settings['local-path'] === null ? (['local-storage'] as const) : []),
    ...(settings.traefik === null ? (['traefik'] as const) : []),
    ...addOns.flatMap(({ replaces = [] }) => replaces),
  ]).sort();
}

export function* addOnIssues(settings: PartialSettings, cluster: ClusterInfo, addOns: readonly AddOn[]): Issues {
  const { 'default-storage-class': chosen, charts = [] } = settings;
  const classes = storageClassesOf(settings, cluster.distribution);
  const parts = addOns.flatMap((addOn) => partsOf(addOn).map((part) => ({ addOn, reference: referenceOf(part) })));
  const reserved = [
    'after-up',
    ...definitions.flatMap(({ keys, reservedNames = [] }) => [
      ...Object.keys({ ...keys.inputs, ...keys.file }),
      ...reservedNames,
    ]),
  ];
  for (const definition of definitions) yield* definition.issues?.(settings, cluster) ?? [];
  if (chosen && !classes.includes(chosen) && !bringsOwnObjects(settings)) {
    yield issue(['default-storage-class'], `expected ${orList(classes) || 'no value, since there is no storage'}`);
  }
  for (const [index, { name }] of charts.entries()) {
    const isTaken = reserved.includes(name) || charts.findIndex((other) => other.name === name) < index;
    if (isTaken) yield issue(['charts', index, 'name'], `${name} is the name of an add-on or of another chart`);
  }
  for (const [, [, second]] of clashes(parts, ({ reference }) => idOf(reference))) {
    if (second) yield issue(second.addOn.keys.slice(0, 1), `${describeReference(second.reference)} is defined twice`);
  }
}
