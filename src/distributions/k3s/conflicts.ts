// Finds keys of k3s's own configuration that contradict other settings. Each message names the other setting.
import type { CiliumSettings } from '../../addons/cilium.ts';
import type { LocalPathSettings } from '../../addons/local-path.ts';
import { bringsOwnObjects, type OwnObjectSettings } from '../../addons/manifests.ts';
import type { TraefikSettings } from '../../addons/traefik-crds.ts';
import type { BackupSettings } from '../../backups/settings.ts';
import type { CheckContext } from '../../definitions/distribution.ts';
import type { CommonSettings, SettingsOf } from '../../definitions/entry.ts';
import { DEFAULT_CLUSTER_DOMAIN, issueAt, type ClusterConfig, type NodeConfig } from '../../definitions/node-config.ts';
import { formatPath, type Issue } from '../../system/fields.ts';
import { nearest } from '../../system/text.ts';
import { kubeletConflicts } from './component-args.ts';
import { AGENT_KEYS } from './keys.ts';
import { isNewerThanPinned, PINNED_VERSION } from './release.ts';
import type { keys } from './settings.ts';

type AddOnSettings = CiliumSettings & LocalPathSettings & OwnObjectSettings & TraefikSettings;
export type Settings = SettingsOf<typeof keys> & CommonSettings & AddOnSettings & { backups?: BackupSettings };

export function conflicts(settings: Settings, context: CheckContext): Issue[] {
  const { config } = context;
  const { shared } = config;
  if (!shared) return [];
  return [
    ...packagedComponents(settings, context),
    ...podNetwork(settings, shared),
    ...controllers(settings, config),
    ...folders(settings, context),
    ...config.nodes.flatMap((node) => [
      ...listeners(settings, config, node),
      ...containerRuntime(settings, node),
      ...kubelet(node, shared),
      ...(node.node.role === 'worker' ? unknownAgentKeys(settings, node) : []),
    ]),
  ];
}

/** The setting that asks for Traefik. */
export function traefikWantedBy(settings: Settings): string | undefined {
  return (['traefik', 'ingress-vip'] as const).find((key) => settings[key]);
}

/** The setting that asks for the local-path provisioner. */
export function localPathWantedBy(settings: Settings): string | undefined {
  if (settings['local-path']) return 'local-path';
  const isDefault = settings['default-storage-class'] === 'local-path' && !bringsOwnObjects(settings);
  return isDefault ? 'default-storage-class' : undefined;
}

function packagedComponents(settings: Settings, { config, disabled }: CheckContext): Issue[] {
  const { shared, controlPlanes } = config;
  const traefik = traefikWantedBy(settings);
  const localPath = localPathWantedBy(settings);
  return [
    ...issueAt(traefik && shared?.disables('traefik'), `turns Traefik off, but ${traefik ?? ''} needs it`),
    ...issueAt(
      traefik && shared?.enabled('disable-helm-controller'),
      `keeps k3s from installing and configuring Traefik, but ${traefik ?? ''} needs that`,
    ),
    ...issueAt(
      localPath && !disabled.includes('local-storage') && shared?.disables('local-storage'),
      `turns the local-path provisioner off, but ${localPath ?? ''} asks for it`,
    ),
    ...issueAt(
      disabled.includes('cloud-controller') && shared?.explicitlyFalse('disable-cloud-controller'),
      "keeps k3s's cloud controller, but proxmox.cloud-controller replaces it",
    ),
    ...controlPlanes.flatMap((node) =>
      issueAt(
        settings.backups?.schedule && node.enabled('etcd-disable-snapshots'),
        "turns k3s's snapshots off, but backups.schedule asks for them",
      ),
    ),
  ];
}

function podNetwork({ cni }: Settings, shared: NodeConfig): Issue[] {
  const backend = shared.get('flannel-backend');
  if (cni === undefined) return [];
  if (cni === 'flannel') {
    return issueAt(
      backend?.value === 'none' && backend,
      'turns flannel off, but cni is flannel; use cni: cilium or cni: none',
    );
  }
  return [
    ...issueAt(backend?.value !== 'none' && backend, `is for flannel, but cni is ${cni}`),
    ...issueAt(
      shared.explicitlyFalse('disable-network-policy'),
      `keeps k3s's network policy controller, which is off when cni is ${cni}`,
    ),
  ];
}

function controllers(settings: Settings, { controlPlanes }: ClusterConfig): Issue[] {
  return ['disable-scheduler', 'disable-controller-manager'].flatMap((key) => {
    const entries = controlPlanes.map((node) => node.enabled(key));
    const isOffEverywhere = entries.every((entry) => entry !== undefined) && !bringsOwnObjects(settings);
    return issueAt(isOffEverywhere && entries[0], 'applies to every one of control-planes, so no pod would start');
  });
}

function folders(settings: Settings, { config: { nodes, controlPlanes }, addOns }: CheckContext): Issue[] {
  const csiDriver = addOns.find(({ name }) => ['longhorn', 'nfs', 'proxmox-csi'].includes(name))?.keys[0];
  const rootDir =
    new Set(nodes.map((node) => node.kubeletDir)).size > 1 &&
    nodes.flatMap((node) => node.args('kubelet').get('root-dir') ?? []).at(-1);
  const storage = controlPlanes.map((node) => node.get('default-local-storage-path'));
  const storageDiffers = new Set(storage.map((entry) => entry?.value)).size > 1 && settings['local-path'] !== null;
  return [
    ...issueAt(
      csiDriver && rootDir,
      `root-dir differs between nodes, but the CSI driver of ${csiDriver ?? ''} needs the same on all`,
    ),
    ...issueAt(
      storageDiffers && storage.findLast((entry) => entry !== undefined),
      'differs between control-planes, but local-path has one folder for the whole cluster; set it under k3s.control-planes',
    ),
  ];
}

function listeners(settings: Settings, { nodes }: ClusterConfig, config: NodeConfig): Issue[] {
  const { 'api-vip': vip, cilium } = settings;
  if (config.node.role === 'worker') {
    const usesLocalPort = cilium?.['replace-kube-proxy'] && !vip && !('k8sServicePort' in cilium.values);
    const port = config.get('lb-server-port');
    return issueAt(
      usesLocalPort && (config.enabled('disable-apiserver-lb') ?? (port?.value !== '6444' && port)),
      'closes the local port 6444, where cilium.replace-kube-proxy reaches the API unless there is an api-vip',
    );
  }
  const bound = config.get('bind-address');
  if (!bound || ['0.0.0.0', '::'].includes(bound.value)) return [];
  if (vip?.managed) return issueAt(bound, 'keeps the API from answering on api-vip; expected 0.0.0.0');
  const others = nodes.filter(({ node }) => [node.address, node['node-ip']].includes(bound.value));
  const nodeIp = config.node['node-ip'];
  const isElsewhere =
    /^(127\.|::1$)/.test(bound.value) ||
    (nodeIp ? nodeIp !== bound.value : others.length > 0 && !others.includes(config));
  return issueAt(
    isElsewhere && bound,
    `keeps the API from answering on the address of ${formatPath(config.node.path)}`,
  );
}

function containerRuntime({ k3s }: Settings, config: NodeConfig): Issue[] {
  const needs = (['registries', 'air-gap'] as const).find((key) => k3s?.[key]);
  // Only a runtime under k3s.config is refused. One node or role may have its own while the others use containerd.
  const runtime = config.enabled('docker') ?? config.get('container-runtime-endpoint');
  return issueAt(
    needs && runtime?.path[1] === 'config' && runtime,
    `replaces k3s's containerd, but k3s.${needs ?? ''} works only with that`,
  );
}

function kubelet(config: NodeConfig, shared: NodeConfig): Issue[] {
  const args = config.args('kubelet');
  const [name, domain] = [args.get('hostname-override'), args.get('cluster-domain')];
  const clusterDomain = shared.get('cluster-domain')?.value ?? DEFAULT_CLUSTER_DOMAIN;
  return [
    ...kubeletConflicts(args).flatMap(([argument, message]) => issueAt(args.get(argument), message)),
    ...issueAt(
      name?.value !== config.node.name && name,
      "hostname-override differs from the node's name; use that instead",
    ),
    ...issueAt(
      domain?.value !== clusterDomain && !shared.disables('coredns') && domain,
      `cluster-domain differs from k3s's own cluster-domain, ${clusterDomain}; set that instead`,
    ),
  ];
}

/** A server ignores an unknown key, but an agent exits. A k3s newer than the pinned one may have more keys. */
function unknownAgentKeys({ 'k3s-version': version }: Settings, { values }: NodeConfig): Issue[] {
  if (version !== undefined && isNewerThanPinned(version)) return [];
  return values
    .filter(({ key }) => !AGENT_KEYS.includes(key))
    .flatMap((entry) => {
      const guess = nearest(entry.key, AGENT_KEYS);
      const advice = guess ? `did you mean ${guess}?` : 'if a newer k3s has it, name that in k3s-version';
      return issueAt(entry, `workers of k3s ${PINNED_VERSION} have no such key, and would not start; ${advice}`);
    });
}
