// Finds keys of k3s's own configuration that contradict other settings. Each message names the other setting.
import semver from 'semver';
import type { CiliumSettings } from '../../addons/cilium.ts';
import type { LocalPathSettings } from '../../addons/local-path.ts';
import { bringsOwnObjects, type OwnObjectSettings } from '../../addons/manifests.ts';
import type { TraefikSettings } from '../../addons/traefik-crds.ts';
import type { BackupSettings } from '../../backups/settings.ts';
import type { CheckContext } from '../../definitions/distribution.ts';
import type { CommonSettings, SettingsOf } from '../../definitions/entry.ts';
import { DEFAULT_CLUSTER_DOMAIN, issueAt, type ClusterConfig, type NodeConfig } from '../../definitions/node-config.ts';
import { formatPath, issue, type Issues } from '../../system/fields.ts';
import { nearest } from '../../system/text.ts';
import { kubeletConflicts } from './component-args.ts';
import { AGENT_KEYS } from './keys.ts';
import { PINNED_VERSION } from './release.ts';
import type { keys } from './settings.ts';

type AddOnSettings = CiliumSettings & LocalPathSettings & OwnObjectSettings & TraefikSettings;
export type Settings = SettingsOf<typeof keys> & CommonSettings & AddOnSettings & { backups?: BackupSettings };

export function* conflicts(settings: Settings, context: CheckContext): Issues {
  const { config } = context;
  const { shared } = config;
  if (!shared) return;
  yield* packagedComponents(settings, context, shared);
  yield* podNetwork(settings, shared);
  yield* controllers(settings, config);
  yield* folders(settings, context);
  for (const node of config.nodes) {
    const isWorker = node.node.role === 'worker';
    yield* isWorker ? localApiPort(settings, node) : bindAddress(settings, config, node);
    yield* containerRuntime(settings, node);
    yield* kubelet(node, shared);
    if (isWorker) yield* unknownAgentKeys(settings, node);
  }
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

function* packagedComponents(settings: Settings, { config, disabled }: CheckContext, shared: NodeConfig): Issues {
  const traefik = traefikWantedBy(settings);
  if (traefik) {
    yield* issueAt(shared.disables('traefik'), `turns Traefik off, but ${traefik} needs it`);
    const message = `keeps k3s from installing and configuring Traefik, but ${traefik} needs that`;
    yield* issueAt(shared.enabled('disable-helm-controller'), message);
  }
  const localPath = localPathWantedBy(settings);
  if (localPath && !disabled.includes('local-storage')) {
    const message = `turns the local-path provisioner off, but ${localPath} asks for it`;
    yield* issueAt(shared.disables('local-storage'), message);
  }
  if (disabled.includes('cloud-controller')) {
    const message = "keeps k3s's cloud controller, but proxmox.cloud-controller replaces it";
    yield* issueAt(shared.explicitlyFalse('disable-cloud-controller'), message);
  }
  for (const node of settings.backups?.schedule ? config.controlPlanes : []) {
    const message = "turns k3s's snapshots off, but backups.schedule asks for them";
    yield* issueAt(node.enabled('etcd-disable-snapshots'), message);
  }
}

function* podNetwork({ cni }: Settings, shared: NodeConfig): Issues {
  const backend = shared.get('flannel-backend');
  if (cni === 'flannel' && backend?.value === 'none') {
    yield issue(backend.path, 'turns flannel off, but cni is flannel; use cni: cilium or cni: none');
  }
  if (cni === undefined || cni === 'flannel') return;
  if (backend && backend.value !== 'none') yield issue(backend.path, `is for flannel, but cni is ${cni}`);
  const policy = shared.explicitlyFalse('disable-network-policy');
  if (policy) yield issue(policy.path, `keeps k3s's network policy controller, which is off when cni is ${cni}`);
}

function* controllers(settings: Settings, { controlPlanes }: ClusterConfig): Issues {
  for (const key of ['disable-scheduler', 'disable-controller-manager']) {
    const entries = controlPlanes.map((node) => node.enabled(key));
    const isOffEverywhere = entries.every((entry) => entry !== undefined) && !bringsOwnObjects(settings);
    if (isOffEverywhere) yield* issueAt(entries[0], 'applies to every one of control-planes, so no pod would start');
  }
}

function* folders(settings: Settings, { config: { nodes, controlPlanes }, addOns }: CheckContext): Issues {
  const csiDriver = addOns.find(({ name }) => ['longhorn', 'nfs', 'proxmox-csi'].includes(name))?.keys[0];
  if (csiDriver && new Set(nodes.map((node) => node.kubeletDir)).size > 1) {
    const rootDir = nodes.flatMap((node) => node.args('kubelet').get('root-dir') ?? []).at(-1);
    yield* issueAt(rootDir, `root-dir differs between nodes, but the CSI driver of ${csiDriver} needs the same on all`);
  }
  const storage = controlPlanes.map((node) => node.get('default-local-storage-path'));
  if (new Set(storage.map((entry) => entry?.value)).size > 1 && settings['local-path'] !== null) {
    const problem = 'differs between control-planes, but local-path has one folder for the whole cluster';
    yield* issueAt(storage.findLast(Boolean), `${problem}; set it under k3s.control-planes`);
  }
}

function localApiPort({ 'api-vip': vip, cilium }: Settings, config: NodeConfig): Issues {
  const usesLocalPort = cilium?.['replace-kube-proxy'] && !vip && !('k8sServicePort' in cilium.values);
  const port = config.get('lb-server-port');
  return issueAt(
    usesLocalPort && (config.enabled('disable-apiserver-lb') ?? (port?.value !== '6444' && port)),
    'closes the local port 6444, where cilium.replace-kube-proxy reaches the API unless there is an api-vip',
  );
}

function* bindAddress({ 'api-vip': vip }: Settings, { nodes }: ClusterConfig, config: NodeConfig): Issues {
  const bound = config.get('bind-address');
  if (!bound || ['0.0.0.0', '::'].includes(bound.value)) return;
  const others = nodes.filter(({ node }) => [node.address, node['node-ip']].includes(bound.value));
  const { 'node-ip': nodeIp, path } = config.node;
  const isElsewhere =
    /^(127\.|::1$)/.test(bound.value) ||
    (nodeIp ? nodeIp !== bound.value : others.length > 0 && !others.includes(config));
  if (vip?.managed) yield issue(bound.path, 'keeps the API from answering on api-vip; expected 0.0.0.0');
  else if (isElsewhere) yield issue(bound.path, `keeps the API from answering on the address of ${formatPath(path)}`);
}

function* containerRuntime({ k3s }: Settings, config: NodeConfig): Issues {
  const needs = (['registries', 'air-gap'] as const).find((key) => k3s?.[key]);
  // Only a runtime under k3s.config is refused. One node or role may have its own while the others use containerd.
  const runtime = config.enabled('docker') ?? config.get('container-runtime-endpoint');
  if (needs && runtime?.path[1] === 'config') {
    yield issue(runtime.path, `replaces k3s's containerd, but k3s.${needs} works only with that`);
  }
}

function* kubelet(config: NodeConfig, shared: NodeConfig): Issues {
  const args = config.args('kubelet');
  const [name, domain] = [args.get('hostname-override'), args.get('cluster-domain')];
  const clusterDomain = shared.get('cluster-domain')?.value ?? DEFAULT_CLUSTER_DOMAIN;
  for (const [argument, message] of kubeletConflicts(args)) yield* issueAt(args.get(argument), message);
  if (name && name.value !== config.node.name) {
    yield issue(name.path, "hostname-override differs from the node's name; use that instead");
  }
  if (domain && domain.value !== clusterDomain && !shared.disables('coredns')) {
    yield issue(
      domain.path,
      `cluster-domain differs from k3s's own cluster-domain, ${clusterDomain}; set that instead`,
    );
  }
}

/** A server ignores an unknown key, but an agent exits. A k3s newer than the pinned one may have more keys. */
function* unknownAgentKeys({ 'k3s-version': version }: Settings, { values }: NodeConfig): Issues {
  if (version !== undefined && semver.gt(version, PINNED_VERSION)) return;
  for (const { key, path } of values.filter(({ key }) => !AGENT_KEYS.includes(key))) {
    const guess = nearest(key, AGENT_KEYS);
    const advice = guess ? `did you mean ${guess}?` : 'if a newer k3s has it, name that in k3s-version';
    yield issue(path, `workers of k3s ${PINNED_VERSION} have no such key, and would not start; ${advice}`);
  }
}
