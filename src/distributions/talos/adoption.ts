// Finds what adoption would change on a node although no setting asks for it. Messages name keys, never values.
import { isDeepStrictEqual } from 'node:util';
import type { Difference } from '../../cluster/distribution.ts';
import { isRecord } from '../../system/collections.ts';
import { configChanges } from './differences.ts';
import { valueAt, type Document, type KeyChange } from './documents.ts';

/** Keys of older configuration dialects, which the current dialect expresses differently. */
const SUPERSEDED =
  /^(HostnameConfig|machine\.(network\.hostname|features\.(rbac|stableHostname|apidCheckExtKeyUsage))|cluster\.(clusterName|apiServer\.disablePodSecurityPolicy))\b/;
/** These keys follow from the version of Kubernetes. */
const VERSIONED = /^(machine\.kubelet|cluster\.(apiServer|controllerManager|scheduler|proxy))\.image$/;

/** `patches` are the documents of all patches. Everything else in `wanted` is a default of talosctl. */
export function adoptionDifferences(
  found: readonly Document[],
  wanted: readonly Document[],
  patches: readonly Document[],
): Difference[] {
  const isStated = ({ keys }: KeyChange): boolean => {
    const stated = patches.flatMap((patch) => valueAt([patch], ...keys) ?? []);
    const value = valueAt(wanted, ...keys);
    if (!Array.isArray(value)) return stated.length > 0;
    // A patch appends to a list, so stating one item does not cover the default items.
    const known = [...stated, valueAt(found, ...keys)].flat();
    return value.every((item) => known.some((other) => isSameItem(item, other)));
  };
  const changes = configChanges(found, wanted).filter(({ path }) => !SUPERSEDED.test(path));
  const lost = changes.filter(({ overwrites }) => overwrites);
  const gained = changes.filter((change) => !change.overwrites && !VERSIONED.test(change.path) && !isStated(change));
  return [
    ...requirePatches('that give these keys as the node has them', lost),
    ...requirePatches(
      "that state these keys or delete them (`$patch: delete`), which Talos's defaults would add",
      gained,
    ),
  ];
}

/** Talos merges list items that have the same name. */
function isSameItem(one: unknown, other: unknown): boolean {
  const hasSameName = isRecord(one) && isRecord(other) && one.name !== undefined && one.name === other.name;
  return hasSameName || isDeepStrictEqual(one, other);
}

function requirePatches(which: string, changes: readonly KeyChange[]): Difference[] {
  const what = [`talos.patches ${which}:`, ...changes.map(({ path }) => path)].join('\n');
  return changes.length > 0 ? [{ what, effect: 'unstated' }] : [];
}
