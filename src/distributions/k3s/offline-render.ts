import type { ClusterSpec, NodeSpec } from '../../cluster/spec.ts';
import { familyOf } from '../../system/address.ts';
import { REDACTED } from '../../system/redaction.ts';
import { offlineAssignment } from '../common.ts';
import { nodeSettingsOf, type K3sOptions } from './node-settings.ts';
import { PINNED_VERSION } from './release.ts';
import { renderFiles, type NodeFiles } from './render.ts';

/** A node's files, made without asking any host. Values that only the host knows are shown in angle brackets. */
export function renderFilesOffline(cluster: ClusterSpec, options: K3sOptions, node: NodeSpec): NodeFiles {
  const nodeIpOf = ({ nodeIp, address }: NodeSpec): string => nodeIp ?? (familyOf(address) ? address : '<node-ip>');
  const controlPlaneIps = cluster.nodes.filter(({ role }) => role === 'control-plane').map(nodeIpOf);
  const assignment = offlineAssignment(node, cluster.version ?? PINNED_VERSION, controlPlaneIps);
  return renderFiles({
    nodeSettings: nodeSettingsOf(cluster, options, node),
    attachment: { nodeIps: [nodeIpOf(node)], interface: node.interface?.name ?? '<interface>' },
    assignment: { ...assignment, secrets: { token: REDACTED, agentToken: REDACTED } },
  });
}
