import { keyOf, type ClusterSpec, type NodeSpec } from '../../cluster/spec.ts';
import { unique } from '../../system/collections.ts';
import { parseDocuments, type Document } from './config-documents.ts';
import type { DiskSelector, StaticNetwork, TalosNodeSettings, TalosSettings } from './settings.ts';

export interface TalosOptions {
  readonly settings: TalosSettings;
  readonly version: string | undefined;
  /** Keyed by `keyOf(node)`. */
  readonly nodes: ReadonlyMap<string, TalosNodeSettings>;
  /** The keys of the nodes on VMs that this tool creates. Elsewhere a guest agent might wait for a missing device. */
  readonly guests: ReadonlySet<string>;
  /** The addresses that LoadBalancer Services may get. */
  readonly loadBalancerCidrs: readonly string[];
  readonly mirror: string | undefined;
}

export interface Patch {
  /** The patch's place in the settings, for messages. */
  readonly name: string;
  readonly text: string;
}

/** All that the settings say about one node. */
export interface NodeSettings {
  readonly cluster: ClusterSpec;
  readonly node: NodeSpec;
  readonly version: string | undefined;
  /** The node is a VM whose address comes from DHCP. */
  readonly isLeased: boolean;
  readonly firstAddress: string | undefined;
  readonly installDisk: DiskSelector | undefined;
  readonly schematic: TalosSettings['schematic'];
  readonly extensions: readonly string[] | undefined;
  /** The extensions that the add-ons and the hypervisor need. */
  readonly neededExtensions: readonly string[];
  readonly secureBoot: boolean | undefined;
  readonly network: StaticNetwork | undefined;
  readonly loadBalancerCidrs: readonly string[];
  readonly patches: readonly Patch[];
}

export function userDocuments({ patches }: NodeSettings): Document[] {
  return patches.flatMap(({ text }) => parseDocuments(text));
}

export function nodeSettingsOf(
  cluster: ClusterSpec,
  { settings, version, nodes, guests, loadBalancerCidrs }: TalosOptions,
  node: NodeSpec,
): NodeSettings {
  const own = nodes.get(keyOf(node));
  const role = node.role === 'worker' ? 'workers' : 'control-planes';
  // talosctl refuses an empty patch, which a template often produces.
  const named = (place: string, texts: readonly string[] = []): Patch[] =>
    texts.map((text, index) => ({ name: `${place}patches[${index}]`, text })).filter(({ text }) => text !== '');
  const { schematic, extensions } = (own?.schematic ?? own?.extensions) ? own : settings;
  // `node.leased` is cleared once DHCP has given an address, so it is read from the node as the settings list it.
  const isLeased = cluster.nodes.some((listed) => keyOf(listed) === keyOf(node) && listed.leased);
  const guestAgent = guests.has(keyOf(node)) ? ['siderolabs/qemu-guest-agent'] : [];
  return {
    cluster,
    node,
    version,
    schematic,
    extensions,
    isLeased,
    loadBalancerCidrs,
    firstAddress: own?.['first-address'],
    installDisk: own?.['install-disk'] ?? settings['install-disk'],
    neededExtensions: unique([...cluster.extensions, ...guestAgent]),
    secureBoot: own?.['secure-boot'] ?? settings['secure-boot'],
    network: isLeased ? undefined : (own?.network ?? settings.network),
    patches: [
      ...named('talos.', settings.patches),
      ...named(`talos.${role}.`, settings[role].patches),
      ...named('its own talos.', own?.patches),
    ],
  };
}
