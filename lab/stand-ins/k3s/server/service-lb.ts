// Replaces ServiceLB. The nodes' addresses go into each LoadBalancer Service's status, and kube-proxy does the rest.
import { isIPv6 } from 'node:net';
import type { Kubernetes, KubernetesNode } from '../../shared/kubernetes.ts';

interface Service {
  metadata: {
    name: string;
    namespace: string;
    resourceVersion: string;
    deletionTimestamp?: string;
    finalizers?: string[];
  };
  spec: { type: string; loadBalancerClass?: string; ipFamilies: string[] };
  status: { loadBalancer: { ingress?: { ip?: string }[] } };
}

// Kubernetes' service controller, under which ServiceLB runs, puts this finalizer on its Services.
const finalizer = 'service.kubernetes.io/load-balancer-cleanup';

/** If any node has an external address, only external addresses are published. */
function publishedAddresses(nodes: Map<string, KubernetesNode>): string[] {
  const all = [...nodes.values()].flatMap(({ status }) => status.addresses ?? []);
  const published = all.some(({ type }) => type === 'ExternalIP') ? 'ExternalIP' : 'InternalIP';
  return all
    .filter(({ type }) => type === published)
    .map(({ address }) => address)
    .sort();
}

export async function reconcileLoadBalancers(api: Kubernetes, nodes: Map<string, KubernetesNode>): Promise<void> {
  const { items } = await api.get<{ items: Service[] }>('/api/v1/services');
  const addresses = publishedAddresses(nodes);
  for (const { metadata, spec, status } of items.filter((service) => !service.spec.loadBalancerClass)) {
    const { name, namespace, resourceVersion, deletionTimestamp, finalizers = [] } = metadata;
    const path = `/api/v1/namespaces/${namespace}/services/${name}`;
    const isServed = spec.type === 'LoadBalancer' && !deletionTimestamp;
    if (isServed !== finalizers.includes(finalizer)) {
      const wanted = isServed ? [...finalizers, finalizer] : finalizers.filter((other) => other !== finalizer);
      await api.send('PATCH', path, { metadata: { resourceVersion, finalizers: wanted } });
    }
    if (!isServed) continue;
    const wanted = addresses.filter((address) => spec.ipFamilies.includes(isIPv6(address) ? 'IPv6' : 'IPv4'));
    if (wanted.join() === (status.loadBalancer.ingress ?? []).map(({ ip }) => ip).join()) continue;
    await api.send('PATCH', `${path}/status`, { status: { loadBalancer: { ingress: wanted.map((ip) => ({ ip })) } } });
  }
}
