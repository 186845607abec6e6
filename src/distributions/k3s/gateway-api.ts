// From 1.37, k3s installs the Gateway API's CRDs by itself, even without Traefik, and overwrites those that it finds.
import semver from 'semver';
import { CRDS, isOfPackagedRelease } from '../../addons/traefik-crds.ts';
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { listNodes } from '../../cluster/api/nodes.ts';
import type { DisabledComponent } from '../../cluster/platform/add-on.ts';

export const GATEWAY_API_CHART = 'gateway-api-crd';

const bringsGatewayApi = (version: string): boolean => semver.valid(version) !== null && semver.minor(version) >= 37;

/** Called only if the settings leave k3s's Gateway API chart enabled. */
export function gatewayApiTakeOver(version: string | undefined): DisabledComponent[] {
  return version !== undefined && bringsGatewayApi(version) ? [{ name: GATEWAY_API_CHART, losses }] : [];
}

async function losses(api: KubernetesApi): Promise<string[]> {
  if ((await listNodes(api)).some(({ version }) => bringsGatewayApi(version))) return [];
  const usersOwn = (await api.listMetadata(CRDS)).filter(
    (metadata) => metadata.name.endsWith('.gateway.networking.k8s.io') && !isOfPackagedRelease('traefik-crd', metadata),
  );
  if (usersOwn.length === 0) return [];
  return [
    ...usersOwn.map(({ name }) => `your version of the CustomResourceDefinition ${name}`),
    `(k3s 1.37 replaces them with its own. To keep yours, add ${GATEWAY_API_CHART} to disable under k3s.config.)`,
  ];
}
