// Checks that Longhorn can serve and back up volumes, which its chart's workloads do not show.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { conditionError, type Condition } from '../cluster/platform/conditions.ts';
import { assertWorkloadReady } from '../cluster/platform/workloads.ts';
import { some } from '../system/text.ts';
import { assertDisksKnown, list, NAMESPACE, OBJECTS, titleOf } from './longhorn-replicas.ts';

export async function assertServesVolumes(api: KubernetesApi): Promise<void> {
  // Longhorn makes its StorageClass, engine image and CSI driver itself, after Helm has finished. The plugin comes last.
  if (!(await api.find('/apis/storage.k8s.io/v1/storageclasses/longhorn'))) {
    throw new Error('its StorageClass is not there');
  }
  await assertWorkloadReady(api, { kind: 'DaemonSet', namespace: NAMESPACE, name: 'longhorn-csi-plugin' });
  await assertDisksKnown(api);
  const faulted = (await list(api, 'volumes')).filter(({ status }) => status?.robustness === 'faulted');
  if (faulted.length > 0) throw new Error(some(faulted.map((volume) => `${titleOf(volume)} is faulted`)));
}

export async function assertBackupTargetAvailable(api: KubernetesApi): Promise<void> {
  const target = await api.find<{ status?: { available?: boolean; conditions?: Condition[] | null } }>(
    `${OBJECTS}/backuptargets/default`,
  );
  if (target?.status?.available) return;
  throw conditionError(
    'its backup target is not available',
    target?.status?.conditions?.find(({ type }) => type === 'Unavailable'),
  );
}
