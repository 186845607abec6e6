// Distinguishes a reference from a plain map that happens to have the key env, file or stack.
import { isAbsolute } from 'node:path';
import { isScalar, type YAMLMap } from 'yaml';
import { isRecord } from '../system/collections.ts';
import { isWithin } from '../system/files.ts';
import type { Path } from '../system/fields.ts';
import { isFreeForm } from './entry-keys.ts';
import { isInsideKubeData } from './kube-data.ts';

type ReferenceKind = 'env' | 'file' | 'stack';

export const STACK_NAME = /^\w[\w.-]*\/\w[\w.-]*\/\w[\w.-]*$/;
const STACK_KEYS = ['stack', 'output', 'backend', 'passphrase'];

type Keys = Readonly<Record<string, unknown>>;

const isAmongLabels = (path: Path): boolean => /labels$/i.test(String(path.at(-1)));

/** For a map among this tool's own settings, or in a distribution's free-form configuration. */
export function kindInSettings(map: Keys, path: Path): ReferenceKind | undefined {
  const keys = Object.keys(map);
  // `labels: {env: prod}` is a label, and so is `labels: {stack: web}`.
  if (keys.includes('stack') && (!isAmongLabels(path) || keys.includes('output'))) return 'stack';
  // `machine: {env: {TZ: UTC}}` is part of a patch.
  const isPatch = isFreeForm(path) && Object.values(map).every((item) => isRecord(item) || Array.isArray(item));
  if (keys.length !== 1 || isAmongLabels(path) || isPatch) return undefined;
  return (['env', 'file'] as const).find((kind) => kind === keys[0]);
}

/** For a map in Helm values or a manifest. Throws if the map is ambiguous. */
export function kindInKubeData(
  map: Keys,
  path: Path,
  { environment, folder }: { environment: NodeJS.ProcessEnv; folder: string },
): ReferenceKind | undefined {
  const keys = Object.keys(map);
  const { env, file, stack } = map;
  if (keys.includes('stack') && keys.includes('output')) {
    if (typeof stack === 'string' && STACK_NAME.test(stack)) return 'stack';
    if (!keys.every((key) => STACK_KEYS.includes(key))) return undefined;
    throw ambiguity('stack', "To read another stack's output, name the stack as ORGANIZATION/PROJECT/STACK.");
  }
  if (keys.length !== 1 || isAmongLabels(path)) return undefined;
  if (typeof env === 'string') {
    if (/^[A-Z_][A-Z\d_]*$/.test(env)) return 'env';
    if (!Object.hasOwn(environment, env)) return undefined;
    throw ambiguity('env', `To read the variable ${env}, give it an upper-case name.`);
  }
  if (typeof file !== 'string' || file === '') return undefined;
  // An absolute path such as /var/log/app.log usually means a file in a container, and not on the runner.
  if (!isAbsolute(file) || isWithin(folder, file) || !isInsideKubeData(path)) return 'file';
  throw ambiguity('file', `To read that file on the runner, write {file: file://${file}}.`);
}

export function howToWriteAsData(kind: ReferenceKind): string {
  return (
    `To pass the key ${kind} on as it is, write !!map {${kind}: …}, ` +
    'or keep the values or the manifest in a file of their own, where nothing is a reference.'
  );
}

function ambiguity(kind: ReferenceKind, howToWriteAsReference: string): Error {
  return new Error(`can be read as a reference or as a plain map. ${howToWriteAsReference} ${howToWriteAsData(kind)}`);
}

export const isTaggedAsMap = (node: YAMLMap | undefined): boolean => node?.tag === 'tag:yaml.org,2002:map';

/** Helm reads N as false and 007 as 7, but as the name of a variable or an output they are text. */
export function withNamesAsWritten(map: Keys, node: YAMLMap | undefined): Keys {
  const names = ['env', 'output'].flatMap((key) => {
    const value = node?.get(key, true);
    return isScalar(value) && value.source ? [[key, value.source] as const] : [];
  });
  return { ...map, ...Object.fromEntries(names) };
}
