// kube-vip announces each LoadBalancer Service's address, and its cloud provider assigns the addresses from the pool.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import type { NodeObject } from '../cluster/api/nodes.ts';
import { listObjects, type KubeObject, type Metadata } from '../cluster/api/objects.ts';
import { KUBE_VIP_VERSION, kubeVipContainer } from '../cluster/kube-vip.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { canonical, familyOf } from '../system/address.ts';
import { isDefined } from '../system/collections.ts';
import { issue, listOf, parsed } from '../system/fields.ts';
import { holds, parseRange, type Range } from './address-pool.ts';
import { account, objects, rule, workload } from './parts.ts';

const PROVIDER = 'kube-vip-cloud-provider';
const PROVIDER_IMAGE = 'ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.12';
const FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';

const keys = {
  inputs: {
    'load-balancer-pool': listOf(parsed(parseRange), 100)
      .optional()
      .meta({
        shortForms: ['string', 'boolean'],
        description:
          "Free addresses for LoadBalancer Services: ranges, CIDRs or single ones. Turns k3s's ServiceLB off.",
      }),
  },
};

function announcer(addresses: readonly string[]): KubeObject[] {
  const name = 'kube-vip-services';
  const variables = {
    vip_arp: 'true',
    svc_enable: 'true',
    svc_election: 'true',
    vip_subnet: addresses.some((address) => familyOf(address) === 'IPv6') ? '32,128' : '32',
  };
  const rules = [
    rule('', 'services/status', 'update'),
    rule('', 'services endpoints', 'get list watch update'),
    rule('', 'nodes', 'get list watch update patch'),
    rule('', 'pods', 'list'),
    rule('discovery.k8s.io', 'endpointslices', 'get list watch update'),
    rule('coordination.k8s.io', 'leases', 'get list watch update create'),
  ];
  const pod = {
    serviceAccountName: name,
    hostNetwork: true,
    priorityClassName: 'system-node-critical',
    tolerations: [{ operator: 'Exists' }],
  };
  return [...account(name, rules), workload('DaemonSet', name, kubeVipContainer(variables), pod)];
}

function allocator(pool: readonly Range[]): KubeObject[] {
  // The cloud provider reads only one key of its ConfigMap, so CIDRs and single addresses are written as ranges too.
  const data = { 'range-global': pool.map(({ first, last }) => `${first}-${last}`).join() };
  const rules = [
    rule('', 'configmaps endpoints events services/status', '*'),
    rule('', 'nodes services', 'get list watch update'),
    rule('coordination.k8s.io', 'leases', 'get list create update'),
  ];
  const container = {
    image: PROVIDER_IMAGE,
    command: [`/${PROVIDER}`, '--leader-elect-resource-name=kube-vip-cloud-controller'],
  };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'kubevip', namespace: 'kube-system' }, data },
    ...account(PROVIDER, rules),
    workload('Deployment', PROVIDER, container, { serviceAccountName: PROVIDER }),
  ];
}

export interface Service {
  metadata: Metadata & { finalizers?: string[] };
  spec: { loadBalancerClass?: string };
  status: { loadBalancer?: { ingress?: { ip?: string }[] } };
}

/** A Service with a class belongs to another controller. */
async function listUnclassedServices(api: KubernetesApi): Promise<Service[]> {
  return (await listObjects<Service>(api, '/api/v1/services')).filter(({ spec }) => !spec.loadBalancerClass);
}

const pathOf = ({ namespace = '', name }: Metadata): string => `/api/v1/namespaces/${namespace}/services/${name}`;

/**
 * ServiceLB gave Services the nodes' own addresses: the external ones if there are any, and else the internal ones.
 * kube-vip would announce those addresses too, in conflict with the nodes.
 */
async function forgetNodeAddresses(api: KubernetesApi): Promise<void> {
  const nodeAddresses = (await listObjects<NodeObject>(api, '/api/v1/nodes'))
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
async function dropCleanupFinalizers(api: KubernetesApi): Promise<void> {
  for (const { metadata } of await listUnclassedServices(api)) {
    const { resourceVersion, finalizers = [] } = metadata;
    if (!finalizers.includes(FINALIZER)) continue;
    const others = finalizers.filter((finalizer) => finalizer !== FINALIZER);
    await api.patch(pathOf(metadata), { metadata: { resourceVersion, finalizers: others } });
  }
}

/** Waits until the cloud provider has stopped, since it would put its finalizers back. */
async function cleanUpAfterProvider(api: KubernetesApi): Promise<void> {
  const path = `/api/v1/namespaces/kube-system/pods?labelSelector=app.kubernetes.io/name%3D${PROVIDER}`;
  const pods = await listObjects<KubeObject>(api, path);
  if (pods.some(({ metadata }) => !metadata.deletionTimestamp)) throw new Error(`${PROVIDER} is still running`);
  await dropCleanupFinalizers(api);
}

export type LoadBalancerSettings = SettingsOf<typeof keys> & { readonly 'ingress-vip'?: string | null };

export const loadBalancer: AddOnDefinition<typeof keys, LoadBalancerSettings> = {
  keys,
  reservedNames: ['load-balancer'],
  afterRemoval: { 'load-balancer': cleanUpAfterProvider },

  *issues({ 'load-balancer-pool': pool = [], 'ingress-vip': ingress }, { vip, addresses }) {
    const taken = [
      { address: vip?.address, role: 'api-vip' },
      { address: ingress, role: 'ingress-vip' },
      ...addresses.map((address) => ({ address, role: "a node's address" })),
    ];
    for (const { address, role } of taken) {
      const isInPool = address && pool.some((range) => holds(range, address));
      if (isInPool) yield issue(['load-balancer-pool'], `holds ${address}, which is ${role}; leave it out`);
    }
  },

  define({ 'load-balancer-pool': pool = [], 'ingress-vip': ingress }, { distribution }) {
    const addresses = [...pool.map(({ first }) => first), ingress ?? undefined].filter(isDefined);
    if (addresses.length === 0) return [];
    const all = [...announcer(addresses), ...(pool.length > 0 ? allocator(pool) : [])];
    const isWorkload = ({ apiVersion }: KubeObject): boolean => apiVersion === 'apps/v1';
    return [
      {
        name: 'load-balancer',
        keys: ['load-balancer-pool'],
        version: KUBE_VIP_VERSION,
        replaces: ['servicelb'],
        async beforeApply(api): Promise<void> {
          await forgetNodeAddresses(api);
          if (pool.length === 0) await dropCleanupFinalizers(api);
        },
        // A built-in Traefik's address must be reserved before the pool assigns it another. Traefik's chart asks for the
        // address from the start, and Helm waits until it is assigned, so waiting for that release would deadlock.
        after: distribution.hasBuiltInIngress ? ['ingress'] : [],
        stages: [objects(...all.filter((object) => !isWorkload(object))), objects(...all.filter(isWorkload))],
      },
    ];
  },
};
