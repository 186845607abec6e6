// What the distribution's own configuration means for the add-ons.
import { bringsOwnObjects, type Ground } from '../addons/index.ts';
import { DEFAULT_DATA_DIR } from '../distributions/k3s/paths.ts';
import { unique } from '../system/collections.ts';
import type { ClusterConfig, Entry, NodeConfig } from './node-config.ts';
import type { Settings } from './schema.ts';

type Given = Partial<Settings>;

export const DEFAULT_CLUSTER_DOMAIN = 'cluster.local';
const DEFAULT_KUBELET_DIR = '/var/lib/kubelet';

/** The item of k3s's `disable` that names this component. */
export function disabling({ shared }: ClusterConfig, component: string): Entry | undefined {
  return shared?.items('disable').find(({ value }) => value === component);
}

/** The setting that asks for Traefik. */
export function traefikWantedBy(settings: Given): string | undefined {
  return (['traefik', 'ingress-vip'] as const).find((key) => settings[key]);
}

/** The setting that asks for the local-path provisioner. */
export function localPathWantedBy(settings: Given): string | undefined {
  if (settings['local-path']) return 'local-path';
  const isDefault = settings['default-storage-class'] === 'local-path' && !bringsOwnObjects(settings);
  return isDefault ? 'default-storage-class' : undefined;
}

/** The settings, with those filled in that the user has given in the distribution's words. */
export function withImplied<T extends Given>(settings: T, config: ClusterConfig): T {
  const { cni, cilium } = settings;
  const leavesProxyOpen =
    cilium?.['replace-kube-proxy'] === undefined && !('kubeProxyReplacement' in (cilium?.values ?? {}));
  const replacesProxy = cni === 'cilium' && leavesProxyOpen && config.shared?.enabled('disable-kube-proxy');
  return {
    ...settings,
    ...(disabling(config, 'traefik') && !traefikWantedBy(settings) && { traefik: null }),
    ...(disabling(config, 'local-storage') && !localPathWantedBy(settings) && { 'local-path': null }),
    ...(replacesProxy && { cilium: { hubble: false, values: {}, ...cilium, 'replace-kube-proxy': true } }),
  };
}

export function kubeletDirOf(config: NodeConfig): string {
  return config.args('kubelet').get('root-dir')?.value.replace(/\/+$/, '') ?? DEFAULT_KUBELET_DIR;
}

export function impliedGround(
  { k3s }: Given,
  { nodes, controlPlanes, shared }: ClusterConfig,
): Pick<Ground, 'clusterDomain' | 'localPathFolder' | 'kubeletDir'> {
  // Where the control planes have data folders of their own, none of them speaks for the cluster.
  const commonDataDir = k3s?.['control-planes']['data-dir'] ?? k3s?.config['data-dir'] ?? DEFAULT_DATA_DIR;
  const dataDir = sole(controlPlanes.map((config) => config.get('data-dir')?.value)) ?? String(commonDataDir);
  const kubeletDir = sole(nodes.map(kubeletDirOf));
  return {
    clusterDomain: shared?.get('cluster-domain')?.value ?? DEFAULT_CLUSTER_DOMAIN,
    localPathFolder: shared?.get('default-local-storage-path')?.value ?? `${dataDir}/storage`,
    kubeletDir: kubeletDir === DEFAULT_KUBELET_DIR ? undefined : kubeletDir,
  };
}

/** The value that they all have, if there is one. */
function sole<T>(values: readonly T[]): T | undefined {
  return unique(values).length === 1 ? values[0] : undefined;
}
