import { expect, test } from '@jest/globals';
import { classesToReplace } from '../../src/engine/platform/storage-classes.ts';

const rendered = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'proxmox' },
  provisioner: 'csi.proxmox.sinextra.dev',
  parameters: { storage: 'local-lvm' },
};
const live = { ...rendered, reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' };

test.each([
  { parameters: { storage: 'tank' } },
  { parameters: null },
  { reclaimPolicy: 'Retain' },
  { volumeBindingMode: 'WaitForFirstConsumer' },
  { provisioner: 'example.org/other' },
])("a release's StorageClass is replaced for %j", (change) => {
  expect(classesToReplace([live], [{ ...rendered, ...change }])).toEqual([live]);
});

test.each([
  {},
  { allowVolumeExpansion: true, mountOptions: ['noatime'] },
  { metadata: { name: 'another' }, reclaimPolicy: 'Retain' },
  { kind: 'ConfigMap', provisioner: undefined },
])("a release's StorageClass is left to Helm for %j", (change) => {
  expect(classesToReplace([live], [{ ...rendered, ...change }])).toEqual([]);
});
