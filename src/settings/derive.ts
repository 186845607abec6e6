// From the settings as users write them to what the rest of the program works with.
import { platformOf, replacedComponents } from '../addons/index.ts';
import { LONGHORN_NEEDS } from '../addons/longhorn-host.ts';
import { s3PlaceOf } from '../backups/settings.ts';
import type { PlatformSpec } from '../cluster/platform/add-on.ts';
import { CONTROL_PLANE_TAINT, hookId, keyOf, type ClusterSpec, type Hook, type NodeSpec } from '../cluster/spec.ts';
import type { K3sOptions } from '../distributions/k3s/node-settings.ts';
import { GATEWAY_API_CHART, gatewayApiTakeOver } from '../distributions/k3s/gateway-api.ts';
import { unknownComponentWarnings, unknownKeyWarnings } from '../distributions/k3s/settings.ts';
import type { TalosOptions } from '../distributions/talos/node-settings.ts';
import type { OpenStackOptions } from '../machines/openstack/vm-spec.ts';
import type { ProxmoxOptions } from '../machines/proxmox/vm-spec.ts';
import { groupBy, unique } from '../system/collections.ts';
import { warning, type Finding } from '../system/errors.ts';
import { groundOf, schedulesOnControlPlanes } from './consistency.ts';
import { disabling, withImplied } from './implied.ts';
import { clusterConfigOf } from './node-config.ts';
import { openstackOf } from './openstack.ts';
import { podPoolsOf } from './pod-pools.ts';
import { cidrsOf } from './ranges.ts';
import { proxmoxOf, rosterOf, type Listed } from './roster.ts';
import type { Settings } from './schema.ts';
import { talosOf } from './talos.ts';

const HOOK_ROLES = {
  all: ['control-plane', 'worker'],
  'control-planes': ['control-plane'],
  workers: ['worker'],
} as const;

export interface Derived {
  readonly spec: ClusterSpec;
  readonly k3s: K3sOptions;
  readonly talos: TalosOptions | undefined;
  readonly proxmox: ProxmoxOptions | undefined;
  readonly openstack: OpenStackOptions | undefined;
  readonly platform: PlatformSpec;
  readonly findings: readonly Finding[];
}

export function derive(settings: Settings, confirm: readonly string[] = []): Derived {
  const { k3s, backups } = settings;
  const roster = rosterOf(settings);
  const hasWorkers = roster.some(({ role }) => role === 'worker');
  const nodeConfigs = new Map(roster.map((node) => [keyOf(node), node.k3s]));
  const configs = [k3s.config, k3s['control-planes'], k3s.workers, ...nodeConfigs.values()];
  const talos = talosOf(settings, roster);
  const bare = settings.distribution === 'none';
  const afterUp = settings.hooks['after-up'].map(({ run }) => run);
  const config = clusterConfigOf(settings);
  const platform = platformOf(withImplied(settings, config), groundOf(settings, config), afterUp, {
    confirm,
    timeoutSeconds: Math.ceil(settings.timeout / 1000),
  });
  const turnedOff = [...platform.switches].flatMap(([key, isOn]) => (isOn ? [] : [key]));
  const takeOvers = talos || disabling(config, GATEWAY_API_CHART) ? [] : gatewayApiTakeOver(settings['k3s-version']);
  const warnings = configs.flatMap((one) => [...unknownKeyWarnings(one), ...unknownComponentWarnings(one)]);
  return {
    platform: { ...platform, disabledComponents: [...platform.disabledComponents, ...takeOvers] },
    talos,
    proxmox: proxmoxOf(settings, roster),
    openstack: openstackOf(settings, roster),
    spec: {
      name: settings['cluster-name'],
      version: talos ? talos.settings['kubernetes-version'] : settings['k3s-version'],
      bare,
      nodes: roster.map((node) => nodeSpec(settings, node, hasWorkers)),
      vip: settings['api-vip'] ?? undefined,
      absent: (['workers', 'api-vip'] as const).filter((key) => settings[key] === undefined),
      apiNames: settings['api-names'],
      ...cidrsOf(settings),
      podPools: podPoolsOf(settings, config, platform),
      cni: settings.cni,
      // From the settings as written: what k3s's own keys turn off is in config.yaml already.
      disabled: replacedComponents(settings, platform),
      // Another installer may well bring Longhorn, and would not see to its needs.
      hostNeeds:
        bare && settings.openstack ? LONGHORN_NEEDS : platform.addOns.flatMap(({ hostNeeds = [] }) => hostNeeds),
      volumeFolders: platform.addOns.flatMap(({ volumeFolder }) => volumeFolder ?? []),
      extensions: platform.addOns.flatMap(({ extensions = [] }) => extensions),
      hooks: hooksOf(settings),
      defaultUser: settings['ssh-user'],
      confirm,
      addOnNames: [...platform.addOns.map(({ name }) => name), ...turnedOff],
    },
    k3s: {
      settings: k3s,
      nodeConfigs,
      token: settings['k3s-token'],
      online: !settings.mirror && !k3s['air-gap'],
      snapshots: { schedule: backups?.schedule, keep: backups?.keep, s3: s3PlaceOf(backups) },
    },
    findings: unique(warnings).map((message) => warning('k3s', message)),
  };
}

function nodeSpec(settings: Settings, node: Listed, hasWorkers: boolean): NodeSpec {
  const { role, name, address, leased, port, user = settings['ssh-user'], 'node-ip': nodeIp, away, labels } = node;
  const keptFree = role === 'control-plane' && !schedulesOnControlPlanes(settings) && hasWorkers;
  const taints = [...(keptFree ? [CONTROL_PLANE_TAINT] : []), ...node.taints];
  const lastOfEach = new Map(taints.map((taint) => [`${taint.key}:${taint.effect}`, taint]));
  return {
    role,
    name,
    address,
    port,
    user,
    nodeIp,
    interface: node.interface,
    ...((node.vm ?? node.openstack) && { machine: keyOf(node), leased }),
    away,
    labels,
    taints: [...lastOfEach.values()],
  };
}

/** The same text under two entries is one hook, which runs once on a node. */
function hooksOf({ hooks }: Settings): Hook[] {
  const all = hooks['before-join'].map(({ run, on }): Hook => ({ run, roles: HOOK_ROLES[on] }));
  return [...groupBy(all, hookId).values()].flatMap((same) =>
    same.slice(0, 1).map(({ run }) => ({ run, roles: unique(same.flatMap(({ roles }) => roles)) })),
  );
}
