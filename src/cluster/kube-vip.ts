// kube-vip serves both the API's address and those of Services, each from a DaemonSet of its own.

export const KUBE_VIP_VERSION = 'v1.2.3';

/** Metrics are off, since the two DaemonSets would compete for the port. */
export function kubeVipContainer(variables: Readonly<Record<string, string>>): object {
  return {
    image: `ghcr.io/kube-vip/kube-vip:${KUBE_VIP_VERSION}`,
    imagePullPolicy: 'IfNotPresent',
    args: ['manager', '--prometheusHTTPServer='],
    env: [
      ...Object.entries(variables).map(([name, value]) => ({ name, value })),
      { name: 'vip_nodename', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
    ],
    securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'], drop: ['ALL'] } },
  };
}
