// Sets up one node with talosctl alone, which checks the stand-in against Talos's documentation, and then adopts it.
import { copyFileSync, mkdtempSync, readFileSync } from 'node:fs';
import { beforeAll, expect } from '@jest/globals';
import { addressOf, eventually, execute, useEmptyHosts, VIP } from './support/lab.ts';
import { clusterId, confirming, expectExit, KUBECONFIG, readyNodes, up } from './support/product.ts';
import { story } from './support/story.ts';
import {
  bootTalos,
  KUBERNETES_VERSION,
  onTalos,
  readInMaintenance,
  registerSchematic,
  talosctl,
  TALOSCONFIG,
  WITHOUT_SSH,
} from './support/talos.ts';

const chapter = story();
const folder = mkdtempSync(`${process.env.HOME}/talos-`);
const address = addressOf('h1');
const PATCHES = [
  { machine: { sysctls: { 'vm.max_map_count': '262144' } } },
  { apiVersion: 'v1alpha1', kind: 'Layer2VIPConfig', name: VIP, link: 'ens18' },
  { cluster: { apiServer: { admissionControl: { $patch: 'delete' } } } },
];
/** What a cluster without workers needs, and what this tool's own patch does too. */
const TAKES_PODS = {
  machine: { nodeLabels: { 'node.kubernetes.io/exclude-from-external-load-balancers': { $patch: 'delete' } } },
  cluster: { allowSchedulingOnControlPlanes: true },
};

const settings = (talos: object) => ({
  distribution: 'talos',
  'control-planes': [address],
  'api-vip': VIP,
  'pod-cidr': '10.244.0.0/16',
  'service-cidr': '10.96.0.0/12',
  talos,
  timeout: '2m',
});

const install = (...patches: object[]) =>
  talosctl([
    'apply-config',
    '--insecure',
    `--nodes=${address}`,
    `--file=${folder}/controlplane.yaml`,
    ...patches.map((patch) => `--config-patch=${JSON.stringify(patch)}`),
  ]);

beforeAll(async () => {
  await useEmptyHosts([]);
  await bootTalos(['h1']);
});

chapter('in maintenance mode the stand-in shows its disks, and has neither SSH nor a version', async () => {
  expect((await readInMaintenance(address, 'disks')).sda).toMatchObject({ dev_path: '/dev/sda', readonly: false });
  await expect(talosctl(['version', '--insecure', '--nodes', address])).rejects.toThrow('Unimplemented');
  await expect(execute('bash', ['-c', `: </dev/tcp/${address}/22`])).rejects.toThrow('Connection refused');
});

chapter('the stand-in refuses a configuration that is invalid or matches none of its disks', async () => {
  const schematic = await registerSchematic(['siderolabs/qemu-guest-agent']);
  // The ID in the Image Factory's documentation.
  expect(schematic).toBe('ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515');
  await talosctl(['gen', 'secrets', '--output-file', `${folder}/secrets.yaml`]);
  const flags = [
    `--with-secrets=${folder}/secrets.yaml`,
    `--kubernetes-version=${KUBERNETES_VERSION}`,
    `--install-image=factory.talos.dev/metal-installer/${schematic}:v1.12.5`,
    `--output=${folder}`,
  ];
  await talosctl(['gen', 'config', 'mine', `https://${VIP}:6443`, ...flags]);
  copyFileSync(`${folder}/talosconfig`, TALOSCONFIG);

  await expect(install({ machine: { network: { hostname: 'twice' } } })).rejects.toThrow('hostname is already set');
  await expect(install({ machine: { install: { diskSelector: { size: '> 1TB' } } } })).rejects.toThrow(
    'no disks matched',
  );
});

chapter('once configured, the stand-in wants a client certificate, and takes exactly one bootstrap', async () => {
  await install(TAKES_PODS, ...PATCHES);
  await eventually(async () =>
    expect(await onTalos(address, 'services')).toMatch(/cri +Running +OK[^]*etcd +Preparing/),
  );
  await expect(readInMaintenance(address, 'disks')).rejects.toThrow('code = Unavailable');
  await onTalos(address, 'bootstrap');
  await onTalos(address, 'kubeconfig', KUBECONFIG, '--merge=false', '--force');
  await eventually(async () => expect(await readyNodes()).toHaveLength(1));
  await expect(onTalos(address, 'bootstrap')).rejects.toThrow('etcd data directory is not empty');
});

chapter("without the cluster's secrets, the node is refused", async () => {
  const { errors } = await expectExit(3, 'preview', settings({}), WITHOUT_SSH);
  expect(errors).toMatch(/this cluster's secrets do not open it/);
});

chapter('the node is adopted with its VIP, neither loses nor gains a setting, and keeps its image', async () => {
  const snapshot = () =>
    Promise.all([
      clusterId(),
      readyNodes(),
      onTalos(address, 'get', 'extensions'),
      onTalos(address, 'read', '/proc/sys/kernel/random/boot_id'),
    ]);
  const before = await snapshot();
  const env = { ...WITHOUT_SSH, SECRETS: readFileSync(`${folder}/secrets.yaml`, 'utf8') };
  const secrets = { env: 'SECRETS' };

  const { errors } = await expectExit(3, 'preview', settings({ secrets }), confirming('homelab', env));
  expect(errors).toContain('machine.sysctls.vm.max_map_count');
  expect(errors).toMatch(/defaults would add:\s+cluster.apiServer.admissionControl/);

  const complete = settings({ secrets, patches: PATCHES });
  await up(complete, confirming('homelab', env));
  expect(await snapshot()).toEqual(before);
  expect((await expectExit(0, 'preview', complete, env)).steps).toEqual([]);
});
