export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** One item for each key: the last that has it, in the position of the first. */
export function uniqueBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

export function isDefined<T>(value: T | undefined): value is T {
  return value !== undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function getOrCreate<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}

/** Groups items by key, leaving out those that have none. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) getOrCreate(groups, key, () => []).push(item);
  }
  return groups;
}

/** The groups of items that share a key with another item. */
export function clashes<T>(items: readonly T[], keyOf: (item: T) => string | undefined): [string, T[]][] {
  return [...groupBy(items, keyOf)].filter(([, group]) => group.length > 1);
}
