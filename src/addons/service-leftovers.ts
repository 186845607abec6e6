// Cleans up what a load balancer's controller leaves on Services when it is turned off.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import type { Metadata } from '../cluster/api/objects.ts';
import { canonical } from '../system/address.ts';

const FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';

interface Service {
  metadata: Metadata & { resourceVersion: string; finalizers?: string[] };
  spec: { loadBalancerClass?: string };
  status: { loadBalancer?: { ingress?: { ip?: string }[] } };
}

/** A Service with a class belongs to another controller. */
async function listUnclassedServices(api: KubernetesApi): Promise<Service[]> {
  const { items } = await api.get<{ items: Service[] }>('/api/v1/services');
  return items.filter(({ spec }) => !spec.loadBalancerClass);
}

const pathOf = ({ namespace = '', name }: Metadata): string => `/api/v1/namespaces/${namespace}/services/${name}`;

/**
 * ServiceLB gave Services the nodes' own addresses: the external ones if there are any, and else the internal ones.
 * kube-vip would announce those addresses too, in conflict with the nodes.
 */
export async function forgetNodeAddresses(api: KubernetesApi): Promise<void> {
  const nodes = await api.get<{ items: { status?: { addresses?: { type: string; address: string }[] } }[] }>(
    '/api/v1/nodes',
  );
  const nodeAddresses = nodes.items
    .flatMap(({ status }) => status?.addresses ?? [])
    .filter(({ type }) => type === 'InternalIP' || type === 'ExternalIP')
    .map(({ address }) => canonical(address));
  for (const { metadata, status } of await listUnclassedServices(api)) {
    const ingress = status.loadBalancer?.ingress ?? [];
    const kept = ingress.filter(({ ip }) => ip === undefined || !nodeAddresses.includes(canonical(ip)));
    if (kept.length < ingress.length) {
      await api.patch(`${pathOf(metadata)}/status`, { status: { loadBalancer: { ingress: kept } } });
    }
  }
}

/** Only a cloud provider, such as ServiceLB or the pool's, removes this finalizer. Without one, deleting a Service would hang. */
export async function dropCleanupFinalizers(api: KubernetesApi): Promise<void> {
  for (const { metadata } of await listUnclassedServices(api)) {
    const { resourceVersion, finalizers = [] } = metadata;
    if (!finalizers.includes(FINALIZER)) continue;
    const others = finalizers.filter((finalizer) => finalizer !== FINALIZER);
    await api.patch(pathOf(metadata), { metadata: { resourceVersion, finalizers: others } });
  }
}
