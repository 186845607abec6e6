import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../api/objects.ts';

/** The fields that Kubernetes refuses to change, with its defaults. */
function immutableFields({ provisioner, parameters, reclaimPolicy, volumeBindingMode }: KubeObject): unknown[] {
  return [provisioner, parameters ?? {}, reclaimPolicy ?? 'Delete', volumeBindingMode ?? 'Immediate'];
}

/** The live StorageClasses that can become what `wanted` has of them only by being deleted and made again. */
export function classesToReplace(live: readonly KubeObject[], wanted: readonly KubeObject[]): KubeObject[] {
  return live.filter((current) =>
    wanted.some(
      (next) =>
        next.kind === 'StorageClass' &&
        next.metadata.name === current.metadata.name &&
        !isDeepStrictEqual(immutableFields(next), immutableFields(current)),
    ),
  );
}
