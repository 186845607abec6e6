// kube-vip announces the API's address by ARP or NDP, from whichever control plane holds its Lease.
import { account, NAMESPACE, rule, workload } from '../../addons/parts.ts';
import { kubeVipContainer } from '../../cluster/kube-vip.ts';
import { API_PORT } from '../../cluster/spec.ts';
import { familyOf } from '../../system/address.ts';
import { sha256 } from '../../system/text.ts';

const NAME = 'homelab-k8s-kube-vip';

/**
 * Control planes may name their interfaces differently, and a DaemonSet has one setting for all its pods. So there is
 * one DaemonSet for each name, and this label says which runs on a node. No node's files then depend on another node.
 */
export const INTERFACE_LABEL = 'homelab-k8s/vip-interface';

/** A form of an interface's name that is valid in a label, an object's name and a file name. */
export function interfaceSlug(name: string): string {
  return /^[a-z0-9]+$/.test(name) ? name : `link-${sha256(name).slice(0, 8)}`;
}

export function kubeVipAccess(): object[] {
  const leases = rule('coordination.k8s.io', 'leases', 'get list watch create update');
  return account(NAME, [rule('', 'nodes', 'get list watch')], [leases]);
}

export function kubeVipDaemonSet(address: string, interfaceName: string): object {
  const slug = interfaceSlug(interfaceName);
  const labels = { 'app.kubernetes.io/name': 'kube-vip', 'app.kubernetes.io/instance': `api-${slug}` };
  const variables = {
    address,
    port: String(API_PORT),
    vip_interface: interfaceName,
    vip_arp: 'true',
    vip_leaderelection: 'true',
    cp_enable: 'true',
    cp_namespace: NAMESPACE,
    // kube-vip uses its own node's API server. If that fails, it loses the Lease and another node takes the address.
    KUBERNETES_SERVICE_HOST: familyOf(address) === 'IPv6' ? '::1' : '127.0.0.1',
    KUBERNETES_SERVICE_PORT: String(API_PORT),
  };
  const pod = {
    serviceAccountName: NAME,
    priorityClassName: 'system-cluster-critical',
    hostNetwork: true,
    nodeSelector: { [INTERFACE_LABEL]: slug },
    tolerations: [{ operator: 'Exists' }],
  };
  const container = { name: 'kube-vip', ...kubeVipContainer(variables) };
  return workload('DaemonSet', `kube-vip-api-${slug}`, container, pod, labels);
}
