// Resolves {env: NAME}, {file: PATH} and {stack: …, output: …}, which may replace any value in the file.
import { isRecord } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import {
  embeddedOrNothing,
  isHelmValues,
  matching,
  parsed,
  secret,
  section,
  verbatim,
  type Issue,
  type Path,
} from '../system/fields.ts';
import type { Redactor } from '../system/redaction.ts';
import { distributions } from './definitions.ts';
import { isFreeForm } from './entry-keys.ts';
import { readText, resolvePath, type SettingsFile } from './file.ts';
import { check } from './issues.ts';
import { isInsideKubeData, isKubeData } from './kube-data.ts';
import {
  howToWriteAsData,
  isTaggedAsMap,
  kindInKubeData,
  kindInSettings,
  STACK_NAME,
  withNamesAsWritten,
} from './reference-kind.ts';
import { isSecretPath, isSwitchedOff } from './schema.ts';

export const LITERAL_SECRET = 'a secret must not be written in the file; use {env: NAME} or {file: PATH}';

const stackReference = section({
  stack: parsed(matching(STACK_NAME, 'ORGANIZATION/PROJECT/STACK')),
  output: parsed(matching(/./, "an output's name")),
  backend: verbatim.optional(),
  passphrase: secret.optional(),
});

/** A value that has yet to be read from another Pulumi stack. */
export class StackOutput {
  readonly path: Path;
  readonly reference: { stack: string; output: string; backend?: string; passphrase?: string };

  constructor(path: Path, reference: StackOutput['reference']) {
    this.path = path;
    this.reference = reference;
  }
}

interface ReferenceContext {
  readonly environment: NodeJS.ProcessEnv;
  /** The folder that paths are relative to. */
  readonly folder: string;
  readonly redactor: Redactor;
  readonly sources: SettingsFile['sources'] | undefined;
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

function read(kind: 'env' | 'file', target: unknown, path: Path, { environment, folder }: ReferenceContext): string {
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
