import type { z } from 'zod';
import type { KubeObject } from '../cluster/api/objects.ts';
import { DEFAULT_CLASS_ANNOTATION } from '../cluster/platform/survey.ts';
import { parseAddress, parseName } from '../cluster/value-parsers.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { issue, listOf, matching, parsed, section, shorthand, unexpected } from '../system/fields.ts';
import { chartKeys, objects, release } from './parts.ts';
import type { ProxmoxAddOnSettings } from './proxmox.ts';

const CHART = {
  repository: 'https://kubernetes-csi.github.io/csi-driver-nfs',
  name: 'csi-driver-nfs',
  version: '4.13.4',
};
const PLACE = { name: CHART.name, namespace: 'kube-system' };
const PROVISIONER = 'nfs.csi.k8s.io';

function splitShare(text: string): object {
  const [, server, path] = /^(.+?):(\/.*)$/.exec(text) ?? [];
  if (!server) throw unexpected('host:/path', text);
  return { server, path };
}

function parseReclaim(text: string): string {
  const policy = ['Retain', 'Delete'].find((name) => name.toLowerCase() === text.toLowerCase());
  if (!policy) throw unexpected('Retain or Delete', text);
  return policy;
}

const share = shorthand(
  section({
    name: parsed(parseName).prefault('nfs').describe("The StorageClass's name."),
    server: parsed(parseAddress).describe('The NFS server.'),
    path: parsed(matching(/^\/[^\n]*$/, 'an absolute path')).describe('The exported folder.'),
    reclaim: parsed(parseReclaim)
      .prefault('Retain')
      .describe("What becomes of a volume's folder when its claim is deleted: Retain or Delete."),
    'mount-options': listOf(parsed(matching(/^\S+$/, 'a mount option')), 50)
      .prefault(['nfsvers=4.1'])
      .describe('Default: nfsvers=4.1.'),
  }),
  splitShare,
);

const keys = {
  inputs: {
    nfs: listOf(share, 50)
      .optional()
      .meta({
        shortForms: ['string', 'boolean'],
        description: 'An NFS share as host:/path, which becomes the StorageClass nfs. The file takes a list.',
      }),
  },
  file: { 'nfs-driver': section(chartKeys(CHART)).optional().describe("The chart of NFS's CSI driver.") },
};

function storageClass(
  { name, server, path, reclaim, 'mount-options': mountOptions }: z.infer<typeof share>,
  isDefault: boolean,
): KubeObject {
  return {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name, annotations: { [DEFAULT_CLASS_ANNOTATION]: String(isDefault) } },
    provisioner: PROVISIONER,
    parameters: { server, share: path },
    reclaimPolicy: reclaim,
    volumeBindingMode: 'Immediate',
    allowVolumeExpansion: true,
    mountOptions,
  };
}

export const nfs: AddOnDefinition<typeof keys, SettingsOf<typeof keys> & ProxmoxAddOnSettings> = {
  keys,
  storageClasses: ({ nfs: shares = [] }) => shares.map(({ name }) => name),

  *issues({ nfs: shares = [], proxmox }) {
    const has = (wanted: string): boolean => shares.some(({ name }) => name === wanted);
    if (has('longhorn') || has('local-path')) yield issue(['nfs'], 'a share cannot be named longhorn or local-path');
    if (proxmox?.csi && has('proxmox')) {
      yield issue(['nfs'], "a share cannot be named proxmox, which is the CSI driver's StorageClass");
    }
  },

  define({ nfs: shares = [], 'nfs-driver': driver = {} }, { defaultStorageClass, kubeletDir }) {
    if (shares.length === 0) return [];
    const classes = shares.map((one) => storageClass(one, one.name === defaultStorageClass));
    const chart = release(PLACE, CHART, driver, kubeletDir ? { kubeletDir } : {});
    return [{ name: 'nfs', keys: ['nfs'], provisioner: PROVISIONER, stages: [[chart, ...objects(...classes)]] }];
  },
};
