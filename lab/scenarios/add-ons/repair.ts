import { rmSync } from 'node:fs';
import { expect } from '@jest/globals';
import { eventually, on } from '../support/lab.ts';
import { expectDrift, helm, kubectl, kubeObject, up } from '../support/product.ts';
import { pulumi } from '../support/pulumi.ts';
import {
  chapter,
  base,
  env,
  expectNoSecretIn,
  hello,
  listOf,
  MANIFESTS,
  nextRevision,
  revisions,
  settings,
} from './cluster.ts';

const EDITS = [
  'scale --namespace cert-manager deployment/cert-manager-webhook --replicas 0',
  'set image --namespace flux-system deployment/source-controller *=localhost/missing:lab',
  'delete --namespace web service/hello',
  'delete --namespace kube-system daemonset/tun-device-plugin',
  'patch --namespace flux-system secret/sops-age --patch {"stringData":{"age.agekey":"by-hand"}}',
  'patch clusterissuer/letsencrypt-prod --type merge --patch {"spec":{"acme":{"email":"you@example.org"}}}',
  'patch configmap/edited --patch {"data":{"a":"by-hand"}}',
  'patch configmap/edited --patch {"data":{"extra":"by-hand"}}',
  'label configmap/edited team=by-hand',
  // An autoscaler's change is no drift.
  'patch --namespace cert-manager deployment/cert-manager --field-manager kube-controller-manager --patch {"spec":{"replicas":2}}',
];
const ADDED_FIELD = /^add-ons manual manifests: ConfigMap edited has gained data.extra/;

const claim = { accessModes: ['ReadWriteMany'], storageClassName: 'nas' };
const BOUND_VOLUME = listOf(
  {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: 'photos' },
    spec: { ...claim, capacity: { storage: '1Gi' }, csi: { driver: 'nfs.csi.k8s.io', volumeHandle: 'a' } },
  },
  {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'photos', namespace: 'web' },
    spec: { ...claim, resources: { requests: { storage: '1Gi' } } },
  },
);

const ciliumAgent = () => kubectl('get pods --namespace kube-system --selector k8s-app=cilium --output name');

chapter('drift names each change made by hand, also inside a release, and shows no value', async () => {
  for (const edit of EDITS) await kubectl(edit);
  await helm('uninstall csi-driver-nfs --namespace kube-system');
  await helm('rollback local-path-provisioner 1 --namespace local-path-storage');
  await on('h1', 'dpkg --purge nfs-common');
  await kubectl('rollout status --namespace cert-manager deployment/cert-manager --request-timeout 0');
  await kubectl('wait clusterissuer/letsencrypt-prod --for condition=Ready --timeout 90s --request-timeout 0');

  const { log, json } = await expectDrift(settings, env, [
    /^hosts up h1: an add-on needs this done: install Longhorn's packages/,
    /^add-ons up cert-manager: Deployment cert-manager\/cert-manager-webhook differs in spec.replicas$/,
    /^add-ons up flux: Deployment flux-system\/source-controller differs in spec.template.spec.containers\[\S+\].image$/,
    /^add-ons manual flux: the pod flux-system\/source-controller-\S+ is not ready/,
    /^add-ons up hello: Service web\/hello was deleted/,
    /^add-ons up tun-device: DaemonSet kube-system\/tun-device-plugin was deleted/,
    /^add-ons up secrets: Secret flux-system\/sops-age differs in data.age.agekey$/,
    /^add-ons up cert-manager: ClusterIssuer letsencrypt-prod differs in spec.acme.email$/,
    /^add-ons up nfs: Release kube-system\/csi-driver-nfs was uninstalled by hand/,
    /^add-ons up local-path: Release \S+ was changed by hand/,
    /^add-ons up manifests: ConfigMap edited differs in data.a$/,
    ADDED_FIELD,
  ]);
  expectNoSecretIn(log + json);
  expect(log + json).not.toContain('by-hand');
});

chapter('one up repairs those changes, applies changed settings, and upgrades no other release', async () => {
  await kubectl('create --filename -', BOUND_VOLUME);
  const [before, oldAgent] = [await revisions(), await ciliumAgent()];
  Object.assign(base.cilium, { values: { encryption: { enabled: true, type: 'wireguard' } } });
  settings.nfs[0].path = '/mnt/tank/moved';
  settings.charts = [hello];
  rmSync(`${MANIFESTS}/b.yaml`);

  const { steps, log } = await up(settings, env);
  expectNoSecretIn(log);
  expect(steps).toEqual([
    'remove manifests',
    'remove theirs',
    'prepare h1',
    ...'cilium local-path nfs cert-manager tun-device secrets flux hello manifests'
      .split(' ')
      .map((name) => `update ${name}`),
  ]);
  expect(await revisions()).toEqual({
    ...before,
    cilium: nextRevision(before.cilium),
    'local-path-provisioner': nextRevision(before['local-path-provisioner']),
    'csi-driver-nfs': '1 deployed',
    theirs: undefined,
  });
  expect(await ciliumAgent()).not.toContain(oldAgent);
  expect((await kubeObject('storageclass/nas')).parameters.share).toBe('/mnt/tank/moved');
  expect((await kubeObject('--namespace web pvc/photos')).status.phase).toBe('Bound');
  expect(await kubectl('get configmap/temporary --ignore-not-found')).toBe('');
  expect(await kubeObject('configmap/edited')).toMatchObject({
    metadata: { labels: { team: 'by-hand' } },
    data: { a: 'b', extra: 'by-hand' },
  });
  await eventually(() => expectDrift(settings, env, [ADDED_FIELD]));
  await kubectl('patch configmap/edited --patch {"data":{"extra":null}}');
});

chapter('the state forgets what was removed', async () => {
  const { deployment } = JSON.parse(await pulumi('stack export --stack organization/homelab-k8s-platform/homelab'));
  const urns = deployment.resources.map(({ urn }: { urn: string }) => urn).join('\n');
  expect(urns).toContain('/hello');
  expect(urns).not.toMatch(/theirs|temporary/);
});
