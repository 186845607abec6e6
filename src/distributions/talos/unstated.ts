// What adopting a node would change on it, although no setting asks for that. It names keys, never values.
import { isDeepStrictEqual } from 'node:util';
import type { Difference } from '../../cluster/distribution.ts';
import { isRecord } from '../../system/collections.ts';
import { configChanges } from './compare.ts';
import { valueAt, type Document, type KeyChange } from './documents.ts';

/** What a configuration of an older dialect has, and this one has in another way. */
const SUPERSEDED =
  /^(HostnameConfig|machine\.(network\.hostname|features\.(rbac|stableHostname|apidCheckExtKeyUsage))|cluster\.(clusterName|apiServer\.disablePodSecurityPolicy))\b/;
/** The version of Kubernetes gives these. */
const VERSIONED = /^(machine\.kubelet|cluster\.(apiServer|controllerManager|scheduler|proxy))\.image$/;

/** `patches` are the documents of this tool's patch and the user's. All else in `wanted` is talosctl's default. */
export function unstatedKeys(
  found: readonly Document[],
  wanted: readonly Document[],
  patches: readonly Document[],
): Difference[] {
  const isStated = ({ keys }: KeyChange): boolean => {
    const stated = patches.flatMap((patch) => valueAt([patch], ...keys) ?? []);
    const value = valueAt(wanted, ...keys);
    if (!Array.isArray(value)) return stated.length > 0;
    // A patch adds to a list, so stating one item says nothing of the defaults beside it.
    const known = [...stated, valueAt(found, ...keys)].flat();
    return value.every((item) => known.some((other) => isSameItem(item, other)));
  };
  const changes = configChanges(found, wanted).filter(({ path }) => !SUPERSEDED.test(path));
  const lost = changes.filter(({ overwrites }) => overwrites);
  const gained = changes.filter((change) => !change.overwrites && !VERSIONED.test(change.path) && !isStated(change));
  return [
    ...asking('that give these keys as the node has them', lost),
    ...asking("that state these keys or delete them (`$patch: delete`), which Talos's defaults would add", gained),
  ];
}

/** Talos merges list items that have the same name. */
function isSameItem(one: unknown, other: unknown): boolean {
  const isNamesake = isRecord(one) && isRecord(other) && one.name !== undefined && one.name === other.name;
  return isNamesake || isDeepStrictEqual(one, other);
}

function asking(which: string, changes: readonly KeyChange[]): Difference[] {
  const what = [`talos.patches ${which}:`, ...changes.map(({ path }) => path)].join('\n');
  return changes.length > 0 ? [{ what, effect: 'unstated' }] : [];
}
