import type { Machine } from '../machine/machine.ts';

/** A type of resource, under Talos's names for it and for its fields. */
export interface ResourceType {
  type: string;
  namespace: string;
  /** Aliases besides those that are derived from the type. */
  aliases?: string[];
  /** Title to JSON path. */
  columns?: Record<string, string>;
  /** Only os:admin may read it. */
  sensitive?: boolean;
  /** The resource does not exist in maintenance mode. */
  needsConfig?: boolean;
  annotations?: Record<string, string>;
  /** The specs by ID. */
  specs: (machine: Machine) => Record<string, unknown>;
  /** The specs outside the default namespace, by namespace. */
  otherSpecs?: Record<string, ResourceType['specs']>;
  /** The spec's message in resources.proto, and a conversion if the spec has another shape. */
  message?: string;
  toMessage?: (spec: never) => object;
}

export const byId = <T>(items: T[], entry: (item: T, index: number) => [string, unknown]): Record<string, unknown> =>
  Object.fromEntries(items.map(entry));
