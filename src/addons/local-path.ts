import { options, orOff } from '../system/fields.ts';
import { chartKeys, release, type Kind, type SettingsOf } from './kind.ts';

const CHART = {
  repository: 'oci://ghcr.io/rancher/local-path-provisioner/charts',
  name: 'local-path-provisioner',
  version: '0.0.37',
};

export const LOCAL_PATH = { name: 'local-path', provisioner: 'rancher.io/local-path' };

export const localPathKeys = {
  'local-path': orOff(options(chartKeys(CHART)), "Volumes in a folder of their pod's node. On unless false."),
};

export const localPath: Kind<SettingsOf<typeof localPathKeys>> = {
  storageClasses: (settings) => (settings['local-path'] === null ? [] : [LOCAL_PATH.name]),

  /**
   * k3s makes its own class the default anew at each start. So when another is to be the default, or the user has a
   * say in the chart, the chart takes the place of k3s's copy: with the same name and folder, it serves the same volumes.
   */
  define({ 'local-path': given }, { defaultStorageClass, localPathFolder }) {
    if (given === null) return [];
    const isDefault = defaultStorageClass === LOCAL_PATH.name;
    const isCustomised = Boolean(given?.version ?? given?.repository ?? Object.keys(given?.values ?? {}).length);
    if (isDefault && !isCustomised) return [];

    const values = {
      storageClass: {
        name: LOCAL_PATH.name,
        provisionerName: LOCAL_PATH.provisioner,
        defaultClass: isDefault,
        defaultVolumeType: 'local',
      },
      nodePathMap: [{ node: 'DEFAULT_PATH_FOR_NON_LISTED_NODES', paths: [localPathFolder] }],
      helperImage: { tag: '1.37.0' },
    };
    const chart = release({ name: CHART.name, namespace: 'local-path-storage' }, CHART, given ?? {}, values);
    return [{ name: LOCAL_PATH.name, keys: [], replaces: ['local-storage'], stages: [[chart]] }];
  },
};
