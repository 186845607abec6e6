// Compares the fields of Kubernetes objects, and finds out who wrote them. Results name fields, never values.
import { isDeepStrictEqual } from 'node:util';
import { isRecord, unique } from '../../system/collections.ts';
import type { KubeObject } from '../api/objects.ts';

/** The field managers that are controllers. In k3s, Kubernetes' own controllers are all named "k3s". */
const CONTROLLER = /controller|manager|operator|injector|webhook|^k3s$|^kube-(apiserver|vip)/i;
/** `kubectl apply`, `rollout` and others are left out, because they also write fields that the user did not choose. */
const MANUAL_EDIT = /^(kept-\d+-)?kubectl-(edit|patch|set)$/;
const WORKLOAD_APIS = ['v1', 'apps/v1', 'batch/v1'];

/** One manager's entry in managedFields. The key "f:NAME" is a field, and "k:JSON" is the list item with those keys. */
export type Owned = Readonly<Record<string, unknown>>;

function writtenBy(writer: RegExp, { metadata: { managedFields = [] } }: KubeObject): Owned[] {
  return managedFields.flatMap(({ manager, fieldsV1 = {} }) => (writer.test(manager) ? [{ ...fieldsV1 }] : []));
}

function keysIn(step: string): Record<string, unknown> {
  return step.startsWith('k:') ? (JSON.parse(step.slice(2)) as Record<string, unknown>) : {};
}

/** Whether a "k:" step names this item. A manifest may leave out a key that has a default, such as a port's protocol. */
export function isItem(step: string, item: unknown): boolean {
  const keys = Object.entries(keysIn(step));
  return isRecord(item) && keys.length > 0 && keys.every(([key, value]) => (item[key] ?? value) === value);
}

/** The fields that this tool keeps as they are: no status, no nulls, and none that a controller has taken over. */
export function ownPart(wanted: KubeObject, live: KubeObject): object {
  const content = withoutNulls({ ...wanted, status: null, metadata: { ...wanted.metadata, namespace: null } });
  // Longhorn's UI writes as longhorn-manager, which never changes a RecurringJob by itself.
  if (wanted.kind === 'RecurringJob' && wanted.apiVersion.startsWith('longhorn.io/')) return content as object;
  return writtenBy(CONTROLLER, live).reduce((rest, owned) => without(rest, owned), content) as object;
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
  return Object.fromEntries(entries.map(([name, field]) => [name, withoutNulls(field)]));
}

function without(value: unknown, owned: Owned, keys: readonly string[] = []): unknown {
  if (Array.isArray(value)) {
    return value.map((item: unknown) => {
      const [step, within] = Object.entries(owned).find(([candidate]) => isItem(candidate, item)) ?? [];
      return step && isRecord(within) ? without(item, within, Object.keys(keysIn(step))) : item;
    });
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([name, field]): [string, unknown][] => {
    const within = owned[`f:${name}`];
    if (!isRecord(within) || keys.includes(name)) return [[name, field]];
    return Object.keys(within).length === 0 ? [] : [[name, without(field, within)]];
  });
  return Object.fromEntries(entries);
}

const childPath = (path: string, name: string): string => (path === '' ? name : `${path}.${name}`);

function byName(list: readonly unknown[]): Map<string, unknown> | undefined {
  const names = list.flatMap((item) => (isRecord(item) && typeof item.name === 'string' ? [item.name] : []));
  return unique(names).length === list.length ? new Map(names.map((name, index) => [name, list[index]])) : undefined;
}

/** Whether `live` has every value of `wanted`, spelled the same. It may have more, since the API fills in defaults. */
export function covers(live: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    const items: unknown[] = Array.isArray(live) ? live : [];
    return items.length === wanted.length && wanted.every((item, index) => covers(items[index], item));
  }
  if (!isRecord(wanted)) return live === wanted;
  return Object.entries(wanted).every(([name, field]) => covers(isRecord(live) ? live[name] : undefined, field));
}

/**
 * The smallest patch that makes `live` cover `wanted`. The API merges ports by their number alone, so a patch that
 * repeated port 53 for TCP and for UDP would break a correct list.
 */
export function patchFor(live: KubeObject, wanted: object): object {
  // In other kinds a patch replaces a whole list, so it must carry every field of every item.
  return missingFields(live, wanted, WORKLOAD_APIS.includes(live.apiVersion) ? ['containers', 'initContainers'] : []);
}

/** The items of the lists in `merged` are matched by name. */
function missingFields(live: unknown, wanted: object, merged: readonly string[]): object {
  const partOf = (name: string, has: unknown, wants: unknown): unknown => {
    if (isRecord(wants)) return isRecord(has) ? missingFields(has, wants, merged) : wants;
    if (!merged.includes(name) || !Array.isArray(has) || !Array.isArray(wants)) return wants;
    const present = byName(has);
    return wants.filter(isRecord).map((item) => {
      const counterpart = present?.get(String(item.name));
      return counterpart ? { name: item.name, ...missingFields(counterpart, item, []) } : item;
    });
  };
  const entries = Object.entries(wanted).flatMap(([name, wants]): [string, unknown][] => {
    const has = isRecord(live) ? live[name] : undefined;
    return covers(has, wants) ? [] : [[name, partOf(name, has, wants)]];
  });
  return Object.fromEntries(entries);
}

/** Both versions of the object must come from the API, so that both have its defaults. */
export function differingFields(one: KubeObject, other: KubeObject): string[] {
  const content = ({ metadata: { labels, annotations }, ...rest }: KubeObject): object => ({
    ...rest,
    metadata: { labels: { ...labels }, annotations: { ...annotations } },
    status: undefined,
  });
  return differences(content(one), content(other), '');
}

function differences(one: unknown, other: unknown, path: string): string[] {
  if (isDeepStrictEqual(one, other)) return [];
  if (isRecord(one) && isRecord(other)) {
    return Object.keys({ ...one, ...other }).flatMap((name) =>
      differences(one[name], other[name], childPath(path, name)),
    );
  }
  const [these, those] = [one, other].map((list) => (Array.isArray(list) ? byName(list) : undefined));
  if (!these || !those) return [path];
  return unique([...these.keys(), ...those.keys()]).flatMap((name) =>
    differences(these.get(name), those.get(name), `${path}[${name}]`),
  );
}

/** The fields that were added with kubectl. Labels and annotations do not count, since anybody may add them. */
export function addedFields(wanted: KubeObject, live: KubeObject): string[] {
  // The API keeps a Secret's stringData as data.
  const content = isRecord(wanted.stringData)
    ? { ...wanted, data: { ...(wanted.data as object | undefined), ...wanted.stringData } }
    : wanted;
  const edited = writtenBy(MANUAL_EDIT, live).map((owned) => ({ ...owned, 'f:metadata': null, 'f:status': null }));
  return unique(edited.flatMap((owned) => pathsNotIn(content, owned, '')));
}

function pathsNotIn(wanted: unknown, owned: Owned, path: string): string[] {
  return Object.entries(owned).flatMap(([step, within]) => {
    if (!isRecord(within) || !/^[fk]:/.test(step)) return [];
    const [value, place] = step.startsWith('f:')
      ? [isRecord(wanted) ? wanted[step.slice(2)] : undefined, childPath(path, step.slice(2))]
      : [[wanted].flat().find((item) => isItem(step, item)), `${path}[${Object.values(keysIn(step)).join()}]`];
    return value === undefined || value === null ? [place] : pathsNotIn(value, within, place);
  });
}
