import { writeFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import { contentsOf, on, STATE, touches, useEmptyHosts } from '../support/lab.ts';
import { kubectl, kubeObject, readyNodes, up } from '../support/product.ts';
import { chapter, env, expectNoSecretIn, httpGet, MANIFESTS, revisions, settings } from './cluster.ts';

const ADD_ONS =
  'cilium longhorn local-path nfs cert-manager ingress load-balancer tun-device secrets flux hello manifests'.split(
    ' ',
  );

// The Middleware needs Traefik's CRDs, and the first ConfigMap needs the Namespace of the last file.
const FILES = {
  'a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: mine, namespace: apps}\ndata: {a: b}\n',
  'b.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: temporary}\n',
  'c.yaml': 'apiVersion: traefik.io/v1alpha1\nkind: Middleware\nmetadata: {name: compress}\nspec: {compress: {}}\n',
  'd.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: edited}\ndata: {a: b}\n',
  'z.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: {name: apps}\n',
};

chapter('one up installs every add-on, and no secret reaches the log, the report or the state in clear', async () => {
  await useEmptyHosts(['h1']);
  for (const [name, text] of Object.entries(FILES)) writeFileSync(`${MANIFESTS}/${name}`, text);

  const { report, steps, log, json } = await up(settings, env);
  expect(steps).toEqual(expect.arrayContaining(['prepare h1', ...ADD_ONS.map((name) => `install ${name}`)]));
  expect(report.addOns.map(({ name, health }: Record<string, string>) => `${name} ${health}`)).toEqual(
    ADD_ONS.map((name) => `${name} healthy`),
  );
  expect(report.addOns).toContainEqual({ name: 'longhorn', version: '1.12.1', health: 'healthy' });
  expect(await readyNodes()).toEqual(['h1']);
  expectNoSecretIn(log + json + contentsOf(STATE));

  expect((await kubectl('get storageclasses')).match(/^\S+(?= \(default\))/gm)).toEqual(['longhorn']);
  expect((await kubeObject('storageclass/longhorn')).parameters.numberOfReplicas).toBe('1');
  expect(await kubeObject('storageclass/nas')).toMatchObject({
    reclaimPolicy: 'Retain',
    allowVolumeExpansion: true,
    mountOptions: ['nfsvers=4.1'],
  });
  expect((await kubeObject('clusterissuer/letsencrypt-staging')).spec.acme.solvers[0].dns01.cloudflare).toBeDefined();
  expect(
    await on('h1', 'command -v iscsiadm mount.nfs; systemctl is-enabled iscsid; cat /etc/multipath/conf.d/*'),
  ).toMatch(/iscsiadm[^]*enabled[^]*blacklist/);
});

chapter('a Service answers on its pool address, and Traefik on an address that no other Service can take', async () => {
  expect(await httpGet('10.77.0.50')).toBe('one');
  expect(await httpGet('10.77.0.49')).toContain('Traefik');
  await expect(
    kubectl('annotate --namespace web service/hello --overwrite kube-vip.io/loadbalancerIPs=10.77.0.49'),
  ).rejects.toThrow('only Traefik may have');
  await expect(
    kubectl('annotate --namespace kube-system service/traefik --overwrite kube-vip.io/loadbalancerIPs=10.77.0.55'),
  ).rejects.toThrow("Traefik's address is ingress-vip");
});

chapter('a second up changes nothing', async () => {
  const before = [await revisions(), await touches(['h1'])];
  const { report, findings } = await up(settings, env);
  expect(report).toMatchObject({ changed: false, steps: [] });
  expect([await revisions(), await touches(['h1'])]).toEqual(before);
  expect(findings).toMatch(/h1: iscsid is not running/);
});
