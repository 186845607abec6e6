import type { ClusterSpec, NodeSpec } from '../../cluster/spec.ts';
import { familyOf } from '../../system/address.ts';
import { nodeSettingsOf, type TalosOptions } from './node-settings.ts';
import { installerOf } from './factory.ts';
import { patchesOf } from './render.ts';
import { PINNED_KUBERNETES, PINNED_TALOS } from './versions.ts';

/** Renders a node's patches without talosctl or the node. What only the node knows is shown in angle brackets. */
export function renderPatchesOffline(
  cluster: ClusterSpec,
  options: TalosOptions,
  node: NodeSpec,
): { path: string; content: string }[] {
  const nodeSettings = nodeSettingsOf(cluster, options, node);
  const { version = PINNED_TALOS, secureBoot = false, schematic, installDisk } = nodeSettings;
  const platform = node.machine ? 'nocloud' : 'metal';
  const schematicId = typeof schematic === 'string' ? schematic : '<schematic>';
  const patches = patchesOf({
    nodeSettings,
    platform,
    talosVersion: version,
    assignment: {
      name: node.name ?? '<host-name>',
      version: cluster.version ?? PINNED_KUBERNETES,
      secrets: {},
      fixed: {},
      authority: undefined,
      subnets: [],
      controlPlaneIps: cluster.nodes.filter(({ role }) => role === 'control-plane').map(({ address }) => address),
    },
    attachment: {
      link: { name: node.interface?.name ?? '<link>', mac: node.interface?.mac ?? '<mac>' },
      nodeIp: node.nodeIp ?? (familyOf(node.address) ? node.address : '<address>'),
      subnet: undefined,
    },
    disk: installDisk?.path ?? '<disk>',
    installer: installerOf({ version, platform, secureBoot, schematic: schematicId }),
  });
  return patches.map(({ name, text }) => ({ path: name, content: `${text.trimEnd()}\n` }));
}
