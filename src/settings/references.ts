// Resolves {env: NAME}, {file: PATH} and {stack: …, output: …}, which may replace any value in the file.
import { isAbsolute } from 'node:path';
import { isScalar, type YAMLMap } from 'yaml';
import { isRecord } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import {
  embeddedOrNothing,
  isHelmValues,
  isInsideKubeData,
  isKubeData,
  matching,
  parsed,
  secret,
  section,
  verbatim,
  type Issue,
  type Path,
} from '../system/fields.ts';
import { isWithin } from '../system/files.ts';
import type { Redactor } from '../system/redaction.ts';
import { distributions } from './definitions.ts';
import { isFreeForm } from './entry-keys.ts';
import { readText, resolvePath, type SettingsFile } from './file.ts';
import { check } from './issues.ts';
import { isSecretPath, isSwitchedOff } from './schema.ts';

export const LITERAL_SECRET = 'a secret must not be written in the file; use {env: NAME} or {file: PATH}';

type ReferenceKind = 'env' | 'file' | 'stack';

const STACK_NAME = /^\w[\w.-]*\/\w[\w.-]*\/\w[\w.-]*$/;
const STACK_KEYS = ['stack', 'output', 'backend', 'passphrase'];

type Keys = Readonly<Record<string, unknown>>;

const stackReference = section({
  stack: parsed(matching(STACK_NAME, 'ORGANIZATION/PROJECT/STACK')),
  output: parsed(matching(/./, "an output's name")),
  backend: verbatim.optional(),
  passphrase: secret.optional(),
});

/** A value that has yet to be read from another Pulumi stack. */
export class StackOutput {
  constructor(
    readonly path: Path,
    readonly reference: { stack: string; output: string; backend?: string; passphrase?: string },
  ) {}
}

interface ReferenceContext {
  readonly environment: NodeJS.ProcessEnv;
  /** The folder that paths are relative to. */
  readonly folder: string;
  readonly redactor: Redactor;
  readonly sources?: SettingsFile['sources'] | undefined;
  /** A program may give a secret as a plain value. The file may not. */
  readonly allowsPlainSecrets: boolean;
}

export interface Resolved {
  readonly value: unknown;
  readonly stackOutputs: readonly StackOutput[];
  /** The paths of all references. */
  readonly referencedAt: readonly Path[];
  /** The paths whose values are missing because of an issue that has been reported. */
  readonly brokenAt: readonly Path[];
}

/** Replaces what can be read offline, and leaves a StackOutput for the rest. */
export function resolveReferences(root: unknown, at: Path, context: ReferenceContext): Resolved & { issues: Issue[] } {
  const { redactor, sources, allowsPlainSecrets } = context;
  const issues: Issue[] = [];
  const stackOutputs: StackOutput[] = [];
  const referencedAt: Path[] = [];
  const brokenStacks: Path[] = [];

  const attempt = (path: Path, work: () => unknown): unknown => {
    try {
      return work();
    } catch (error) {
      issues.push({ path, message: messageOf(error) });
      return undefined;
    }
  };

  const stackOutputOf = (map: object, path: Path): StackOutput | undefined => {
    const fields = Object.entries(map).map(([key, field]) => [
      key,
      attempt([...path, key], () =>
        resolve(field, [...path, key], { isSecret: key === 'passphrase', inKubeData: false }),
      ),
    ]);
    const { value: reference, issues: found } = check(stackReference, Object.fromEntries(fields), path);
    issues.push(...found);
    if (reference) stackOutputs.push(new StackOutput(path, reference));
    else brokenStacks.push(path);
    return reference && stackOutputs.at(-1);
  };

  const resolve = (
    value: unknown,
    path: Path,
    { isSecret, inKubeData }: { isSecret: boolean; inKubeData: boolean },
  ): unknown => {
    if (isRecord(value) && !isTaggedAsMap(sources?.get(value))) {
      const map = withNamesAsWritten(value, sources?.get(value));
      const kind = inKubeData ? kindInKubeData(map, path, context) : kindInSettings(map, path);
      if (kind) referencedAt.push(path);
      if (kind === 'stack') return stackOutputOf(map, path);
      if (kind) {
        const text = read(kind, map[kind], path, context);
        // A value under `secrets` may be as short as "1", so `registerSecrets` decides later how to redact it.
        if ((isSecret && path[0] !== 'secrets') || looksSecret(path)) redactor.add(text);
        return isSecret ? secret.parse(text) : text;
      }
    }
    if (isSecret && value !== null && !allowsPlainSecrets) throw new Error(LITERAL_SECRET);
    if (isSecret && typeof value === 'string' && path[0] !== 'secrets') redactor.add(value);
    // A distribution's configuration may be written as YAML inside a string, and must not hide a secret there.
    const mayBeYaml = typeof value === 'string' && !inKubeData && distributions.some(({ name }) => path.includes(name));
    const embedded = mayBeYaml ? embeddedOrNothing(value)?.content : undefined;
    if (isRecord(embedded) && !allowsPlainSecrets) issues.push(...literalSecretsIn(embedded, path));
    if (Array.isArray(value)) return value.map((item, index) => walk(item, [...path, index]));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, [...path, key])]));
  };

  const walk = (value: unknown, path: Path): unknown => {
    const isSecret = !isInsideKubeData(path) && isSecretPath(path) && !isSwitchedOff(path, value);
    // Where a whole manifest is expected, a map with the key env or stack can only be a reference.
    const inKubeData = isInsideKubeData(path) || (isKubeData(path) && path[0] !== 'manifests');
    return attempt(path, () => resolve(value, path, { isSecret, inKubeData }));
  };

  const value = walk(root, at);
  return { value, issues, stackOutputs, referencedAt, brokenAt: [...issues.map(({ path }) => path), ...brokenStacks] };
}

function read(kind: ReferenceKind, target: unknown, path: Path, { environment, folder }: ReferenceContext): string {
  if (typeof target !== 'string' || target === '') throw new Error(`expected a name after "${kind}:"`);
  try {
    if (kind === 'env') return readVariable(environment, target);
    const text = readFile(target, folder);
    // An editor's final newline is dropped, except from YAML, where it may belong to the last value.
    return isHelmValues(path) || (isKubeData(path) && /\n./.test(text)) ? text : text.replace(/(?<!\n)\n+$/, '');
  } catch (error) {
    if (!isInsideKubeData(path)) throw error;
    throw new Error(`as a reference it fails: ${messageOf(error)}. ${howToWriteAsData(kind)}`, { cause: error });
  }
}

function readFile(name: string, folder: string): string {
  try {
    return readText(resolvePath(folder, name.replace(/^file:\/\//, '')));
  } catch (error) {
    throw new Error(`cannot read ${name}: ${messageOf(error)}`, { cause: error });
  }
}

/** Free-form configuration, such as a patch, does not declare its secrets, but their keys usually show them. */
function looksSecret(path: Path): boolean {
  return isFreeForm(path) && !isInsideKubeData(path) && /pass|secret|token|key/i.test(String(path.at(-1)));
}

function literalSecretsIn(value: unknown, path: Path): Issue[] {
  if (isSecretPath(path)) return [{ path, message: LITERAL_SECRET }];
  return isRecord(value) ? Object.entries(value).flatMap(([key, item]) => literalSecretsIn(item, [...path, key])) : [];
}

function readVariable(environment: NodeJS.ProcessEnv, name: string): string {
  const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
  if (value === undefined || value.trim() === '') {
    throw new Error(`the variable ${name} is ${value === undefined ? 'not set' : 'empty'}`);
  }
  return value;
}

/** A copy of `value` with each StackOutput replaced. Where `replace` gives nothing, the key or item is left out. */
export function fillStackOutputs(value: unknown, replace: (output: StackOutput) => unknown): unknown {
  if (value instanceof StackOutput) return replace(value);
  if (Array.isArray(value)) {
    return value.map((item) => fillStackOutputs(item, replace)).filter((item) => item !== undefined);
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, fillStackOutputs(item, replace)] as const);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

// The functions below distinguish a reference from a plain map that happens to have the key env, file or stack.

const isAmongLabels = (path: Path): boolean => /labels$/i.test(String(path.at(-1)));

/** For a map among this tool's own settings, or in a distribution's free-form configuration. */
function kindInSettings(map: Keys, path: Path): ReferenceKind | undefined {
  const keys = Object.keys(map);
  // `labels: {env: prod}` is a label, and so is `labels: {stack: web}`.
  if (keys.includes('stack') && (!isAmongLabels(path) || keys.includes('output'))) return 'stack';
  // `machine: {env: {TZ: UTC}}` is part of a patch.
  const isPatch = isFreeForm(path) && Object.values(map).every((item) => isRecord(item) || Array.isArray(item));
  if (keys.length !== 1 || isAmongLabels(path) || isPatch) return undefined;
  return (['env', 'file'] as const).find((kind) => kind === keys[0]);
}

/** For a map in Helm values or a manifest. Throws if the map is ambiguous. */
function kindInKubeData(map: Keys, path: Path, { environment, folder }: ReferenceContext): ReferenceKind | undefined {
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

function howToWriteAsData(kind: ReferenceKind): string {
  return (
    `To pass the key ${kind} on as it is, write !!map {${kind}: …}, ` +
    'or keep the values or the manifest in a file of their own, where nothing is a reference.'
  );
}

function ambiguity(kind: ReferenceKind, howToWriteAsReference: string): Error {
  return new Error(`can be read as a reference or as a plain map. ${howToWriteAsReference} ${howToWriteAsData(kind)}`);
}

const isTaggedAsMap = (node: YAMLMap | undefined): boolean => node?.tag === 'tag:yaml.org,2002:map';

/** Helm reads N as false and 007 as 7, but as the name of a variable or an output they are text. */
function withNamesAsWritten(map: Keys, node: YAMLMap | undefined): Keys {
  const names = ['env', 'output'].flatMap((key) => {
    const value = node?.get(key, true);
    return isScalar(value) && value.source ? [[key, value.source] as const] : [];
  });
  return { ...map, ...Object.fromEntries(names) };
}
