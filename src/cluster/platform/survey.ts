import type { KubernetesApi } from '../api/kubernetes.ts';
import { exists, idOf, listObjects, type Metadata } from '../api/objects.ts';
import { chartVersionOf, listReleases, ownerOf, type LiveRelease } from '../api/releases.ts';
import { idOfPart, partsOf, referenceOf, type Part, type AddOn, type PlatformSpec } from './add-on.ts';
import { findEdits, type Edit } from './edits.ts';
import { readInventory, type Inventory } from './inventory.ts';

export const STORAGE_CLASSES = '/apis/storage.k8s.io/v1/storageclasses';
export const DEFAULT_CLASS_ANNOTATION = 'storageclass.kubernetes.io/is-default-class';
/** k3s puts the name of the manifest on each object that it deploys. */
export const K3S_MANIFEST_ANNOTATION = 'objectset.rio.cattle.io/owner-name';

export interface StorageClass {
  readonly name: string;
  readonly provisioner: string;
  readonly isDefault: boolean;
  /** The class belongs to k3s's built-in local storage. */
  readonly isPackaged?: boolean;
}

/** An object whose deletion also deletes the user's data. */
export interface DataObject {
  readonly kind: 'PersistentVolumeClaim' | 'Namespace' | 'CustomResourceDefinition';
  readonly namespace: string;
  readonly name: string;
  readonly storageClass?: string;
  /** The ID of the release whose removal would delete the object. */
  readonly releaseId?: string;
  /** A claim's owners, each as KIND/NAME. Kubernetes deletes the claim along with them. */
  readonly owners?: readonly string[];
}

export interface PlatformSurvey {
  readonly inventory: Inventory;
  /** This map and the next two are keyed by the IDs of parts. */
  readonly releases: ReadonlyMap<string, LiveRelease>;
  /** The wanted parts that are in the cluster but not in the inventory. For a release, the value is its chart's version. */
  readonly unmanaged: ReadonlyMap<string, string | undefined>;
  /** The changes made by hand to the wanted parts that are in the inventory. */
  readonly edits: ReadonlyMap<string, readonly Edit[]>;
  readonly storageClasses: readonly StorageClass[];
  readonly dataObjects: readonly DataObject[];
  /** The result of each add-on's `stagesIn`, keyed by the add-on's name. */
  readonly stages: ReadonlyMap<string, AddOn['stages']>;
  /** What the disabled components would delete, keyed by their add-ons' names. */
  readonly componentLosses: ReadonlyMap<string, readonly string[]>;
}

export const NO_PLATFORM: PlatformSurvey = {
  inventory: [],
  releases: new Map(),
  unmanaged: new Map(),
  edits: new Map(),
  storageClasses: [],
  dataObjects: [],
  stages: new Map(),
  componentLosses: new Map(),
};

export async function surveyPlatform(api: KubernetesApi, spec: PlatformSpec): Promise<PlatformSurvey> {
  const inventory = await readInventory(api);
  const componentLosses = new Map<string, string[]>();
  for (const { name, losses } of spec.disabledComponents) componentLosses.set(name, await losses(api));
  if (inventory.length + spec.addOns.length + spec.disabledStorage.length === 0) {
    return { ...NO_PLATFORM, componentLosses };
  }

  const [releases, storageClasses, dataObjects] = await Promise.all([
    listReleases(api),
    listStorageClasses(api),
    listDataObjects(api),
  ]);
  const stages = new Map<string, AddOn['stages']>();
  for (const { name, stagesIn } of spec.addOns) if (stagesIn) stages.set(name, await stagesIn(api));
  const wanted = spec.addOns.flatMap((addOn) => stages.get(addOn.name)?.flat() ?? partsOf(addOn));

  const listed = new Set(inventory.flatMap(({ entries }) => entries.map(({ reference }) => idOf(reference))));
  const managed = wanted.filter((part) => listed.has(idOfPart(part)));
  const unmanaged = new Map<string, string | undefined>();
  const checkIfPresent = async (part: Part): Promise<void> => {
    const id = idOfPart(part);
    const release = releases.get(id);
    if (release && release.status !== 'uninstalled') unmanaged.set(id, await chartVersionOf(api, release));
    // A Namespace has no owner: this tool itself creates one for a chart or a Secret.
    const isOwnable = part.type === 'object' && part.object.kind !== 'Namespace';
    if (isOwnable && (await exists(api, referenceOf(part)))) unmanaged.set(id, undefined);
  };
  await Promise.all(wanted.filter((part) => !managed.includes(part)).map(checkIfPresent));
  const edits = await findEdits(api, managed, releases);
  return { inventory, releases, unmanaged, edits, storageClasses, dataObjects, stages, componentLosses };
}

export async function listStorageClasses(api: KubernetesApi): Promise<StorageClass[]> {
  const classes = await listObjects<{ metadata: Metadata; provisioner: string }>(api, STORAGE_CLASSES);
  return classes.map(({ metadata: { name, annotations }, provisioner }) => ({
    name,
    provisioner,
    isDefault: annotations?.[DEFAULT_CLASS_ANNOTATION] === 'true',
    isPackaged: annotations?.[K3S_MANIFEST_ANNOTATION] === 'local-storage',
  }));
}

async function listDataObjects(api: KubernetesApi): Promise<DataObject[]> {
  const [claims, namespaces, definitions] = await Promise.all([
    listObjects<{ metadata: Metadata; spec: { storageClassName?: string } }>(api, '/api/v1/persistentvolumeclaims'),
    api.listMetadata('/api/v1/namespaces'),
    api.listMetadata('/apis/apiextensions.k8s.io/v1/customresourcedefinitions'),
  ]);
  const dataObject = (kind: DataObject['kind'], metadata: Metadata): DataObject => {
    const { namespace = 'default', name, annotations, ownerReferences = [] } = metadata;
    const release = annotations?.['helm.sh/resource-policy'] === 'keep' ? undefined : ownerOf(metadata);
    // A claim that a pod owns is only scratch space.
    const names = ownerReferences.filter((one) => one.kind !== 'Pod').map((one) => `${one.kind}/${one.name}`);
    const owners = names.length > 0 && kind === 'PersistentVolumeClaim' ? names : undefined;
    return { kind, namespace, name, releaseId: release && idOf(release), owners };
  };
  return [
    ...claims.map(({ metadata, spec }) => ({
      ...dataObject('PersistentVolumeClaim', metadata),
      storageClass: spec.storageClassName,
    })),
    ...namespaces.map((metadata) => dataObject('Namespace', metadata)),
    ...definitions.map((metadata) => dataObject('CustomResourceDefinition', metadata)),
  ];
}
