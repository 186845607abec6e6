// Turns the settings as users write them into what the rest of the program works with.
import type { AddOn, PlatformSpec } from '../cluster/platform/add-on.ts';
import { CONTROL_PLANE_TAINT, keyOf, type ClusterSpec, type Hook, type NodeSpec } from '../cluster/spec.ts';
import type { ClusterInfo } from '../definitions/add-on.ts';
import {
  commonValue,
  DEFAULT_CLUSTER_DOMAIN,
  DEFAULT_KUBELET_DIR,
  NodeConfig,
  type ClusterConfig,
} from '../definitions/node-config.ts';
import type * as registry from '../registry.ts';
import { groupBy, unique, uniqueBy } from '../system/collections.ts';
import { warning, type Finding } from '../system/errors.ts';
import { addOns as addOnDefinitions, distributionOf, machineSourcesOf } from './definitions.ts';
import { expandNodes, type Node } from './node-groups.ts';
import { addOnsOf, disabledComponentsOf, platformOf, storageClassesOf } from './platform.ts';
import { podPoolsOf } from './pod-pools.ts';
import { cidrsOf } from './ranges.ts';
import type { PartialSettings, Settings } from './schema.ts';

const HOOK_ROLES = {
  all: ['control-plane', 'worker'],
  'control-planes': ['control-plane'],
  workers: ['worker'],
} as const;

/** The options of the chosen distribution and machine source, each under its name. */
export type Options = {
  readonly [
    Entry in (typeof registry.distributions | typeof registry.machineSources)[number] as Entry['name']
  ]?: ReturnType<Entry['optionsOf']>;
};

export interface Derived extends Options {
  readonly spec: ClusterSpec;
  readonly platform: PlatformSpec;
  readonly findings: readonly Finding[];
}

/** What both `derive` and the checks work from. */
export interface Evaluation {
  /** Includes the settings that the distribution's native configuration implies. */
  readonly settings: PartialSettings;
  readonly nodes: readonly Node[];
  readonly config: ClusterConfig;
  readonly cluster: ClusterInfo;
  readonly addOns: readonly AddOn[];
}

export function evaluate(given: PartialSettings): Evaluation {
  const distribution = distributionOf(given);
  const nodes = expandNodes(given);
  const valuesOf = distribution.configOf(given);
  const configs = nodes.map((node) => new NodeConfig(node, valuesOf(node)));
  const controlPlanes = configs.filter(({ node }) => node.role === 'control-plane');
  const config = { nodes: configs, controlPlanes, shared: controlPlanes[0] };
  const settings = [distribution, ...addOnDefinitions].reduce(
    (all, definition) => ({ ...all, ...definition.impliedSettings?.(given, config) }),
    given,
  );
  const cluster = clusterInfoOf(settings, nodes, config);
  return { settings, nodes, config, cluster, addOns: addOnsOf(settings, cluster) };
}

export function derive(given: Settings, confirm: readonly string[] = []): Derived {
  const { settings, nodes, config, cluster, addOns } = evaluate(given);
  const distribution = distributionOf(given);
  const options = distribution.optionsOf(given, nodes);
  const [source] = machineSourcesOf(given);
  const platform = platformOf(settings, cluster, addOns);
  const turnedOff = [...platform.switches].flatMap(([key, isOn]) => (isOn ? [] : [key]));
  const bare = given.distribution === 'none';
  return {
    [distribution.name]: options,
    ...(source && { [source.name]: source.optionsOf(given, nodes, distribution) }),
    spec: {
      name: given['cluster-name'],
      version: distribution.kubernetesVersion(given),
      bare,
      nodes: nodes.map((node) => nodeSpec(node, reservesControlPlanes(given, nodes))),
      vip: cluster.vip,
      absent: (['workers', 'api-vip'] as const).filter((key) => given[key] === undefined),
      apiNames: given['api-names'],
      ...cidrsOf(given),
      podPools: podPoolsOf(given, config, addOns),
      cni: given.cni,
      // Without the implied settings: what the native configuration turns off is on the nodes already.
      disabled: disabledComponentsOf(given, addOns),
      hostNeeds: bare ? (source?.bareHostNeeds ?? []) : addOns.flatMap(({ hostNeeds = [] }) => hostNeeds),
      volumeFolders: addOns.flatMap(({ volumeFolder }) => volumeFolder ?? []),
      extensions: addOns.flatMap(({ extensions = [] }) => extensions),
      hooks: hooksOf(given),
      defaultUser: given['ssh-user'],
      confirm,
      addOnNames: [...platform.addOns.map(({ name }) => name), ...turnedOff],
    },
    platform: {
      ...platform,
      disabledComponents: [...platform.disabledComponents, ...(distribution.overwrites?.(given, config) ?? [])],
      confirm,
      timeoutSeconds: Math.ceil(given.timeout / 1000),
    },
    findings: unique(distribution.warnings?.(options) ?? []).map((message) => warning(distribution.name, message)),
  };
}

function clusterInfoOf(settings: PartialSettings, nodes: readonly Node[], config: ClusterConfig): ClusterInfo {
  const distribution = distributionOf(settings);
  const hosts = reservesControlPlanes(settings, nodes) ? nodes.filter(({ role }) => role === 'worker') : nodes;
  const kubeletDir = commonValue(config.nodes, (node) => node.kubeletDir);
  return {
    distribution,
    addresses: nodes.map((node) => node['node-ip'] ?? node.address),
    vip: settings['api-vip'] ?? undefined,
    podCidrs: cidrsOf(settings).podCidrs,
    defaultStorageClass: settings['default-storage-class'] ?? storageClassesOf(settings, distribution)[0],
    schedulable: hosts.filter(({ taints }) => taints.every(({ effect }) => effect === 'PreferNoSchedule')).length,
    localPathFolder: distribution.localPathFolder(settings, config),
    clusterDomain: config.shared?.get('cluster-domain')?.value ?? DEFAULT_CLUSTER_DOMAIN,
    kubeletDir: kubeletDir === DEFAULT_KUBELET_DIR ? undefined : kubeletDir,
  };
}

/** Whether ordinary pods are kept off the control planes. */
function reservesControlPlanes(settings: PartialSettings, nodes: readonly Node[]): boolean {
  const schedules = settings['schedule-on-control-planes'] ?? distributionOf(settings).schedulesOnControlPlanes;
  return !schedules && nodes.some(({ role }) => role === 'worker');
}

function nodeSpec(node: Node, taintsControlPlanes: boolean): NodeSpec {
  const { role, name, address, leased, port, user, 'node-ip': nodeIp, away, labels } = node;
  const taints = [...(role === 'control-plane' && taintsControlPlanes ? [CONTROL_PLANE_TAINT] : []), ...node.taints];
  return {
    role,
    name,
    address,
    port,
    user,
    nodeIp,
    interface: node.interface,
    ...(node.isMachine && { machine: keyOf(node), leased }),
    away,
    labels,
    taints: uniqueBy(taints, ({ key, effect }) => `${key}:${effect}`),
  };
}

/** Entries with the same script are one hook, which runs once on a node. */
function hooksOf({ hooks }: Settings): Hook[] {
  return [...groupBy(hooks['before-join'], ({ run }) => run)].map(([run, same]) => ({
    run,
    roles: unique(same.flatMap(({ on }) => HOOK_ROLES[on])),
  }));
}
