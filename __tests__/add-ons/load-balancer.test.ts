import { expect, test } from '@jest/globals';
import { apiWith } from './fake-api.ts';
import { derived } from './platform.ts';

const CLEANUP = 'service.kubernetes.io/load-balancer-cleanup';
const SERVICES = '/api/v1/namespaces/web/services';

function service(name: string, { finalizers = [] as string[], ips = [] as string[], spec = {} }) {
  const status = { loadBalancer: { ingress: ips.map((ip) => ({ ip })) } };
  return { metadata: { namespace: 'web', name, resourceVersion: '7', finalizers }, spec, status };
}

async function patchesBy(settings: object, services: object[], addresses: object[] = []) {
  const api = apiWith({
    '/api/v1/services': { items: services },
    '/api/v1/nodes': { items: [{ status: { addresses } }] },
  });
  for (const addOn of derived(settings).platform.addOns) await addOn.beforeApply?.(api);
  return api.patches;
}

const held = [
  service('old', { finalizers: ['example.org/mine', CLEANUP] }),
  service('classed', { finalizers: [CLEANUP], spec: { loadBalancerClass: 'example.org/other' } }),
  service('free', {}),
];
const released = { [`${SERVICES}/old`]: { metadata: { resourceVersion: '7', finalizers: ['example.org/mine'] } } };

test("with ingress-vip and no pool, ServiceLB's finalizer no longer holds a Service", async () => {
  expect(await patchesBy({ 'ingress-vip': '192.0.2.49' }, held)).toEqual(released);
});

test("with a pool, the finalizer is left to the pool's cloud provider", async () => {
  expect(await patchesBy({ 'load-balancer-pool': '192.0.2.50-192.0.2.59' }, held)).toEqual({});
});

test('removing the pool frees its Services, once its cloud provider has stopped', async () => {
  const cleanUp = derived({ 'load-balancer-pool': false }).platform.afterRemoval.get('load-balancer');
  const pods = '/api/v1/namespaces/kube-system/pods?labelSelector=app.kubernetes.io/name%3Dkube-vip-cloud-provider';
  const withPod = (metadata: object) =>
    apiWith({ '/api/v1/services': { items: held }, [pods]: { items: [{ metadata }] } });
  await expect(cleanUp?.(withPod({}))).rejects.toThrow('is still running');

  const api = withPod({ deletionTimestamp: '2026-01-01T00:00:00Z' });
  await cleanUp?.(api);
  expect(api.patches).toEqual(released);
});

test("Services lose the nodes' internal and external addresses, and keep any other", async () => {
  const addresses = [
    { type: 'InternalIP', address: '192.0.2.11' },
    { type: 'ExternalIP', address: '198.51.100.11' },
  ];
  const services = [
    service('old', { ips: ['192.0.2.11', '198.51.100.11', '192.0.2.50'] }),
    service('new', { ips: ['192.0.2.51'] }),
  ];
  expect(await patchesBy({ 'ingress-vip': '192.0.2.49' }, services, addresses)).toEqual({
    [`${SERVICES}/old/status`]: { status: { loadBalancer: { ingress: [{ ip: '192.0.2.50' }] } } },
  });
});
