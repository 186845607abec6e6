import { expect } from '@jest/globals';
import { on } from '../support/lab.ts';
import { clusterId, confirming, expectExit, kubectl, kubeObject } from '../support/product.ts';
import { chapter, base, httpGet } from './cluster.ts';

const settings = {
  ...base,
  'pod-cidr': '10.50.0.0/16',
  'letsencrypt-email': 'me@example.org',
  'ingress-vip': '10.77.0.48',
  'local-path': false,
};

const token = () => on('h1', 'cut -d : -f 4 /var/lib/rancher/k3s/server/token');
const secretData = async (what: string, key: string) => atob((await kubeObject(what)).data[key]);

// The state still has Cilium's release and the TUN device plugin's objects, under the old cluster's ID.
chapter('rebuild with nodes: all makes a new cluster with its add-ons, and keeps only the certificates', async () => {
  await kubectl(
    'create secret generic letsencrypt-prod-account --namespace cert-manager --from-literal tls.key=account',
  );
  await kubectl('create secret generic site --from-literal tls.crt=issued');
  await kubectl('annotate secret site cert-manager.io/certificate-name=site');
  await kubectl('create secret generic other');
  const [oldId, oldToken] = [await clusterId(), await token()];

  const { report } = await expectExit(0, 'rebuild', settings, confirming('homelab', { HOMELAB_K8S_NODES: 'all' }));
  expect(report.clusterId).not.toBe(oldId);
  expect(await token()).not.toBe(oldToken);
  expect((await kubeObject('node/h1')).spec.podCIDR).toMatch(/^10\.50\./);
  expect(report.addOns).toMatchObject(
    ['cilium', 'cert-manager', 'ingress', 'load-balancer', 'tun-device'].map((name) => ({ name, health: 'healthy' })),
  );
  expect(await kubectl('get --namespace kube-system daemonset/tun-device-plugin')).toContain('tun-device-plugin');
  expect(await kubectl('get secret other --ignore-not-found')).toBe('');
  expect(await secretData('secret/site', 'tls.crt')).toBe('issued');
  expect(await secretData('--namespace cert-manager secret/letsencrypt-prod-account', 'tls.key')).toBe('account');
  expect(await kubectl('get storageclasses --output name')).toBe('');
});

chapter('ingress-vip needs no pool, and destroy takes the address off the host', async () => {
  expect(await httpGet('10.77.0.48')).toContain('Traefik');
  await expectExit(0, 'destroy', settings, confirming('homelab'));
  expect(await on('h1', 'ip -o address show to 10.77.0.48')).toBe('');
});
