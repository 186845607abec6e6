// A cluster that was made with talosctl alone.
import { mkdtempSync, readFileSync } from 'node:fs';
import { afterAll, expect, test } from '@jest/globals';
import { addressOf, eventually, wipeEverything } from './support/lab.ts';
import { clusterId, confirming, expectExit, KUBECONFIG, readyNodes, up } from './support/product.ts';
import {
  bootTalos,
  KUBERNETES_VERSION,
  onTalos,
  registerSchematic,
  talosctl,
  TALOSCONFIG,
  WITHOUT_SSH,
} from './support/talos.ts';

const folder = mkdtempSync(`${process.env.HOME}/talos-`);
const [first, second] = ['h1', 'h4'].map(addressOf);
const sysctls = { machine: { sysctls: { 'vm.max_map_count': '262144' } } };

async function makeByHand() {
  const installer = `factory.talos.dev/metal-installer/${await registerSchematic(['siderolabs/intel-ucode'])}:v1.12.5`;
  await talosctl(['gen', 'secrets', '--output-file', `${folder}/secrets.yaml`]);
  const generate = (type: string, output: string) =>
    talosctl([
      ...['gen', 'config', 'mine', `https://${first}:6443`, '--with-secrets', `${folder}/secrets.yaml`, '--force'],
      ...['--kubernetes-version', KUBERNETES_VERSION, '--install-image', installer],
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

test('it is adopted with its secrets and consent, loses no setting, and keeps its image', async () => {
  await wipeEverything();
  await bootTalos(['h1', 'h4']);
  await makeByHand();
  const standing = async () => [
    await clusterId(),
    await readyNodes(),
    await onTalos(second, 'get', 'extensions'),
    await onTalos(first, 'read', '/proc/sys/kernel/random/boot_id'),
  ];
  const before = await standing();

  const env = { ...WITHOUT_SSH, SECRETS: readFileSync(`${folder}/secrets.yaml`, 'utf8') };
  const settings = (patches: object[]) => ({
    ...{ distribution: 'talos', 'control-planes': [first], workers: [second], timeout: '2m' },
    ...{ 'pod-cidr': '10.244.0.0/16', 'service-cidr': '10.96.0.0/12' },
    talos: { secrets: { env: 'SECRETS' }, patches },
  });
  expect((await expectExit(3, 'up', settings([]), confirming('homelab', env))).errors).toContain(
    'machine.sysctls.vm.max_map_count',
  );
  expect((await expectExit(3, 'up', settings([sysctls]), env)).errors).toMatch(/confirm: homelab$/);
  await up(settings([sysctls]), confirming('homelab', env));
  expect(await standing()).toEqual(before);
  expect((await up(settings([sysctls]), env)).steps).toEqual([]);
});
