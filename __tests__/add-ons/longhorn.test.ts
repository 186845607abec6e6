import { describe, expect, test } from '@jest/globals';
import { apiWith } from './fake-api.ts';
import { addOnFor, valuesFor } from './platform.ts';

const OBJECTS = '/apis/longhorn.io/v1beta2/namespaces/longhorn-system';

describe('backups', () => {
  const valuesWith = (backups: unknown) => valuesFor({ longhorn: { backups } }, 'longhorn');

  test('include detached volumes, and an NFS target drops the login of an earlier S3 one', () => {
    expect(valuesWith({ to: 'nfs://nas:/backups' })).toMatchObject({
      defaultSettings: { allowRecurringJobWhileVolumeDetached: true },
      defaultBackupStore: { backupTarget: 'nfs://nas:/backups', backupTargetCredentialSecret: '' },
    });
  });

  test("false clears the target, and no setting leaves one from Longhorn's UI alone", () => {
    expect(valuesWith(false)).toMatchObject({
      defaultBackupStore: { backupTarget: '', backupTargetCredentialSecret: '' },
    });
    expect(valuesWith(undefined)).not.toHaveProperty('defaultBackupStore');
  });
});

test("the CSI driver is told where the kubelet's folder has been moved to", () => {
  const k3s = { config: { 'kubelet-arg': ['root-dir=/data/kubelet'] } };
  expect(valuesFor({ longhorn: true, k3s }, 'longhorn')).toHaveProperty('csi.kubeletRootDir', '/data/kubelet');
  expect(valuesFor({ longhorn: true }, 'longhorn')).not.toHaveProperty('csi');
});

describe('data-path', () => {
  const refusals = (longhorn: unknown, ...paths: string[]) =>
    addOnFor({ longhorn }, 'longhorn').refusals?.(
      apiWith({
        [`${OBJECTS}/settings/default-data-path`]: { value: '/var/lib/longhorn' },
        [`${OBJECTS}/nodes`]: paths.map((path, index) => ({
          metadata: { name: `w${index + 1}` },
          spec: { disks: { default: { path } } },
        })),
      }),
    );

  test('cannot change while a node has its disk at the old one', async () => {
    expect(await refusals({ 'data-path': '/mnt/ssd' }, '/mnt/ssd', '/var/lib/longhorn/')).toEqual([
      expect.stringContaining('the replicas of w2 are in /var/lib/longhorn'),
    ]);
  });

  test.each([
    ['the disks have been moved', { 'data-path': '/mnt/ssd' }, '/mnt/ssd'],
    ['it only gains a slash', { 'data-path': '/var/lib/longhorn/' }, '/var/lib/longhorn'],
    ["it is unchanged, and the disks are the user's own", true, '/mnt/own'],
    [
      'values override it with the old one',
      { 'data-path': '/mnt/ssd', values: { defaultSettings: { defaultDataPath: '/var/lib/longhorn' } } },
      '/var/lib/longhorn',
    ],
  ])('is accepted when %s', async (_when, longhorn, disk) => {
    expect(await refusals(longhorn, disk)).toEqual([]);
  });

  test('may be anything before Longhorn is installed', async () => {
    expect(await addOnFor({ longhorn: { 'data-path': '/mnt/ssd' } }, 'longhorn').refusals?.(apiWith({}))).toEqual([]);
  });
});
