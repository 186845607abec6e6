// Keys of the distribution's own configuration that contradict other settings. Each message names the other one.
import { bringsOwnObjects, replacedComponents } from '../addons/index.ts';
import type { PlatformSpec } from '../cluster/platform/add-on.ts';
import { kubeletConflicts } from '../distributions/k3s/component-args.ts';
import { isTrue } from '../distributions/k3s/config-values.ts';
import { AGENT_KEYS } from '../distributions/k3s/keys.ts';
import { isNewerThanPinned, PINNED_VERSION } from '../distributions/k3s/release.ts';
import type { Issue } from '../system/fields.ts';
import { nearest } from '../system/text.ts';
import { DEFAULT_CLUSTER_DOMAIN, disabling, kubeletDirOf, localPathWantedBy, traefikWantedBy } from './implied.ts';
import { formatPath } from './issues.ts';
import { blame, type ClusterConfig, type Entry, type NodeConfig } from './node-config.ts';
import type { Settings } from './schema.ts';

type Given = Partial<Settings>;

/** `settings` have the implied ones filled in. */
export function contradictions(settings: Given, config: ClusterConfig, platform: PlatformSpec): Issue[] {
  const { shared } = config;
  if (!shared) return [];
  return [
    ...packagedComponents(settings, config, platform),
    ...podNetwork(settings, shared),
    ...kubeProxy(settings, shared),
    ...controllers(settings, config),
    ...folders(settings, config, platform),
    ...config.nodes.flatMap((node) => [
      ...listeners(settings, config, node),
      ...containerRuntime(settings, node),
      ...kubelet(node, shared),
      ...(node.node.role === 'worker' ? unknownAgentKeys(settings, node) : []),
    ]),
  ];
}

/** A switch that is given as false. */
function keptOn(config: NodeConfig | undefined, key: string): Entry | undefined {
  const entry = config?.get(key);
  return entry && !isTrue(entry.value) ? entry : undefined;
}

function packagedComponents(settings: Given, config: ClusterConfig, platform: PlatformSpec): Issue[] {
  const { shared, controlPlanes } = config;
  const traefik = traefikWantedBy(settings);
  const localPath = localPathWantedBy(settings);
  const replaced = replacedComponents(settings, platform);
  return [
    ...blame(traefik && disabling(config, 'traefik'), `turns Traefik off, but ${traefik ?? ''} needs it`),
    ...blame(
      traefik && shared?.enabled('disable-helm-controller'),
      `keeps k3s from installing and configuring Traefik, but ${traefik ?? ''} needs that`,
    ),
    ...blame(
      localPath && !replaced.includes('local-storage') && disabling(config, 'local-storage'),
      `turns the local-path provisioner off, but ${localPath ?? ''} asks for it`,
    ),
    ...blame(
      replaced.includes('cloud-controller') && keptOn(shared, 'disable-cloud-controller'),
      "keeps k3s's cloud controller, but proxmox.cloud-controller replaces it",
    ),
    ...controlPlanes.flatMap((node) =>
      blame(
        settings.backups?.schedule && node.enabled('etcd-disable-snapshots'),
        "turns k3s's snapshots off, but backups.schedule asks for them",
      ),
    ),
  ];
}

function podNetwork({ cni }: Given, shared: NodeConfig): Issue[] {
  const backend = shared.get('flannel-backend');
  if (cni === undefined) return [];
  if (cni === 'flannel') {
    return blame(
      backend?.value === 'none' && backend,
      'turns flannel off, but cni is flannel; use cni: cilium or cni: none',
    );
  }
  return [
    ...blame(backend?.value !== 'none' && backend, `is for flannel, but cni is ${cni}`),
    ...blame(
      keptOn(shared, 'disable-network-policy'),
      `keeps k3s's network policy controller, which is off when cni is ${cni}`,
    ),
  ];
}

function kubeProxy(settings: Given, shared: NodeConfig): Issue[] {
  const { cni, cilium } = settings;
  if (cilium?.['replace-kube-proxy']) {
    return blame(keptOn(shared, 'disable-kube-proxy'), 'keeps kube-proxy, but cilium.replace-kube-proxy turns it off');
  }
  const byValues = cilium?.values.kubeProxyReplacement;
  const mayBeReplaced =
    cni === 'cilium' ? byValues === true || byValues === 'true' : cni !== 'flannel' || bringsOwnObjects(settings);
  const other = cni === 'cilium' ? 'cilium.replace-kube-proxy is not true' : 'cni is flannel';
  return blame(
    !mayBeReplaced && shared.enabled('disable-kube-proxy'),
    `turns kube-proxy off, but ${other}, so no Service would work`,
  );
}

function controllers(settings: Given, { controlPlanes }: ClusterConfig): Issue[] {
  return ['disable-scheduler', 'disable-controller-manager'].flatMap((key) => {
    const entries = controlPlanes.map((node) => node.enabled(key));
    const isOffEverywhere = entries.every((entry) => entry !== undefined) && !bringsOwnObjects(settings);
    return blame(isOffEverywhere && entries[0], 'applies to every one of control-planes, so no pod would start');
  });
}

function folders(settings: Given, { nodes, controlPlanes }: ClusterConfig, { addOns }: PlatformSpec): Issue[] {
  const csiDriver = addOns.find(({ name }) => ['longhorn', 'nfs', 'proxmox-csi'].includes(name))?.keys[0];
  const rootDir =
    new Set(nodes.map(kubeletDirOf)).size > 1 &&
    nodes.flatMap((node) => node.args('kubelet').get('root-dir') ?? []).at(-1);
  const storage = controlPlanes.map((node) => node.get('default-local-storage-path'));
  const storageDiffers = new Set(storage.map((entry) => entry?.value)).size > 1 && settings['local-path'] !== null;
  return [
    ...blame(
      csiDriver && rootDir,
      `root-dir differs between nodes, but the CSI driver of ${csiDriver ?? ''} needs the same on all`,
    ),
    ...blame(
      storageDiffers && storage.findLast((entry) => entry !== undefined),
      'differs between control-planes, but local-path has one folder for the whole cluster; set it under k3s.control-planes',
    ),
  ];
}

function listeners(settings: Given, { nodes }: ClusterConfig, config: NodeConfig): Issue[] {
  const { 'api-vip': vip, cilium } = settings;
  if (config.node.role === 'worker') {
    const usesLocalPort = cilium?.['replace-kube-proxy'] && !vip && !('k8sServicePort' in cilium.values);
    const port = config.get('lb-server-port');
    return blame(
      usesLocalPort && (config.enabled('disable-apiserver-lb') ?? (port?.value !== '6444' && port)),
      'closes the local port 6444, where cilium.replace-kube-proxy reaches the API unless there is an api-vip',
    );
  }
  const bound = config.get('bind-address');
  if (!bound || ['0.0.0.0', '::'].includes(bound.value)) return [];
  if (vip?.managed) return blame(bound, 'keeps the API from answering on api-vip; expected 0.0.0.0');
  const others = nodes.filter(({ node }) => [node.address, node['node-ip']].includes(bound.value));
  const nodeIp = config.node['node-ip'];
  const isElsewhere =
    /^(127\.|::1$)/.test(bound.value) ||
    (nodeIp ? nodeIp !== bound.value : others.length > 0 && !others.includes(config));
  return blame(isElsewhere && bound, `keeps the API from answering on the address of ${formatPath(config.node.path)}`);
}

function containerRuntime({ k3s }: Given, config: NodeConfig): Issue[] {
  const needs = (['registries', 'air-gap'] as const).find((key) => k3s?.[key]);
  // A node with a runtime of its own may be the exception in a cluster that otherwise uses these settings.
  const runtime = config.enabled('docker') ?? config.get('container-runtime-endpoint');
  return blame(
    needs && runtime?.path[1] === 'config' && runtime,
    `replaces k3s's containerd, but k3s.${needs ?? ''} works only with that`,
  );
}

function kubelet(config: NodeConfig, shared: NodeConfig): Issue[] {
  const args = config.args('kubelet');
  const [name, domain] = [args.get('hostname-override'), args.get('cluster-domain')];
  const clusterDomain = shared.get('cluster-domain')?.value ?? DEFAULT_CLUSTER_DOMAIN;
  return [
    ...kubeletConflicts(args).flatMap(([argument, message]) => blame(args.get(argument), message)),
    ...blame(
      name?.value !== config.node.name && name,
      "hostname-override differs from the node's name; use that instead",
    ),
    ...blame(
      domain?.value !== clusterDomain && !shared.items('disable').some(({ value }) => value === 'coredns') && domain,
      `cluster-domain differs from k3s's own cluster-domain, ${clusterDomain}; set that instead`,
    ),
  ];
}

/** A server skips a key that it does not know, but an agent exits. A newer k3s may have more keys. */
function unknownAgentKeys({ 'k3s-version': version }: Given, { entries }: NodeConfig): Issue[] {
  if (version !== undefined && isNewerThanPinned(version)) return [];
  return entries
    .filter(({ key }) => !AGENT_KEYS.includes(key))
    .flatMap((entry) => {
      const guess = nearest(entry.key, AGENT_KEYS);
      const advice = guess ? `did you mean ${guess}?` : 'if a newer k3s has it, name that in k3s-version';
      return blame(entry, `workers of k3s ${PINNED_VERSION} have no such key, and would not start; ${advice}`);
    });
}
