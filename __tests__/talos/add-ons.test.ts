import { expect, test } from '@jest/globals';
import { derive } from '../../src/settings/derive.ts';
import { derived, objectsFor, partsFor, valuesFor } from '../add-ons/platform.ts';
import { settingsOf } from '../support/settings.ts';
import { PROXMOX, TOKEN, written } from './fixtures.ts';

const talos = (settings: object) => ({ distribution: 'talos', ...settings });

test('Talos gets no add-on by default', () => {
  expect(derived(talos({})).platform.addOns).toEqual([]);
});

test("Cilium leaves cgroups and modules to Talos, and without kube-proxy goes through the node's own proxy", () => {
  const values = valuesFor(talos({ cni: 'cilium', cilium: { 'replace-kube-proxy': true } }), 'cilium');
  expect(values).toMatchObject({
    ipam: { mode: 'kubernetes' },
    cgroup: { autoMount: { enabled: false }, hostRoot: '/sys/fs/cgroup' },
    securityContext: { capabilities: { ciliumAgent: expect.not.arrayContaining(['SYS_MODULE']) } },
    kubeProxyReplacement: true,
    k8sServiceHost: 'localhost',
    k8sServicePort: 7445,
  });
  expect(valuesFor(talos({ cni: 'cilium' }), 'cilium')).not.toHaveProperty('k8sServiceHost');
});

test.each([
  ['longhorn', 'longhorn-system', { defaultSettings: { defaultDataPath: '/var/mnt/longhorn' } }],
  ['local-path', 'local-path-storage', { nodePathMap: [{ paths: ['/var/mnt/local-path-provisioner'] }] }],
])('%s gets a privileged namespace first, and keeps its data in a user volume', (addOn, name, values) => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'privileged' };
  const settings = talos({ [addOn]: true });
  expect(partsFor(settings, addOn)[0]).toMatchObject({ object: { kind: 'Namespace', metadata: { name, labels } } });
  expect(valuesFor(settings, addOn)).toMatchObject(values);
});

test("Proxmox's CSI driver gets a privileged namespace", () => {
  const { addOns } = derive(
    settingsOf(written({ proxmox: { ...PROXMOX, 'cloud-controller': { token: TOKEN }, csi: { token: TOKEN } } })),
  ).platform;
  const labels = { 'pod-security.kubernetes.io/enforce': 'privileged' };
  expect(addOns.find(({ name }) => name === 'proxmox-csi')?.stages[0]).toMatchObject([
    { object: { metadata: { name: 'csi-proxmox', labels } } },
  ]);
});

test("Longhorn's replicas count only workers, unless control planes take pods", () => {
  const replicas = (more: object) => valuesFor(talos({ longhorn: true, workers: ['192.0.2.21'], ...more }), 'longhorn');
  expect(replicas({})).toMatchObject({ persistence: { defaultClassReplicaCount: 1 } });
  expect(replicas({ 'schedule-on-control-planes': true })).toMatchObject({
    persistence: { defaultClassReplicaCount: 3 },
  });
});

test('Traefik is a chart, and the load balancer does not wait for it', () => {
  const settings = talos({ 'ingress-vip': '192.0.2.49' });
  expect(valuesFor(settings, 'ingress')).toEqual({
    service: { annotations: { 'kube-vip.io/loadbalancerIPs': '192.0.2.49' } },
  });
  expect(objectsFor(settings, 'ingress').map(({ kind }) => kind)).not.toContain('HelmChartConfig');
  expect(derived(settings).platform.addOns.find(({ name }) => name === 'load-balancer')?.after).not.toContain(
    'ingress',
  );
});

test.each([
  { 'load-balancer-pool': '192.0.2.50' },
  { traefik: { values: { service: { spec: { type: 'NodePort' } } } } },
])('with %j, Traefik needs no ingress-vip', (settings) => {
  expect(partsFor(talos({ traefik: true, ...settings }), 'ingress')).toMatchObject([{ type: 'release' }]);
});
