import type { KubernetesApi } from '../api/kubernetes.ts';
import { exists, idOf, type Metadata } from '../api/objects.ts';
import { chartVersionOf, listReleases, ownerOf, type LiveRelease } from '../api/releases.ts';
import { isRelease, partsOf, referenceOf, type AddOn, type PlatformSpec } from './add-on.ts';
import { findEdits, type Edit } from './edits.ts';
import { readInventory, type Inventory } from './inventory.ts';

export const DEFAULT_CLASS_ANNOTATION = 'storageclass.kubernetes.io/is-default-class';
/** On each object that k3s deploys: the name of its manifest. */
export const K3S_MANIFEST_ANNOTATION = 'objectset.rio.cattle.io/owner-name';

export interface StorageClass {
  readonly name: string;
  readonly provisioner: string;
  readonly isDefault: boolean;
  /** k3s deployed it as its own local storage. */
  readonly isPackaged?: boolean;
}

/** An object whose deletion takes data with it. */
export interface Valuable {
  readonly kind: 'PersistentVolumeClaim' | 'Namespace' | 'CustomResourceDefinition';
  readonly namespace: string;
  readonly name: string;
  readonly storageClass?: string;
  /** The ID of the release whose removal would delete it. */
  readonly goesWith?: string;
  /** Each as KIND/NAME, if it has any. Kubernetes deletes it along with them. */
  readonly owners?: readonly string[];
}

export interface PlatformSurvey {
  readonly inventory: Inventory;
  /** By ID. */
  readonly releases: ReadonlyMap<string, LiveRelease>;
  /** Wanted parts that are in the cluster and not in the inventory, by ID, with the chart's version for a release. */
  readonly strangers: ReadonlyMap<string, string | undefined>;
  /** To the wanted parts that are in the inventory, by ID. */
  readonly edits: ReadonlyMap<string, readonly Edit[]>;
  readonly storageClasses: readonly StorageClass[];
  readonly valuables: readonly Valuable[];
  /** Of the add-ons whose stages depend on the cluster, by name. */
  readonly stages: ReadonlyMap<string, AddOn['stages']>;
  /** What would be deleted along with the disabled components, by their add-ons' names. */
  readonly componentLosses: ReadonlyMap<string, readonly string[]>;
}

export const NO_PLATFORM: PlatformSurvey = {
  inventory: [],
  releases: new Map(),
  strangers: new Map(),
  edits: new Map(),
  storageClasses: [],
  valuables: [],
  stages: new Map(),
  componentLosses: new Map(),
};

export async function surveyPlatform(api: KubernetesApi, spec: PlatformSpec): Promise<PlatformSurvey> {
  const inventory = await readInventory(api);
  const componentLosses = new Map<string, string[]>();
  for (const { name, losses } of spec.disabledComponents) componentLosses.set(name, await losses(api));
  if (inventory.length + spec.addOns.length + spec.droppedStorage.length === 0) {
    return { ...NO_PLATFORM, componentLosses };
  }

  const [releases, storageClasses, valuables] = await Promise.all([
    listReleases(api),
    listStorageClasses(api),
    listValuables(api),
  ]);
  const ours = new Set(inventory.flatMap(({ entries }) => entries.map(({ reference }) => idOf(reference))));
  const strangers = new Map<string, string | undefined>();

  const stages = new Map<string, AddOn['stages']>();
  for (const { name, stagesIn } of spec.addOns) if (stagesIn) stages.set(name, await stagesIn(api));
  const wanted = spec.addOns.flatMap((addOn) => stages.get(addOn.name)?.flat() ?? partsOf(addOn));
  const unclaimed = wanted.filter((part) => !ours.has(idOf(referenceOf(part))));
  await Promise.all(
    unclaimed.map(async (part) => {
      const reference = referenceOf(part);
      const release = isRelease(part) ? releases.get(idOf(reference)) : undefined;
      if (release && release.status !== 'uninstalled') {
        strangers.set(idOf(reference), await chartVersionOf(api, release));
      }
      // A Namespace is shared ground, which this tool itself makes for a chart or a Secret.
      const isOwnable = part.type === 'object' && reference.kind !== 'Namespace';
      if (isOwnable && (await exists(api, reference))) strangers.set(idOf(reference), undefined);
    }),
  );
  const claimed = wanted.filter((part) => !unclaimed.includes(part));
  const edits = await findEdits(api, claimed, releases);
  return { inventory, releases, strangers, edits, storageClasses, valuables, stages, componentLosses };
}

export async function listStorageClasses(api: KubernetesApi): Promise<StorageClass[]> {
  const { items } = await api.get<{ items: { metadata: Metadata; provisioner: string }[] }>(
    '/apis/storage.k8s.io/v1/storageclasses',
  );
  return items.map(({ metadata: { name, annotations }, provisioner }) => ({
    name,
    provisioner,
    isDefault: annotations?.[DEFAULT_CLASS_ANNOTATION] === 'true',
    isPackaged: annotations?.[K3S_MANIFEST_ANNOTATION] === 'local-storage',
  }));
}

async function listValuables(api: KubernetesApi): Promise<Valuable[]> {
  const [claims, namespaces, definitions] = await Promise.all([
    api.get<{ items: { metadata: Metadata; spec: { storageClassName?: string } }[] }>('/api/v1/persistentvolumeclaims'),
    api.listMetadata('/api/v1/namespaces'),
    api.listMetadata('/apis/apiextensions.k8s.io/v1/customresourcedefinitions'),
  ]);
  const valuable = (kind: Valuable['kind'], metadata: Metadata): Valuable => {
    const owner = metadata.annotations?.['helm.sh/resource-policy'] === 'keep' ? undefined : ownerOf(metadata);
    // A pod's own claim is scratch space.
    const owners = metadata.ownerReferences
      ?.filter((one) => one.kind !== 'Pod')
      .map((one) => `${one.kind}/${one.name}`);
    const place = { kind, namespace: metadata.namespace ?? 'default', name: metadata.name };
    return {
      ...place,
      goesWith: owner && idOf(owner),
      owners: owners?.length && kind === 'PersistentVolumeClaim' ? owners : undefined,
    };
  };
  return [
    ...claims.items.map(({ metadata, spec }) => ({
      ...valuable('PersistentVolumeClaim', metadata),
      storageClass: spec.storageClassName,
    })),
    ...namespaces.map((metadata) => valuable('Namespace', metadata)),
    ...definitions.map((metadata) => valuable('CustomResourceDefinition', metadata)),
  ];
}
