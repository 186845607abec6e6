// A cluster that was made with talosctl alone.
import { mkdtempSync, readFileSync } from 'node:fs';
import { afterAll, expect } from '@jest/globals';
import { addressOf, eventually, VIP, wipeEverything } from './support/lab.ts';
import {
  clusterId,
  confirming,
  expectExit,
  KUBECONFIG,
  kubectl,
  kubeObject,
  readyNodes,
  up,
} from './support/product.ts';
import { story } from './support/story.ts';
import {
  bootTalos,
  KUBERNETES_VERSION,
  onTalos,
  registerSchematic,
  talosctl,
  TALOSCONFIG,
  WITHOUT_SSH,
} from './support/talos.ts';

const chapter = story();
const folder = mkdtempSync(`${process.env.HOME}/talos-`);
const [first, second] = ['h1', 'h4'].map(addressOf);
const sysctls = { machine: { sysctls: { 'vm.max_map_count': '262144' } } };
const vip = { apiVersion: 'v1alpha1', kind: 'Layer2VIPConfig', name: VIP, link: 'ens18' };
const noPodSecurity = { cluster: { apiServer: { admissionControl: { $patch: 'delete' } } } };

function inline(data: object) {
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mine' }, data };
  return { cluster: { inlineManifests: [{ name: 'mine', contents: JSON.stringify(configMap) }] } };
}

const forControlPlanes = [vip, noPodSecurity, inline({ changed: 'old', dropped: 'old', edited: 'old' })];
const environment = () => ({ ...WITHOUT_SSH, SECRETS: readFileSync(`${folder}/secrets.yaml`, 'utf8') });
const settings = (patches: object[], ofControlPlanes: object[]) => ({
  ...{ distribution: 'talos', 'control-planes': [first], workers: [second], 'api-vip': VIP, timeout: '2m' },
  ...{ 'pod-cidr': '10.244.0.0/16', 'service-cidr': '10.96.0.0/12' },
  talos: { secrets: { env: 'SECRETS' }, patches, 'control-planes': { patches: ofControlPlanes } },
});

async function makeByHand() {
  const installer = `factory.talos.dev/metal-installer/${await registerSchematic(['siderolabs/intel-ucode'])}:v1.12.5`;
  await talosctl(['gen', 'secrets', '--output-file', `${folder}/secrets.yaml`]);
  const generate = (type: string, output: string) =>
    talosctl([
      ...['gen', 'config', 'mine', `https://${VIP}:6443`, '--with-secrets', `${folder}/secrets.yaml`, '--force'],
      ...['--kubernetes-version', KUBERNETES_VERSION, '--install-image', installer],
      ...forControlPlanes.flatMap((patch) => ['--config-patch-control-plane', JSON.stringify(patch)]),
      ...['--config-patch', JSON.stringify(sysctls), '--output-types', type, '--output', output],
    ]);
  await generate('talosconfig', TALOSCONFIG);
  for (const [address, type] of [
    [first, 'controlplane'],
    [second, 'worker'],
  ]) {
    await generate(type, `${folder}/${type}.yaml`);
    await talosctl(['apply-config', '--insecure', '--nodes', address, '--file', `${folder}/${type}.yaml`]);
  }
  await eventually(() => onTalos(first, 'bootstrap'));
  await onTalos(first, 'kubeconfig', KUBECONFIG, '--merge=false', '--force');
  await eventually(async () => expect(await readyNodes()).toHaveLength(2));
}

afterAll(wipeEverything);

chapter('it is adopted with its VIP, neither loses nor gains a setting, and keeps its image', async () => {
  await wipeEverything();
  await bootTalos(['h1', 'h4']);
  const onWorker = { distribution: 'talos', 'control-planes': [first], 'api-vip': second };
  expect((await expectExit(3, 'preview', onWorker, WITHOUT_SSH)).errors).toMatch(/^api-vip: \S+ is taken/m);
  await makeByHand();
  const standing = async () => [
    await clusterId(),
    await readyNodes(),
    await onTalos(second, 'get', 'extensions'),
    await onTalos(first, 'read', '/proc/sys/kernel/random/boot_id'),
  ];
  const before = await standing();

  const env = environment();
  const { errors } = await expectExit(3, 'up', settings([], []), confirming('homelab', env));
  expect(errors).toContain('machine.sysctls.vm.max_map_count');
  expect(errors).toMatch(/defaults would add:\s+cluster.apiServer.admissionControl/);
  const stated = settings([sysctls], forControlPlanes);
  expect((await expectExit(3, 'up', stated, env)).errors).toMatch(/confirm: homelab$/);
  await up(stated, confirming('homelab', env));
  expect(await standing()).toEqual(before);
  expect((await up(stated, env)).steps).toEqual([]);
});

chapter('a patch to kube-proxy or to an inline manifest reaches the cluster, and an edit by hand stays', async () => {
  await kubectl('patch configmap/mine --patch {"data":{"edited":"by-hand"}}');
  const proxy = { cluster: { proxy: { extraArgs: { 'metrics-bind-address': '0.0.0.0:10249' } } } };
  const changed = settings([sysctls], [vip, noPodSecurity, proxy, inline({ changed: 'new', edited: 'old' })]);
  await up(changed, environment());
  expect((await kubeObject('configmap/mine')).data).toEqual({ changed: 'new', edited: 'by-hand' });
  expect(await kubectl('get daemonset/kube-proxy --namespace kube-system --output yaml')).toContain(
    '--metrics-bind-address=0.0.0.0:10249',
  );
  expect((await expectExit(0, 'preview', changed, environment())).steps).toEqual([]);
});
