// What the user tells the distribution directly, through k3s's keys or Talos's patches, as it applies to each node.
import { componentOf, parseArgument } from '../distributions/k3s/component-args.ts';
import { isTrue, itemsIn } from '../distributions/k3s/config-values.ts';
import { SERVER_ONLY_KEYS } from '../distributions/k3s/keys.ts';
import type { K3sConfig } from '../distributions/k3s/settings.ts';
import { parseDocuments, valueAt } from '../distributions/talos/documents.ts';
import { isRecord } from '../system/collections.ts';
import type { Issue, Path } from '../system/fields.ts';
import { rosterOf, type Listed } from './roster.ts';
import type { Settings } from './schema.ts';

/** One value, with the setting that it comes from. */
export interface Entry {
  readonly key: string;
  readonly value: string;
  readonly path: Path;
}

/** An issue at the entry's setting, if there is an entry. */
export function blame(entry: Entry | undefined | false | '', message: string): Issue[] {
  return entry ? [{ path: entry.path, message }] : [];
}

/** The fields of a Talos configuration that other settings depend on, under k3s's key for the same thing. */
const TALOS_FIELDS = {
  'cluster-domain': 'cluster.network.dnsDomain',
  'cluster-cidr': 'cluster.network.podSubnets',
  'service-cidr': 'cluster.network.serviceSubnets',
  'disable-kube-proxy': 'cluster.proxy.disabled',
  'kube-apiserver-arg': 'cluster.apiServer.extraArgs',
  'kube-controller-manager-arg': 'cluster.controllerManager.extraArgs',
};

export class NodeConfig {
  readonly node: Listed;
  /** The most general first. */
  readonly entries: readonly Entry[];

  constructor(node: Listed, entries: readonly Entry[]) {
    this.node = node;
    this.entries = entries;
  }

  /** The value that counts, for a key that takes one. */
  get(key: string): Entry | undefined {
    const entry = this.entries.findLast((one) => one.key === key);
    return entry?.value === '' ? undefined : entry;
  }

  /** A switch, if it is on. */
  enabled(key: string): Entry | undefined {
    const entry = this.get(key);
    return entry && isTrue(entry.value) ? entry : undefined;
  }

  /** Every item, for a key that takes a list. */
  items(key: string): Entry[] {
    return this.entries
      .filter((entry) => entry.key === key)
      .flatMap((entry) => itemsIn(entry.value).map((value) => ({ ...entry, value })));
  }

  /** The arguments of a Kubernetes component, by name. */
  args(component: string): ReadonlyMap<string, Entry> {
    return new Map(
      this.entries.flatMap(({ key, value, path }) => {
        const argument = componentOf(key) === component ? parseArgument(value) : undefined;
        return argument ? [[argument.name, { key: argument.name, value: argument.value, path }] as const] : [];
      }),
    );
  }
}

export interface ClusterConfig {
  readonly nodes: readonly NodeConfig[];
  readonly controlPlanes: readonly NodeConfig[];
  /** For the keys on which all control planes agree. */
  readonly shared: NodeConfig | undefined;
}

export function clusterConfigOf(settings: Partial<Settings>): ClusterConfig {
  const entriesOf = settings.distribution === 'talos' ? talosEntries(settings) : k3sEntries(settings);
  const nodes = rosterOf(settings).map((node) => new NodeConfig(node, entriesOf(node)));
  const controlPlanes = nodes.filter(({ node }) => node.role === 'control-plane');
  return { nodes, controlPlanes, shared: controlPlanes[0] };
}

function k3sEntries({ k3s }: Partial<Settings>): (node: Listed) => Entry[] {
  const entriesIn = (config: K3sConfig | undefined, path: Path): Entry[] =>
    Object.entries(config ?? {}).flatMap(([key, values]) =>
      [values].flat().map((value) => ({ key, value: String(value), path: [...path, key] })),
    );
  const common = entriesIn(k3s?.config, ['k3s', 'config']);
  const byRole = {
    'control-plane': [...common, ...entriesIn(k3s?.['control-planes'], ['k3s', 'control-planes'])],
    worker: [
      ...common.filter(({ key }) => !SERVER_ONLY_KEYS.includes(key)),
      ...entriesIn(k3s?.workers, ['k3s', 'workers']),
    ],
  };
  return (node) => [...byRole[node.role], ...entriesIn(node.k3s, [...node.path, 'k3s'])];
}

/** Only the control planes' patches matter for these fields. */
function talosEntries({ talos }: Partial<Settings>): (node: Listed) => Entry[] {
  const common = [
    ...entriesInPatches(talos?.patches, ['talos']),
    ...entriesInPatches(talos?.['control-planes'].patches, ['talos', 'control-planes']),
  ];
  return (node) =>
    node.role === 'worker' ? [] : [...common, ...entriesInPatches(node.talos?.patches, [...node.path, 'talos'])];
}

function entriesInPatches(patches: readonly string[] | undefined, place: Path): Entry[] {
  return (patches ?? []).flatMap((patch, index) => {
    const documents = parseDocuments(patch);
    return Object.entries(TALOS_FIELDS).flatMap(([key, field]) => {
      const found = documents.map((document) => valueAt([document], ...field.split('.')));
      return found.flatMap(textsOf).map((value) => ({ key, value, path: [...place, 'patches', index] }));
    });
  });
}

function textsOf(value: unknown): string[] {
  if (Array.isArray(value)) return [value.join()];
  if (isRecord(value)) return '$patch' in value ? [] : Object.entries(value).map((pair) => pair.join('='));
  return typeof value === 'string' || typeof value === 'boolean' ? [String(value)] : [];
}
