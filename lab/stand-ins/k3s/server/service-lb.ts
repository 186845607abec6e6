// In place of ServiceLB: the nodes' addresses go into each LoadBalancer Service's status, and kube-proxy does the rest.
import { isIPv6 } from 'node:net';
import type { Kubernetes, KubernetesNode } from '../../shared/kubernetes.ts';

interface Service {
  metadata: { name: string; namespace: string };
  spec: { loadBalancerClass?: string; ipFamilies: string[] };
  status: { loadBalancer: { ingress?: { ip?: string }[] } };
}

export async function publishNodeAddresses(api: Kubernetes, nodes: Map<string, KubernetesNode>): Promise<void> {
  const { items } = await api.get<{ items: Service[] }>('/api/v1/services?fieldSelector=spec.type%3DLoadBalancer');
  const addresses = [...nodes.values()]
    .flatMap(({ status }) => status.addresses ?? [])
    .filter(({ type }) => type === 'InternalIP')
    .map(({ address }) => address)
    .sort();
  for (const { metadata, spec, status } of items.filter((service) => !service.spec.loadBalancerClass)) {
    const wanted = addresses.filter((address) => spec.ipFamilies.includes(isIPv6(address) ? 'IPv6' : 'IPv4'));
    if (wanted.join() === (status.loadBalancer.ingress ?? []).map(({ ip }) => ip).join()) continue;
    await api.send('PATCH', `/api/v1/namespaces/${metadata.namespace}/services/${metadata.name}/status`, {
      status: { loadBalancer: { ingress: wanted.map((ip) => ({ ip })) } },
    });
  }
}
