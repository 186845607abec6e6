import { expect } from '@jest/globals';
import { eventually, loseState } from '../support/lab.ts';
import { confirming, expectExit, kubectl, up } from '../support/product.ts';
import { chapter, base, env, listOf, revisions, settings } from './cluster.ts';

const KEYS = 'longhorn nfs cert-manager load-balancer-pool ingress-vip traefik flux secrets charts manifests'.split(
  ' ',
);
const off = { ...base, ...Object.fromEntries(KEYS.map((key) => [key, false])) };

const longhornObject = (kind: string, name: string, spec: object) => ({
  apiVersion: 'longhorn.io/v1beta2',
  kind,
  metadata: { name, namespace: 'longhorn-system' },
  spec,
});

chapter('destroy lists a Longhorn volume among the losses', async () => {
  const objects = listOf(
    longhornObject('Volume', 'films', { numberOfReplicas: 1 }),
    longhornObject('Replica', 'films-1', { volumeName: 'films', nodeID: 'h1', healthyAt: '2026-01-01T00:00:00Z' }),
    longhornObject('Node', 'h1', { allowScheduling: true }),
  );
  await kubectl('create --filename -', objects);
  expect((await expectExit(3, 'destroy', settings, env)).errors).toContain('the Longhorn volume films');
});

chapter("turning add-ons off needs consent for a Namespace, storage and the objects of Traefik's CRDs", async () => {
  const { errors } = await expectExit(3, 'up', off);
  expect(errors).toMatch(/^manifests: this would be lost:\nNamespace apps$/m);
  expect(errors).toMatch(/^ingress: this would be lost:\nMiddleware compress$/m);
  expect(errors).toMatch(/^nfs: [^]*PersistentVolumeClaim web\/photos\nlonghorn: /m);
  expect(errors).toMatch(/confirm: manifests,ingress,nfs,longhorn$/);
});

chapter("with consent they are removed after a backup, also without state, and the user's data stays", async () => {
  loseState();
  const { report, steps } = await up(off, confirming('manifests,ingress,nfs,longhorn'));
  expect(steps[0]).toBe('backup homelab');
  expect(report.addOns).toMatchObject(['cilium', 'tun-device'].map((name) => ({ name, health: 'healthy' })));

  await eventually(async () => {
    expect(Object.keys(await revisions())).toEqual(['cilium']);
    expect(await kubectl('get crds')).not.toContain('traefik.io');
    expect(await kubectl('get storageclasses --no-headers')).toMatch(/^local-path \(default\)[^\n]*$/);
  });
  expect(await kubectl('get daemonsets,deployments,clusterissuers,secrets --all-namespaces')).not.toMatch(
    /vip-(services|cloud)|longhorn|letsencrypt|cloudflare|sops/,
  );
  expect(await kubectl('get crds')).toContain('certificates.cert-manager.io');
  expect(await kubectl('get pv/photos')).toContain('Bound');
  expect((await expectExit(0, 'preview', off)).steps).toEqual([]);
});
