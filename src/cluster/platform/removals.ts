// Nothing is lost without consent, and absent is not off.
import { unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { describeReference, idOf, type Reference } from '../api/objects.ts';
import { ABSENT_IS_NOT_OFF } from '../plan/hints.ts';
import { partsOf, referenceOf, typeOf, type PlatformSpec } from './add-on.ts';
import type { Installed } from './inventory.ts';
import type { PlatformSurvey, Valuable } from './survey.ts';

const VALUABLE_KINDS = [
  'Namespace',
  'PersistentVolumeClaim',
  'PersistentVolume',
  'CustomResourceDefinition',
  'StorageClass',
];

export interface Removal {
  readonly name: string;
  /** The add-on itself goes, and not only some of its parts. */
  readonly whole: boolean;
  /** In the order in which to remove them: the last installed first. */
  readonly references: readonly Reference[];
  readonly loses: readonly string[];
}

export function missingSettings({ switches }: PlatformSpec, { inventory }: PlatformSurvey): Problem[] {
  // Of longhorn and longhorn.backups, naming the first says it all.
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
  const wanted = new Set(spec.addOns.flatMap(partsOf).map((part) => idOf(referenceOf(part))));
  // What the distribution brought is in no inventory, and losing it needs consent all the same.
  const storage = spec.droppedStorage.filter(({ provisioner }) =>
    survey.storageClasses.some((found) => found.isPackaged && found.provisioner === provisioner),
  );
  const components = [...survey.componentLosses].filter(([, lost]) => lost.length > 0).map(([name]) => ({ name }));
  const builtIn = [...storage, ...components]
    .filter(({ name }) => !survey.inventory.some((installed) => installed.name === name))
    .map((dropped): Installed => ({ ...dropped, keys: [], entries: [] }));

  // What was installed last may use what came before it.
  return [...survey.inventory, ...builtIn].toReversed().flatMap((installed) => {
    const whole = !spec.addOns.some(({ name }) => name === installed.name);
    const references = installed.entries
      .map(({ reference }) => reference)
      .filter((reference) => !wanted.has(idOf(reference)));
    if (!whole && references.length === 0) return [];
    const { provisioner } = spec.droppedStorage.find(({ name }) => name === installed.name) ?? installed;
    const loses = [
      ...lossesOf(survey, references, whole ? provisioner : undefined),
      ...(survey.componentLosses.get(installed.name) ?? []),
    ];
    return [{ name: installed.name, whole, references: references.toReversed(), loses }];
  });
}

function lossesOf(
  { storageClasses, valuables }: PlatformSurvey,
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
    ...valuables.filter((found) => found.kind === 'Namespace' && goes(found)).map(({ name }) => name),
  ];

  function goes({ goesWith, owners, namespace }: Valuable): boolean {
    // Which objects a release holds is not known here, so any owner in its namespace may be one of them.
    const takesAlong = (reference: Reference): boolean =>
      reference.namespace === namespace &&
      (typeOf(reference) === 'release' || owners?.includes(`${reference.kind}/${reference.name}`) === true);
    return (goesWith !== undefined && ids.includes(goesWith)) || (owners !== undefined && references.some(takesAlong));
  }
  const isStranded = ({ kind, namespace, storageClass = '' }: Valuable): boolean =>
    kind === 'PersistentVolumeClaim' && (classes.includes(storageClass) || namespaces.includes(namespace));

  return unique([
    ...(provisioner === undefined ? [] : [`the storage that ${provisioner} provides`]),
    ...references.filter(({ kind }) => VALUABLE_KINDS.includes(kind)).map(describeReference),
    ...valuables
      .filter((found) => isStranded(found) || goes(found))
      .map((found) => describeReference({ ...found, apiVersion: '' })),
  ]);
}
