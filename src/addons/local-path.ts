import { options, orOff } from '../system/fields.ts';
import { chartKeys, privilegedNamespace, release, type Kind, type SettingsOf } from './kind.ts';

const CHART = {
  repository: 'oci://ghcr.io/rancher/local-path-provisioner/charts',
  name: 'local-path-provisioner',
  version: '0.0.37',
};

const NAMESPACE = 'local-path-storage';
const TALOS_FOLDER = '/var/mnt/local-path-provisioner';

const isOn = (given: object | null | undefined, talos: boolean): boolean =>
  given === undefined ? !talos : given !== null;

export const LOCAL_PATH = { name: 'local-path', provisioner: 'rancher.io/local-path' };

export const localPathKeys = {
  'local-path': orOff(
    options(chartKeys(CHART)),
    "Volumes in a folder of their pod's node. Default: true on k3s, false on Talos.",
  ),
};

export const localPath: Kind<SettingsOf<typeof localPathKeys>> = {
  storageClasses: ({ 'local-path': given }, { talos }) => (isOn(given, talos) ? [LOCAL_PATH.name] : []),

  /**
   * k3s makes its own class the default anew at each start. So when another is to be the default, or the user has a
   * say in the chart, the chart takes the place of k3s's copy: with the same name and folder, it serves the same volumes.
   */
  define({ 'local-path': given }, surroundings) {
    const { defaultStorageClass, localPathFolder, talos } = surroundings;
    if (!isOn(given, talos)) return [];
    const folder = talos ? TALOS_FOLDER : localPathFolder;
    const isDefault = defaultStorageClass === LOCAL_PATH.name;
    const isCustomised = Boolean(given?.version ?? given?.repository ?? Object.keys(given?.values ?? {}).length);
    if (isDefault && !isCustomised && !talos) return [];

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
    const stages = [privilegedNamespace(surroundings, NAMESPACE), [chart]];
    const own = talos ? { keys: ['local-path'], provisioner: LOCAL_PATH.provisioner } : { keys: [] };
    return [{ name: LOCAL_PATH.name, ...own, replaces: ['local-storage'], volumeFolder: folder, stages }];
  },
};
