// Traefik's CRDs, which the user's own objects depend on. On k3s they are the packaged HelmChart traefik-crd.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { describeReference, type KubeObject, type Metadata } from '../cluster/api/objects.ts';
import { ownerOf } from '../cluster/api/releases.ts';
import type { Prerequisite } from '../cluster/platform/add-on.ts';
import { K3S_MANIFEST_ANNOTATION } from '../cluster/platform/survey.ts';
import type { ClusterInfo } from '../definitions/add-on.ts';
import { andList } from '../system/text.ts';

export const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const KINDS = [
  'IngressRoute',
  'IngressRouteTCP',
  'IngressRouteUDP',
  'Middleware',
  'MiddlewareTCP',
  'ServersTransport',
  'TLSOption',
  'TLSStore',
  'TraefikService',
];

export interface TraefikSettings {
  readonly traefik?: object | null | undefined;
  readonly 'ingress-vip'?: string | null | undefined;
}

interface Definition {
  spec: { group: string; names: { kind: string; plural: string }; versions: { name: string; served: boolean }[] };
}

export function isOfPackagedRelease(name: string, metadata: Metadata): boolean {
  const owner = ownerOf(metadata);
  return owner?.namespace === 'kube-system' && owner.name === name;
}

/** The user may have a HelmChart of the same name, which disabling k3s's Traefik does not touch. */
async function hasPackagedCrdChart(api: KubernetesApi): Promise<boolean> {
  const chart = await api.find<KubeObject>('/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts/traefik-crd');
  const manifest = chart?.metadata.annotations?.[K3S_MANIFEST_ANNOTATION];
  return manifest === 'traefik' && !chart?.metadata.deletionTimestamp;
}

/** Traefik itself is not awaited, because its pod or address may depend on the user's charts and manifests. */
export function traefikCrds(settings: TraefikSettings, { distribution }: ClusterInfo): Prerequisite | undefined {
  const isBuiltIn = distribution.hasBuiltInIngress;
  const isInstalled = isBuiltIn ? settings.traefik !== null : Boolean(settings.traefik ?? settings['ingress-vip']);
  if (!isInstalled) return undefined;
  const check = async (api: KubernetesApi): Promise<void> => {
    const served = await api.find<{ resources: { kind: string }[] }>('/apis/traefik.io/v1alpha1');
    const missing = KINDS.filter((kind) => !served?.resources.some((resource) => resource.kind === kind));
    if (missing.length > 0 && (!isBuiltIn || (await hasPackagedCrdChart(api)))) {
      throw new Error(`the cluster does not know ${andList(missing)}`);
    }
  };
  return { name: "Traefik's CRDs", check };
}

/** Disabling k3s's Traefik uninstalls its CRDs, and Kubernetes then deletes these objects. */
export async function objectsLostWithTraefik(api: KubernetesApi): Promise<string[]> {
  if (!(await hasPackagedCrdChart(api))) return [];
  const definitions = (await api.listMetadata(CRDS)).filter(
    (metadata) =>
      isOfPackagedRelease('traefik-crd', metadata) && metadata.annotations?.['helm.sh/resource-policy'] !== 'keep',
  );
  const lost: string[] = [];
  for (const { name } of definitions) {
    const { group, names, versions } = (await api.get<Definition>(`${CRDS}/${name}`)).spec;
    const version = versions.find(({ served }) => served);
    const objects = version ? await api.listMetadata(`/apis/${group}/${version.name}/${names.plural}`) : [];
    const usersOwn = objects.filter((metadata) => !isOfPackagedRelease('traefik', metadata));
    for (const { name, namespace = 'default' } of usersOwn) {
      lost.push(describeReference({ apiVersion: group, kind: names.kind, namespace, name }));
    }
  }
  return lost;
}
