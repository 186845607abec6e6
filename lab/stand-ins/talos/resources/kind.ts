import type { Machine } from '../machine/machine.ts';

/** A type of resource, under Talos's names for it and for its fields. */
export interface Kind {
  type: string;
  namespace: string;
  /** Besides those that follow from the type. */
  aliases?: string[];
  /** Title to JSON path. */
  columns?: Record<string, string>;
  /** Only os:admin may read it. */
  sensitive?: boolean;
  /** There is none in maintenance mode. */
  needsConfig?: boolean;
  annotations?: Record<string, string>;
  /** By ID. */
  specs: (machine: Machine) => Record<string, unknown>;
  /** Those in namespaces other than its default, by namespace. */
  otherSpecs?: Record<string, Kind['specs']>;
  /** Its spec's message in resources.proto, and the way there if the two differ. */
  message?: string;
  toMessage?: (spec: never) => object;
}

export const byId = <T>(items: T[], entry: (item: T, index: number) => [string, unknown]): Record<string, unknown> =>
  Object.fromEntries(items.map(entry));
