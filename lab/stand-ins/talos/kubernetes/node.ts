import { isDeepStrictEqual } from 'node:util';
import { startPodNetwork } from '../../shared/pod-network.ts';
import type { Machine } from '../machine/machine.ts';
import { adminClient } from './credentials.ts';
import { hasJoined, kubeletClient } from './kubelet.ts';
import { withCordon, withMetadata } from './node-metadata.ts';
import type { KubernetesNode } from './objects.ts';

/**
 * As in Talos, a worker writes its Node with the kubelet's certificate. That identity may not set taints or labels
 * such as node-role.kubernetes.io/worker. An update that tries is refused as a whole.
 */
async function updateNode(machine: Machine): Promise<void> {
  const path = `/api/v1/nodes/${machine.nodeName}`;
  const api = machine.isControlPlane ? adminClient() : kubeletClient(machine.config);
  const node = await api.get<KubernetesNode>(path);
  machine.node = node;
  if (machine.stage === 'rebooting') return;
  const wanted = withCordon(withMetadata(node, machine), machine.stage !== 'booting' && machine.stage !== 'running');
  if (!isDeepStrictEqual(node, wanted)) await api.send('PUT', path, wanted);
}

export function startNodeController(machine: Machine): void {
  let hasPodNetwork = false;
  machine.control('node', 700, async () => {
    if (!hasJoined()) return;
    const { cni, podSubnets } = machine.config.cluster.network;
    if (cni.name === 'flannel' && !hasPodNetwork) {
      const network = { name: machine.nodeName, ranges: podSubnets, folder: '/etc/cni/net.d' };
      await startPodNetwork(network, kubeletClient(machine.config));
      hasPodNetwork = true;
    }
    await updateNode(machine);
  });
}
