import { join } from 'node:path';
import { cidrsCovering } from '../../addons/address-pool.ts';
import type { LoadBalancerSettings } from '../../addons/load-balancer.ts';
import type { BackupSettings } from '../../backups/settings.ts';
import { keyOf } from '../../cluster/spec.ts';
import type { DistributionDefinition } from '../../definitions/distribution.ts';
import type { CommonSettings, NodeOf, SettingsOf } from '../../definitions/entry.ts';
import type { ConfigValue } from '../../definitions/node-config.ts';
import { contains, familyOf } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { install, talosctl } from '../../system/downloads/tools.ts';
import { issue, type Issues, type Path } from '../../system/fields.ts';
import { parseDocuments, valueAt } from './config-documents.ts';
import type { TalosOptions } from './node-settings.ts';
import { keys, talosSection, type TalosNodeSettings } from './settings.ts';
import { TALOS_PORT, Talosctl } from './talosctl.ts';
import { kubernetesProblem } from './versions.ts';

export type Settings = SettingsOf<typeof keys> & CommonSettings & LoadBalancerSettings & { backups?: BackupSettings };
type Node = NodeOf<typeof keys>;

/** The fields of a machine configuration that other settings depend on, by their keys in a NodeConfig. */
const FIELDS = {
  'cluster-domain': 'cluster.network.dnsDomain',
  'cluster-cidr': 'cluster.network.podSubnets',
  'service-cidr': 'cluster.network.serviceSubnets',
  'disable-kube-proxy': 'cluster.proxy.disabled',
  'kube-apiserver': 'cluster.apiServer.extraArgs',
  'kube-controller-manager': 'cluster.controllerManager.extraArgs',
};

function valuesInPatches(patches: readonly string[] | undefined, place: Path): ConfigValue[] {
  return (patches ?? []).flatMap((patch, index) =>
    parseDocuments(patch).flatMap((document) =>
      Object.entries(FIELDS).flatMap(([key, field]) =>
        valuesIn(valueAt([document], ...field.split('.')), key, [...place, 'patches', index]),
      ),
    ),
  );
}

function valuesIn(field: unknown, key: string, path: Path): ConfigValue[] {
  if (isRecord(field)) {
    return Object.entries('$patch' in field ? {} : field).map(([name, given]) => {
      const argument = { component: key, name: name.replaceAll('_', '-'), value: [given].join() };
      return { key, value: `${name}=${argument.value}`, path, argument };
    });
  }
  const isPlain = Array.isArray(field) || typeof field === 'string' || typeof field === 'boolean';
  return isPlain ? [{ key, value: String(field), path }] : [];
}

function* schematicIssues(path: Path, { schematic, extensions }: Partial<TalosNodeSettings> = {}): Issues {
  if (schematic && extensions) yield issue([...path, 'talos', 'schematic'], 'expected either schematic or extensions');
}

function* clusterIssues(settings: Settings, nodes: readonly Node[]): Issues {
  const { talos, hooks, backups, 'talos-version': version, 'ssh-jump': jump } = settings;
  const kubernetes = talos?.['kubernetes-version'];
  const mismatch = version && kubernetes && kubernetesProblem(version, kubernetes);
  if (mismatch) yield issue(['talos', 'kubernetes-version'], mismatch);
  yield* schematicIssues([], talos);
  const hasEndpoint = Boolean(settings['api-vip'] ?? settings['api-names']?.length);
  if (!hasEndpoint && nodes.filter(({ role }) => role === 'control-plane').length > 1) {
    yield issue(['api-vip'], 'or api-names is required: Talos needs one address for all its control planes');
  }
  if (hooks?.['before-join'].length) {
    yield issue(['hooks', 'before-join'], 'cannot run on Talos, which has no shell; use talos.patches or extensions');
  }
  if (backups?.schedule) {
    yield issue(
      ['backups', 'schedule'],
      'is for k3s, since Talos takes no snapshots by itself; run `backup` on a schedule',
    );
  }
  if (jump) yield issue(['ssh-jump'], 'is not for Talos; the runner must reach ports 50000 and 6443 of the nodes');
}

function* nodeIssues(settings: Settings, { talos, path, leased, address, member, 'node-ip': nodeIp }: Node): Issues {
  const { subnet } = talos?.network ?? settings.talos?.network ?? {};
  const ip = nodeIp ?? address;
  yield* schematicIssues(path, talos);
  if (talos?.['first-address'] && member === 1) {
    yield issue([...path, 'talos', 'first-address'], 'is where one node waits, so a group cannot have it');
  }
  if (subnet && !leased && !(familyOf(ip) && contains(subnet, ip))) {
    yield issue([...path, 'address'], `expected an IP address in ${subnet}, since talos.network makes it static`);
  }
}

export const talos: DistributionDefinition<'talos', typeof keys, Settings, TalosOptions> = {
  name: 'talos',
  title: 'Talos',
  configKey: 'talos.patches',
  usesSsh: false,
  isOperatingSystem: true,
  systemPort: TALOS_PORT,
  needsSecretsToConnect: true,
  schedulesOnControlPlanes: false,
  enforcesPodSecurity: true,
  hasBuiltInIngress: false,
  hasBuiltInLocalPath: false,
  volumeRoot: '/var/mnt',
  // Talos calls this proxy KubePrism.
  localApi: { host: 'localhost', port: 7445, isPreferredToVip: true },

  keys,
  isSecret: (path) => path.join('.') === 'talos.secrets',
  isFreeForm: (path) => path.includes('patches'),

  // Only the control planes' patches matter for FIELDS.
  configOf({ talos }) {
    const common = [
      ...valuesInPatches(talos?.patches, ['talos']),
      ...valuesInPatches(talos?.['control-planes'].patches, ['talos', 'control-planes']),
    ];
    return (node) =>
      node.role === 'worker' ? [] : [...common, ...valuesInPatches(node.talos?.patches, [...node.path, 'talos'])];
  },

  kubernetesVersion: ({ talos }) => talos?.['kubernetes-version'],
  localPathFolder: () => '/var/mnt/local-path-provisioner',

  *issues(settings, nodes) {
    yield* clusterIssues(settings, nodes);
    for (const node of nodes) yield* nodeIssues(settings, node);
  },

  *issuesIfUnused(settings, nodes) {
    const node = nodes.find(({ talos }) => talos);
    if (settings.talos) yield issue(['talos'], 'needs distribution: talos');
    if (node) yield issue([...node.path, 'talos'], 'needs distribution: talos');
  },

  optionsOf(settings, nodes) {
    const { 'load-balancer-pool': pool = [], 'ingress-vip': ingress } = settings;
    return {
      settings: settings.talos ?? talosSection.parse({}),
      version: settings['talos-version'],
      nodes: new Map(nodes.flatMap((node) => (node.talos ? [[keyOf(node), node.talos]] : []))),
      guests: new Set(nodes.filter(({ hasGuestAgent }) => hasGuestAgent).map(keyOf)),
      loadBalancerCidrs: [...(ingress ? [{ first: ingress, last: ingress }] : []), ...pool].flatMap(cidrsCovering),
      mirror: settings.mirror,
    };
  },

  async render(options, spec, node) {
    const { renderPatchesOffline } = await import('./config-patches.ts');
    return renderPatchesOffline(spec, options, node);
  },

  async open(options, { spec, state, run, downloads }) {
    const { Talos } = await import('./talos.ts');
    const talosctlFor = async (version?: string): Promise<Talosctl> =>
      new Talosctl(run, join(await install(downloads, talosctl(process, version)), 'talosctl'));
    const distribution = new Talos(spec, options, await talosctlFor(), talosctlFor);
    await distribution.unlock(state.secrets);
    return { distribution, hasKnownSecrets: (state.secrets?.bundle ?? options.settings.secrets) !== undefined };
  },

  ownsSecrets: (secrets) => secrets.bundle !== undefined,
  clientFor: ({ talosVersion }) => talosctl(process, talosVersion),
};
