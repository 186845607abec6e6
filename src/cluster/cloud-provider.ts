// A k3s agent does not report ready to systemd until a cloud controller has initialised its Node. That controller is
// an add-on, and add-ons are installed after the nodes have joined. So until then, such an agent counts as up.
import type { Registration } from './api/nodes.ts';

export const UNINITIALIZED_TAINT = 'node.cloudprovider.kubernetes.io/uninitialized';

/** A node's service runs, and has not reported ready yet. */
export class StillStarting extends Error {}

/** Its kubelet runs, and no cloud controller has initialised the Node yet. */
export function awaitsCloudProvider(node: Registration | undefined): boolean {
  return node !== undefined && !node.silent && node.taints.some(({ key }) => key === UNINITIALIZED_TAINT);
}
