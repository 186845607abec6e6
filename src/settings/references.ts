// {env: NAME}, {file: PATH} and {stack: …, output: …}, which may stand for any value in the file.
import { isRecord } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import {
  embeddedOrNothing,
  matching,
  parsed,
  secret,
  section,
  verbatim,
  type Issue,
  type Path,
} from '../system/fields.ts';
import type { Redactor } from '../system/redaction.ts';
import { readText, resolvePath } from './file.ts';
import { check } from './issues.ts';
import { isSecretPath, isSwitchedOff } from './schema.ts';

export const LITERAL_SECRET = 'a secret must not be written in the file; use {env: NAME} or {file: PATH}';

export const stackReference = section({
  stack: parsed(matching(/^\w[\w.-]*\/\w[\w.-]*\/\w[\w.-]*$/, 'ORGANIZATION/PROJECT/STACK')),
  output: parsed(matching(/./, "an output's name")),
  backend: verbatim.optional(),
  passphrase: secret.optional(),
});

/** A value that only another Pulumi stack can tell. */
export class StackOutput {
  readonly path: Path;
  readonly reference: { stack: string; output: string; backend?: string; passphrase?: string };

  constructor(path: Path, reference: StackOutput['reference']) {
    this.path = path;
    this.reference = reference;
  }
}

export interface Surroundings {
  readonly environment: NodeJS.ProcessEnv;
  /** The folder that paths are relative to. */
  readonly folder: string;
  readonly redactor: Redactor;
}

export interface Resolution {
  readonly value: unknown;
  readonly issues: readonly Issue[];
  readonly stackOutputs: readonly StackOutput[];
  /** Where a value is missing because of those issues. */
  readonly brokenAt: readonly Path[];
}

/** Replaces what can be read offline, and leaves a StackOutput for the rest. */
export function resolveReferences(
  root: unknown,
  at: Path,
  { environment, folder, redactor }: Surroundings,
): Resolution {
  const issues: Issue[] = [];
  const stackOutputs: StackOutput[] = [];
  const brokenStacks: Path[] = [];

  const read = (kind: string, target: unknown): string => {
    if (typeof target !== 'string' || target === '') throw new Error(`expected a name after "${kind}:"`);
    if (kind === 'env') return readVariable(environment, target);
    try {
      // The line end that an editor adds is no part of the value.
      return readText(resolvePath(folder, target)).replace(/(?<!\n)\n+$/, '');
    } catch (error) {
      throw new Error(`cannot read ${target}: ${messageOf(error)}`, { cause: error });
    }
  };

  const walk = (value: unknown, path: Path, isSecret = isSecretPath(path) && !isSwitchedOff(path, value)): unknown => {
    const kind = referenceKind(value, path);
    if (isRecord(value) && kind === 'stack') {
      const fields = Object.entries(value).map(([key, field]) => [
        key,
        walk(field, [...path, key], key === 'passphrase'),
      ]);
      const { value: reference, issues: found } = check(stackReference, Object.fromEntries(fields), path);
      issues.push(...found);
      if (reference) stackOutputs.push(new StackOutput(path, reference));
      else brokenStacks.push(path);
      return reference && stackOutputs.at(-1);
    }
    try {
      if (isRecord(value) && kind) {
        const text = read(kind, value[kind]);
        if (isSecret || looksSecret(path)) redactor.add(text);
        if (!isSecret) return text;
        return secret.parse(text);
      }
      if (isSecret && value !== null) throw new Error(LITERAL_SECRET);
    } catch (error) {
      issues.push({ path, message: messageOf(error) });
      return undefined;
    }
    // k3s's parts may be written as YAML within a text, which must not hide a secret.
    const embedded = typeof value === 'string' && path.includes('k3s') ? embeddedOrNothing(value)?.content : undefined;
    if (isRecord(embedded)) issues.push(...literalSecretsIn(embedded, path));
    if (Array.isArray(value)) return value.map((item, index) => walk(item, [...path, index]));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, [...path, key])]));
  };

  const value = walk(root, at);
  return { value, issues, stackOutputs, brokenAt: [...issues.map(({ path }) => path), ...brokenStacks] };
}

const isPassedOn = (path: Path): boolean => path.includes('values') || path.includes('patches');

/** No chart or patch says which of its values are secrets, but their names mostly do. */
function looksSecret(path: Path): boolean {
  return isPassedOn(path) && /pass|secret|token|key/i.test(String(path.at(-1)));
}

function literalSecretsIn(value: unknown, path: Path): Issue[] {
  if (isSecretPath(path)) return [{ path, message: LITERAL_SECRET }];
  return isRecord(value) ? Object.entries(value).flatMap(([key, item]) => literalSecretsIn(item, [...path, key])) : [];
}

function referenceKind(value: unknown, path: Path): 'env' | 'file' | 'stack' | undefined {
  if (!isRecord(value)) return undefined;
  const keys = Object.keys(value);
  // `labels: {env: prod}` is a label, and so is `labels: {stack: web}`.
  const amongLabels = /labels$/i.test(String(path.at(-1)));
  if (keys.includes('stack') && (!amongLabels || keys.includes('output'))) return 'stack';
  // So is `machine: {env: {TZ: UTC}}` a patch.
  const isData =
    amongLabels || (isPassedOn(path) && Object.values(value).every((item) => isRecord(item) || Array.isArray(item)));
  return keys.length === 1 && !isData ? (['env', 'file'] as const).find((kind) => kind === keys[0]) : undefined;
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
