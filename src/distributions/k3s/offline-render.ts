import type { ClusterSpec, NodeSpec } from '../../cluster/spec.ts';
import { familyOf } from '../../system/address.ts';
import { REDACTED } from '../../system/redaction.ts';
import { nodeSettingsOf, type K3sOptions } from './node-settings.ts';
import { PINNED_VERSION } from './release.ts';
import { renderFiles, type NodeFiles } from './render.ts';

/** A node's files, made without asking any host. Values that only the host knows are shown in angle brackets. */
export function renderFilesOffline(cluster: ClusterSpec, options: K3sOptions, node: NodeSpec): NodeFiles {
  const nodeIpOf = ({ nodeIp, address }: NodeSpec): string => nodeIp ?? (familyOf(address) ? address : '<node-ip>');
  return renderFiles({
    nodeSettings: nodeSettingsOf(cluster, options, node),
    attachment: { nodeIps: [nodeIpOf(node)], interface: node.interface?.name ?? '<interface>' },
    assignment: {
      name: node.name ?? '<host-name>',
      version: cluster.version ?? PINNED_VERSION,
      secrets: { token: REDACTED, agentToken: REDACTED },
      fixed: {},
      authority: undefined,
      controlPlaneIps: cluster.nodes.filter(({ role }) => role === 'control-plane').map(nodeIpOf),
      subnets: [],
    },
  });
}
