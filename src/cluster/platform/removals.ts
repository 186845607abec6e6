// Which add-ons and parts are to be removed, and what data would be lost with them.
import { unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { describeReference, idOf, type Reference } from '../api/objects.ts';
import { lossOf } from '../plan/consent.ts';
import { ABSENT_IS_NOT_OFF } from '../plan/hints.ts';
import type { Loss } from '../plan/step.ts';
import { controlPlanesOf, holdsData } from '../survey-queries.ts';
import type { Survey } from '../survey.ts';
import { idOfPart, partsOf, typeOf, type PlatformSpec } from './add-on.ts';
import type { Installed } from './inventory.ts';
import type { DataObject, PlatformSurvey } from './survey.ts';

export const DATA_KINDS = [
  'Namespace',
  'PersistentVolumeClaim',
  'PersistentVolume',
  'CustomResourceDefinition',
  'StorageClass',
];

export interface Removal {
  readonly name: string;
  /** The whole add-on is removed, and not only some of its parts. */
  readonly whole: boolean;
  /** The parts to remove, the last installed first. */
  readonly references: readonly Reference[];
  readonly loses: readonly string[];
}

/** Refuses a setting that an installed add-on was given and that is now absent. Only `false` or `[]` removes. */
export function missingSettings({ switches, isExternal }: PlatformSpec, { inventory }: PlatformSurvey): Problem[] {
  if (isExternal) {
    const message = 'was installed by `up`, so a Pulumi program cannot manage the add-ons. Remove it with `up` first.';
    return inventory.map(({ name }) => ({ subject: name, message }));
  }
  // When `longhorn` is missing, `longhorn.backups` is not reported too.
  const isMissing = (key: string, main: string): boolean =>
    !switches.has(key) && (key === main || !key.includes('.') || switches.has(key.split('.')[0] ?? ''));
  const missing = inventory.flatMap(({ name, keys, switch: main = '' }) =>
    switches.get(main) === false ? [] : keys.filter((key) => isMissing(key, main)).map((key) => ({ name, key })),
  );
  return [...new Map(missing.map(({ key, name }) => [key, name]))].map(([key, name]) => ({
    subject: key,
    message: `is absent or empty, but ${name} was installed with it. ${ABSENT_IS_NOT_OFF}`,
  }));
}

export function removalsOf(spec: PlatformSpec, survey: PlatformSurvey): Removal[] {
  const wanted = new Set(spec.addOns.flatMap(partsOf).map(idOfPart));
  // The distribution's built-in components are not in the inventory, but losing them needs consent too.
  const storage = spec.disabledStorage.filter(({ provisioner }) =>
    survey.storageClasses.some((found) => found.isPackaged && found.provisioner === provisioner),
  );
  const components = [...survey.componentLosses].filter(([, lost]) => lost.length > 0).map(([name]) => ({ name }));
  const builtIn = [...storage, ...components]
    .filter(({ name }) => !survey.inventory.some((installed) => installed.name === name))
    .map((dropped): Installed => ({ ...dropped, keys: [], entries: [] }));

  // An add-on may depend on those that were installed before it, so it is removed first.
  return [...survey.inventory, ...builtIn].toReversed().flatMap((installed) => {
    const whole = !spec.addOns.some(({ name }) => name === installed.name);
    const references = installed.entries
      .map(({ reference }) => reference)
      .filter((reference) => !wanted.has(idOf(reference)));
    if (!whole && references.length === 0) return [];
    const { provisioner } = spec.disabledStorage.find(({ name }) => name === installed.name) ?? installed;
    const loses = [
      ...lossesOf(survey, references, whole ? provisioner : undefined),
      ...(survey.componentLosses.get(installed.name) ?? []),
    ];
    return [{ name: installed.name, whole, references: references.toReversed(), loses }];
  });
}

function lossesOf(
  { storageClasses, dataObjects }: PlatformSurvey,
  references: readonly Reference[],
  provisioner?: string,
): string[] {
  const named = (kind: string): string[] =>
    references.filter((reference) => reference.kind === kind).map(({ name }) => name);
  const classes = [
    ...named('StorageClass'),
    ...storageClasses.filter((found) => found.provisioner === provisioner).map(({ name }) => name),
  ];
  const ids = references.map(idOf);
  const namespaces = [
    ...named('Namespace'),
    ...dataObjects.filter((found) => found.kind === 'Namespace' && isDeletedToo(found)).map(({ name }) => name),
  ];

  function isDeletedToo({ releaseId, owners, namespace }: DataObject): boolean {
    // A release's objects are not known here, so any owner in the release's namespace may be one of them.
    const mayBeOwner = (reference: Reference): boolean =>
      reference.namespace === namespace &&
      (typeOf(reference) === 'release' || owners?.includes(`${reference.kind}/${reference.name}`) === true);
    return (
      (releaseId !== undefined && ids.includes(releaseId)) || (owners !== undefined && references.some(mayBeOwner))
    );
  }
  const losesItsStorage = ({ kind, namespace, storageClass = '' }: DataObject): boolean =>
    kind === 'PersistentVolumeClaim' && (classes.includes(storageClass) || namespaces.includes(namespace));

  return unique([
    ...(provisioner === undefined ? [] : [`the storage that ${provisioner} provides`]),
    ...references.filter(({ kind }) => DATA_KINDS.includes(kind)).map(describeReference),
    ...dataObjects
      .filter((found) => losesItsStorage(found) || isDeletedToo(found))
      .map((found) => describeReference({ ...found, apiVersion: '' })),
  ]);
}

/** While the API is down, k3s starts with its new configuration and deletes what that disables before it can be listed. */
export function lossesWhileApiIsDown({ disabledStorage, disabledComponents }: PlatformSpec, survey: Survey): Loss[] {
  const controlPlanes = controlPlanesOf(survey).filter(holdsData);
  if (survey.live || controlPlanes.length === 0) return [];
  // A control plane on which the component is already disabled has deleted it for the whole cluster.
  const isNewlyDisabled = (component: string): boolean =>
    controlPlanes.every(({ differences }) => differences.some(({ disables }) => disables?.includes(component)));

  const storage = disabledStorage.map(({ name }) => ({ name, component: 'local-storage' }));
  return [...storage, ...disabledComponents].flatMap(({ name, component }) => {
    if (!component || !isNewlyDisabled(component)) return [];
    return lossOf('add-on', name, [
      `k3s's ${component} and whatever depends on it, which cannot be listed or backed up while the API is down.`,
      'To have both, first run `up` with it still turned on.',
    ]);
  });
}
