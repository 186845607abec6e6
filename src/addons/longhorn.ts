import { resolve } from 'node:path/posix';
import { z } from 'zod';
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { conditionOf, type KubeObject, type Status } from '../cluster/api/objects.ts';
import { conditionError } from '../cluster/platform/conditions.ts';
import { assertWorkloadReady } from '../cluster/platform/health.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { count, cronSchedule, issue, matching, options, orOff, parsed, section } from '../system/fields.ts';
import { endpointUrl, type S3Server } from '../system/s3.ts';
import { andList, listFirst } from '../system/text.ts';
import { longhornGuard } from './longhorn-guard.ts';
import { LONGHORN_NEEDS } from './longhorn-host.ts';
import { API_PATH, API_VERSION, assertDisksKnown, list, NAMESPACE, titleOf } from './longhorn-replicas.ts';
import { chartKeys, objects, privilegedNamespace, release, secretObject } from './parts.ts';

const CHART = { repository: 'https://charts.longhorn.io', name: 'longhorn', version: '1.12.1' };
const S3_SECRET = 'homelab-k8s-backup-target';

const backups = section({
  to: parsed(matching(/^(nfs|s3):\/\/\S+$/, 'nfs://host:/path or s3://bucket/path')).describe(
    'Where to: nfs://host:/path, or s3://bucket[@region]/path with backups.s3.',
  ),
  schedule: cronSchedule.prefault('0 3 * * *').describe('When, as a cron schedule.'),
  keep: count.prefault(7).describe('How many to keep of each volume.'),
});

const keys = {
  inputs: {
    longhorn: orOff(
      options({
        replicas: count
          .optional()
          .describe('Copies of each volume. Default: 3, or as many as there are nodes to hold them.'),
        'data-path': parsed(matching(/^\/\S+$/, 'an absolute path'))
          .optional()
          .describe('Where each node keeps its replicas. Default: /var/lib/longhorn; on Talos, /var/mnt/longhorn.'),
        backups: orOff(backups, 'Scheduled backups of every volume. false ends them.'),
        ...chartKeys(CHART),
      }),
      'true installs Longhorn, for replicated block storage.',
    ),
  },
};

export type LonghornSettings = SettingsOf<typeof keys> & { readonly backups?: { readonly s3?: S3Server } };

function backupJob({ schedule, keep }: z.infer<typeof backups>): KubeObject {
  const name = 'homelab-k8s-backup';
  // The group "default" holds every volume that has no job of its own.
  const spec = { name, task: 'backup', cron: schedule, retain: keep, concurrency: 1, groups: ['default'] };
  return { apiVersion: API_VERSION, kind: 'RecurringJob', metadata: { name, namespace: NAMESPACE }, spec };
}

function s3Login({ endpoint, ca, ...keys }: S3Server): KubeObject {
  return secretObject(NAMESPACE, S3_SECRET, {
    AWS_ACCESS_KEY_ID: keys['access-key'],
    AWS_SECRET_ACCESS_KEY: keys['secret-key'],
    ...(endpoint && { AWS_ENDPOINTS: endpointUrl(endpoint) }),
    // Longhorn's webhook refuses a value that ends in a newline.
    ...(ca && { AWS_CERT: ca.trim() }),
  });
}

const dataPathValue = z.object({ defaultSettings: z.object({ defaultDataPath: z.string() }) });

/** Longhorn reads its data path only when it first sees a node, and a distribution may unmount the old path. */
async function dataPathRefusals(api: KubernetesApi, wanted: string): Promise<string[]> {
  const current = (await api.find<{ value: string }>(`${API_PATH}/settings/default-data-path`))?.value;
  if (!current || resolve(current) === resolve(wanted)) return [];
  const holders = (await list(api, 'nodes'))
    .filter(({ spec }) => Object.values(spec.disks ?? {}).some(({ path }) => resolve(path) === resolve(current)))
    .map(({ metadata }) => metadata.name);
  if (holders.length === 0) return [];
  return [
    `data-path is ${wanted}, but the replicas of ${andList(holders)} are in ${current}, and changing it moves nothing. ` +
      "Set it back. To move them, first add the new disk to each node in Longhorn's UI, then evict and remove the old one.",
  ];
}

async function allowUninstall(api: KubernetesApi): Promise<'skip hooks' | undefined> {
  // An interrupted uninstall may have finished its Job and deleted the ServiceAccount that the Job needs.
  if (!(await api.find(`/api/v1/namespaces/${NAMESPACE}/serviceaccounts/longhorn-service-account`))) {
    return 'skip hooks';
  }

  // The uninstall Job refuses to run without this Setting. A manager that never started has not created it.
  const [settings, name] = [`${API_PATH}/settings`, 'deleting-confirmation-flag'];
  if (await api.find(`${settings}/${name}`)) await api.patch(`${settings}/${name}`, { value: 'true' });
  else if (await api.find(settings)) {
    await api.create(settings, { apiVersion: API_VERSION, kind: 'Setting', metadata: { name }, value: 'true' });
  }
  return undefined;
}

/** The chart's workloads are ready before Longhorn can serve volumes, and stay ready when a disk or volume fails. */
async function assertServesVolumes(api: KubernetesApi): Promise<void> {
  // Longhorn makes its StorageClass, engine image and CSI driver itself, after Helm has finished. The plugin comes last.
  if (!(await api.find('/apis/storage.k8s.io/v1/storageclasses/longhorn'))) {
    throw new Error('its StorageClass is not there');
  }
  await assertWorkloadReady(api, { kind: 'DaemonSet', namespace: NAMESPACE, name: 'longhorn-csi-plugin' });
  await assertDisksKnown(api);
  const faulted = (await list(api, 'volumes')).filter(({ status }) => status?.robustness === 'faulted');
  if (faulted.length > 0) throw new Error(listFirst(faulted.map((volume) => `${titleOf(volume)} is faulted`)));
}

async function assertBackupTargetAvailable(api: KubernetesApi): Promise<void> {
  const target = await api.find<{ status?: Status & { available?: boolean } }>(`${API_PATH}/backuptargets/default`);
  if (target?.status?.available) return;
  throw conditionError('its backup target is not available', conditionOf(target?.status, 'Unavailable'));
}

export const longhorn: AddOnDefinition<typeof keys, LonghornSettings> = {
  keys,
  switches: ['longhorn.backups'],
  storageClasses: (settings) => (settings.longhorn ? ['longhorn'] : []),
  guard: longhornGuard,
  beforeRemoval: { longhorn: allowUninstall },

  *issues({ longhorn: given, backups }, { schedulable, distribution: { title, volumeRoot } }) {
    if (volumeRoot && given?.['data-path']?.startsWith(`${volumeRoot}/`) === false) {
      yield issue(['longhorn', 'data-path'], `expected a user volume on ${title}: ${volumeRoot}/NAME`);
    }
    if (schedulable > 0 && (given?.replicas ?? 0) > schedulable) {
      yield issue(['longhorn', 'replicas'], `expected at most ${schedulable}: replicas never share a node`);
    }
    if (given?.backups?.to.startsWith('s3:') && !backups?.s3) {
      yield issue(['longhorn', 'backups', 'to'], 'an S3 target needs backups.s3');
    }
  },

  define({ longhorn: given, backups: servers }, cluster) {
    if (!given) return [];
    const { schedulable, defaultStorageClass, distribution, kubeletDir } = cluster;
    const dataPath = given['data-path'] ?? `${distribution.volumeRoot ?? '/var/lib'}/longhorn`;
    const replicas = given.replicas ?? Math.min(3, Math.max(1, schedulable));
    const s3 = given.backups?.to.startsWith('s3:') ? servers?.s3 : undefined;
    const values = {
      // defaultClassReplicaCount applies to claims, and defaultReplicaCount only to volumes made in Longhorn's UI.
      persistence: { defaultClassReplicaCount: replicas, defaultClass: defaultStorageClass === 'longhorn' },
      defaultSettings: {
        defaultReplicaCount: replicas,
        defaultDataPath: dataPath,
        nodeDownPodDeletionPolicy: 'delete-both-statefulset-and-deployment-pod',
        // Otherwise the backup job skips each volume that no pod is using.
        ...(given.backups && { allowRecurringJobWhileVolumeDetached: true }),
      },
      // Longhorn detects the kubelet's folder from the process's arguments, which lack a value from a configuration file.
      ...(kubeletDir && { csi: { kubeletRootDir: kubeletDir } }),
      // Longhorn keeps the old value of a key that is left out, so an empty value is needed to clear it.
      ...(given.backups === null && { defaultBackupStore: { backupTarget: '', backupTargetCredentialSecret: '' } }),
      ...(given.backups && {
        defaultBackupStore: {
          // Longhorn requires a region, even for a server that has none.
          backupTarget: given.backups.to.replace(/^(s3:\/\/[^/@]+)(\/|$)/, `$1@${s3?.region ?? ''}/`),
          backupTargetCredentialSecret: s3 ? S3_SECRET : '',
        },
      }),
    };
    const chart = release({ name: 'longhorn', namespace: NAMESPACE }, CHART, given, values);
    const pathInEffect = dataPathValue.safeParse(chart.values).data?.defaultSettings.defaultDataPath ?? dataPath;
    const stages = [
      privilegedNamespace(cluster, NAMESPACE),
      s3 ? objects(s3Login(s3)) : [],
      [chart],
      given.backups ? objects(backupJob(given.backups)) : [],
    ];
    const assertWorking = async (api: KubernetesApi): Promise<void> => {
      await assertServesVolumes(api);
      if (given.backups) await assertBackupTargetAvailable(api);
    };
    return [
      {
        name: 'longhorn',
        keys: ['longhorn', 'longhorn.backups'],
        provisioner: 'driver.longhorn.io',
        minorSteps: 'forwards',
        hostNeeds: LONGHORN_NEEDS,
        extensions: ['siderolabs/iscsi-tools', 'siderolabs/util-linux-tools'],
        volumeFolder: dataPath,
        stages,
        hasWorkload: ({ namespace }) => namespace === NAMESPACE,
        assertWorking,
        refusals: (api) => dataPathRefusals(api, pathInEffect),
      },
    ];
  },
};
