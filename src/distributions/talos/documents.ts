// A machine configuration as data.
import { isDeepStrictEqual } from 'node:util';
import { parseAllDocuments, stringify } from 'yaml';
import { isRecord, unique } from '../../system/collections.ts';

export type Document = Readonly<Record<string, unknown>>;

export function parseDocuments(text: string): Document[] {
  return parseAllDocuments(text, { logLevel: 'silent', uniqueKeys: false })
    .map((document) => document.toJS() as unknown)
    .filter(isRecord);
}

export function formatDocuments(documents: readonly object[]): string {
  return documents
    .map((document) => stringify(document, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false }))
    .join('---\n');
}

/** The main document's keys, and beside them each other document under its kind and name. */
function asTree(documents: readonly Document[]): Document {
  const entries = documents.flatMap(({ kind, name, ...rest }): [string, unknown][] =>
    typeof kind === 'string' ? [[typeof name === 'string' ? `${kind}/${name}` : kind, rest]] : Object.entries(rest),
  );
  return Object.fromEntries(entries);
}

export function valueAt(documents: readonly Document[], ...path: string[]): unknown {
  return path.reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), asTree(documents));
}

export function textAt(documents: readonly Document[], ...path: string[]): string | undefined {
  const value = valueAt(documents, ...path);
  return typeof value === 'string' ? value : Array.isArray(value) ? value.join() : undefined;
}

export function recordsIn(list: unknown): Document[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

export interface KeyChange {
  readonly keys: readonly string[];
  /** The keys, joined by dots. */
  readonly path: string;
  /** What the node has would be changed or dropped, and not only added to. */
  readonly overwrites: boolean;
}

/** Talos leaves out what is empty, or writes it, depending on its release. */
function isNothing(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'object' && Object.values(value).every(isNothing));
}

export function changedKeys(found: readonly Document[], wanted: readonly Document[]): KeyChange[] {
  const walk = (was: unknown, is: unknown, path: readonly string[]): KeyChange[] => {
    if (isDeepStrictEqual(was, is) || (isNothing(was) && isNothing(is))) return [];
    const isWhole = path.length === 1 && /^[A-Z]/.test(path[0] ?? '') && (was === undefined || is === undefined);
    if (!isWhole && [was, is].every((value) => isRecord(value) || isNothing(value))) {
      const [old, fresh] = [isRecord(was) ? was : {}, isRecord(is) ? is : {}];
      return unique([...Object.keys(old), ...Object.keys(fresh)]).flatMap((key) =>
        walk(old[key], fresh[key], [...path, key]),
      );
    }
    const isExtended =
      Array.isArray(was) &&
      Array.isArray(is) &&
      was.every((item) => is.some((other) => isDeepStrictEqual(item, other)));
    return [{ keys: path, path: path.join('.'), overwrites: !isNothing(was) && !isExtended }];
  };
  return walk(asTree(found), asTree(wanted), []);
}
