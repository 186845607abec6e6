import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { options, orOff } from '../system/fields.ts';
import { chartKeys, privilegedNamespace, release } from './parts.ts';

const CHART = {
  repository: 'oci://ghcr.io/rancher/local-path-provisioner/charts',
  name: 'local-path-provisioner',
  version: '0.0.37',
};

const NAMESPACE = 'local-path-storage';

const isOn = (given: object | null | undefined, byDefault: boolean): boolean =>
  given === undefined ? byDefault : given !== null;

export const LOCAL_PATH = { name: 'local-path', provisioner: 'rancher.io/local-path' };

const keys = {
  file: {
    'local-path': orOff(
      options(chartKeys(CHART)),
      "Volumes in a folder of their pod's node. Default: true on k3s, false on Talos.",
    ),
  },
};

export type LocalPathSettings = SettingsOf<typeof keys>;

export const localPath: AddOnDefinition<typeof keys> = {
  keys,
  storageClasses: ({ 'local-path': given }, { hasBuiltInLocalPath }) =>
    isOn(given, hasBuiltInLocalPath) ? [LOCAL_PATH.name] : [],

  /**
   * A built-in provisioner makes its StorageClass the default again at each start. If another class is to be the default,
   * or the user configures the chart, the chart replaces it. With the same name and folder, it serves the same volumes.
   */
  define({ 'local-path': given }, cluster) {
    const { defaultStorageClass, localPathFolder: folder } = cluster;
    const isBuiltIn = cluster.distribution.hasBuiltInLocalPath;
    if (!isOn(given, isBuiltIn)) return [];
    const isDefault = defaultStorageClass === LOCAL_PATH.name;
    const isCustomised = Boolean(given?.version ?? given?.repository ?? Object.keys(given?.values ?? {}).length);
    if (isDefault && !isCustomised && isBuiltIn) return [];

    const values = {
      storageClass: {
        name: LOCAL_PATH.name,
        provisionerName: LOCAL_PATH.provisioner,
        defaultClass: isDefault,
        defaultVolumeType: 'local',
      },
      nodePathMap: [{ node: 'DEFAULT_PATH_FOR_NON_LISTED_NODES', paths: [folder] }],
      helperImage: { tag: '1.37.0' },
    };
    const chart = release({ name: CHART.name, namespace: NAMESPACE }, CHART, given ?? {}, values);
    const stages = [privilegedNamespace(cluster, NAMESPACE), [chart]];
    const own = isBuiltIn ? { keys: [] } : { keys: ['local-path'], provisioner: LOCAL_PATH.provisioner };
    return [{ name: LOCAL_PATH.name, ...own, replaces: ['local-storage'], volumeFolder: folder, stages }];
  },
};
