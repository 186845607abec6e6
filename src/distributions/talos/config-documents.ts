// Parses, reads and compares the YAML documents of a machine configuration.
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

/** The main document's keys, plus each other document under the key KIND or KIND/NAME. */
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

export const recordsIn = (list: unknown): Document[] => (Array.isArray(list) ? list.filter(isRecord) : []);
export const textsIn = (value: unknown): string[] => [value].flat().filter((item) => typeof item === 'string');

export interface KeyChange {
  readonly keys: readonly string[];
  /** The keys, joined by dots. */
  readonly path: string;
  /** The node's current value would be changed or dropped, not only extended. */
  readonly overwrites: boolean;
}

/** Some releases of Talos write empty values, and others omit them. */
function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'object' && Object.values(value).every(isEmpty));
}

export function changedKeys(found: readonly Document[], wanted: readonly Document[]): KeyChange[] {
  const walk = (was: unknown, is: unknown, path: readonly string[]): KeyChange[] => {
    if (isDeepStrictEqual(was, is) || (isEmpty(was) && isEmpty(is))) return [];
    const isWhole = path.length === 1 && /^[A-Z]/.test(path[0] ?? '') && (was === undefined || is === undefined);
    if (!isWhole && [was, is].every((value) => isRecord(value) || isEmpty(value))) {
      const [old, fresh] = [isRecord(was) ? was : {}, isRecord(is) ? is : {}];
      return unique([...Object.keys(old), ...Object.keys(fresh)]).flatMap((key) =>
        walk(old[key], fresh[key], [...path, key]),
      );
    }
    const isExtended =
      Array.isArray(was) &&
      Array.isArray(is) &&
      was.every((item) => is.some((other) => isDeepStrictEqual(item, other)));
    return [{ keys: path, path: path.join('.'), overwrites: !isEmpty(was) && !isExtended }];
  };
  return walk(asTree(found), asTree(wanted), []);
}
