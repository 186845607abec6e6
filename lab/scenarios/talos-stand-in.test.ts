// Runs a cluster on the stand-in for Talos with talosctl alone, as Talos's documentation describes.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { addressOf, eventually, execute, lab, USUAL_CLUSTER_IS_UP, VIP, wipeEverything } from './support/lab.ts';
import { reachableAt, startProxmox } from './support/proxmox.ts';
import { story } from './support/story.ts';
import {
  bootTalos,
  expectMaintenance,
  FACTORY,
  KUBERNETES_VERSION,
  readInMaintenance,
  registerSchematic,
  specsIn,
  talosctl,
} from './support/talos.ts';

const folder = mkdtempSync(`${tmpdir()}/talos-`);
const names = { h1: 'first', h2: 'second', h3: 'worker' };
type Host = keyof typeof names;

/** Through the first control plane, which passes each call on. */
const on = (host: Host, ...args: string[]) =>
  talosctl(['--endpoints', addressOf('h1'), '--nodes', addressOf(host), ...args], `${folder}/talosconfig`);
const read = async (host: Host, ...resource: string[]) => specsIn(await on(host, 'get', ...resource, '--output=json'));
const patch = (host: Host, change: object, ...options: string[]) =>
  on(host, 'patch', 'machineconfig', '--patch', JSON.stringify(change), ...options);
const kubectl = (...args: string[]) =>
  execute('kubectl', [`--kubeconfig=${folder}/kubeconfig`, '--request-timeout=10s', ...args]);

function install(host: Host, ...changes: object[]) {
  const document = (kind: string, fields: object) => ({ apiVersion: 'v1alpha1', kind, ...fields });
  const mac = `02:77:00:00:00:0${(10 + Number(host[1])).toString(16)}`;
  const controlPlane = [
    document('LinkAliasConfig', { name: 'net0', selector: { match: `mac(link.permanent_addr) == "${mac}"` } }),
    document('LinkConfig', {
      name: 'net0',
      addresses: [{ address: `${addressOf(host)}/24` }],
      routes: [{ gateway: '10.77.0.1' }],
    }),
    document('Layer2VIPConfig', { name: VIP, link: 'net0' }),
  ];
  const patches = [
    document('HostnameConfig', { hostname: names[host], auto: 'off' }),
    ...(host === 'h3' ? [] : controlPlane),
    ...changes,
  ];
  return talosctl([
    ...['apply-config', '--insecure', '--nodes', addressOf(host)],
    ...['--file', `${folder}/${host === 'h3' ? 'worker' : 'controlplane'}.yaml`],
    ...patches.flatMap((change) => ['--config-patch', JSON.stringify(change)]),
  ]);
}

async function etcdMembers() {
  const rows = (await on('h1', 'etcd', 'members')).split('\n').slice(1);
  return rows
    .map((row) => row.split(/\s+/))
    .map(([, , name, , , learner]) => (learner === 'true' ? 'a learner' : name));
}

async function readyNodes() {
  const rows = (await kubectl('get', 'nodes', '--no-headers')).split('\n');
  return rows.map((row) => row.split(/\s+/)).flatMap(([name, status]) => (status === 'Ready' ? [name] : []));
}

const etcdAwaitsBootstrap = () =>
  eventually(async () => {
    const services = await on('h1', 'services');
    expect(services).toMatch(/etcd +Preparing/);
    expect(services).toMatch(/cri +Running +OK/);
  });

beforeAll(async () => {
  rmSync(USUAL_CLUSTER_IS_UP, { force: true });
  await lab(['power-off', 'h4', 'h5']);
  await bootTalos(Object.keys(names));
  const options = ['--kubernetes-version', KUBERNETES_VERSION, '--output', folder];
  await talosctl(['gen', 'config', 'lab', `https://${VIP}:6443`, ...options]);
});

afterAll(async () => {
  rmSync(folder, { recursive: true });
  await wipeEverything();
});

const chapter = story();

chapter('a machine in maintenance mode shows its disks, and has neither SSH nor a version', async () => {
  const address = addressOf('h1');
  expect((await readInMaintenance(address, 'disks')).sda).toMatchObject({ dev_path: '/dev/sda', readonly: false });
  await expect(talosctl(['version', '--insecure', '--nodes', address])).rejects.toThrow('Unimplemented');
  await expect(execute('bash', ['-c', `: </dev/tcp/${address}/22`])).rejects.toThrow('Connection refused');
});

chapter('it refuses a configuration that is invalid or fits none of its disks', async () => {
  await expect(install('h1', { machine: { network: { hostname: 'twice' } } })).rejects.toThrow(
    'static hostname is already set',
  );
  await expect(install('h1', { machine: { install: { diskSelector: { size: '> 1TB' } } } })).rejects.toThrow(
    'no disks matched',
  );
});

chapter('configured nodes want a certificate, and wait for the bootstrap of a control plane', async () => {
  await Promise.all([install('h1'), install('h3')]);
  await etcdAwaitsBootstrap();
  await expect(readInMaintenance(addressOf('h1'), 'disks')).rejects.toThrow('code = Unavailable');
  await eventually(() => expect(on('h3', 'bootstrap')).rejects.toThrow('only be performed on a control plane'));
});

chapter('after one bootstrap the others join, and all are Ready through the VIP', async () => {
  await on('h1', 'bootstrap');
  await eventually(etcdMembers);
  await expect(on('h1', 'bootstrap')).rejects.toThrow('etcd data directory is not empty');
  await on('h1', 'kubeconfig', `${folder}/kubeconfig`);
  await install('h2');
  await eventually(async () => expect((await etcdMembers()).sort()).toEqual(['first', 'second']));
  expect(await on('h1', 'health', '--wait-timeout=3m')).toContain('all k8s nodes to report schedulable: OK');
  expect(await kubectl('config', 'view')).toContain(`server: https://${VIP}:6443`);
  expect(await readyNodes()).toEqual(['first', 'second', 'worker']);
});

chapter('Pod Security refuses a privileged pod', async () => {
  const pod = kubectl('run', 'risky', '--image=localhost/busybox:lab', '--privileged');
  await expect(pod).rejects.toThrow('violates PodSecurity "baseline:latest"');
});

chapter('a label takes effect at once, and a variable would need a reboot', async () => {
  const variable = { machine: { env: { SHELF: 'top' } } };
  expect(await patch('h3', variable, '--dry-run')).toMatch(/with a reboot[^]*\n\+ +SHELF: top/);
  await expect(patch('h3', variable, '--mode=no-reboot')).rejects.toThrow("can't be applied in immediate mode");
  expect(await patch('h3', { machine: { nodeLabels: { shelf: 'top' } } })).toContain('without a reboot');
  await eventually(async () =>
    expect(await kubectl('get', 'nodes', '-l', 'shelf=top', '-o', 'name')).toBe('node/worker'),
  );
});

chapter('an upgrade brings the version and extensions of its installer, but never to one of two members', async () => {
  const schematic = await registerSchematic(['siderolabs/qemu-guest-agent']);
  // The ID in the Image Factory's documentation.
  expect(schematic).toBe('ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515');
  const image = `--image=factory.talos.dev/metal-installer/${schematic}:v1.12.7`;
  await expect(on('h2', 'upgrade', image)).rejects.toThrow('insufficient to maintain quorum');
  await on('h3', 'upgrade', image, '--timeout=3m');
  expect(await read('h3', 'version')).toEqual({ version: { version: 'v1.12.7' } });
  expect(Object.values(await read('h3', 'extensions'))).toMatchObject([
    { metadata: { name: 'qemu-guest-agent' } },
    { metadata: { name: 'schematic', version: schematic } },
  ]);
  await eventually(async () => expect(await readyNodes()).toContain('worker'));
});

chapter('a reset takes a control plane out of etcd, and back to maintenance mode', async () => {
  await on('h2', 'reset', '--reboot', '--system-labels-to-wipe=STATE,EPHEMERAL', '--timeout=3m');
  await expectMaintenance(addressOf('h2'));
  expect(await etcdMembers()).toEqual(['first']);
});

chapter('a snapshot brings the cluster back after its last member lost its data', async () => {
  await eventually(() => kubectl('create', 'configmap', 'kept'));
  await on('h1', 'etcd', 'snapshot', `${folder}/snapshot`);
  await kubectl('create', 'configmap', 'lost');
  await on('h1', 'reset', '--graceful=false', '--reboot', '--system-labels-to-wipe=EPHEMERAL', '--wait=false');
  await etcdAwaitsBootstrap();
  await on('h1', 'bootstrap', `--recover-from=${folder}/snapshot`);
  const maps = await eventually(() => kubectl('get', 'configmaps', '-o', 'name'));
  expect(maps).toContain('configmap/kept');
  expect(maps).not.toContain('configmap/lost');
});

test("a VM from the factory's image waits at its cloud-init address, and needs no install disk", async () => {
  const address = '10.77.0.41';
  await lab(['power-off', ...Object.keys(names)]);
  const proxmox = await startProxmox(['pve'], { timing: { diskWork: 0 } });
  try {
    const { pve } = proxmox.hosts;
    const url = `${FACTORY}/image/${await registerSchematic([])}/v1.12.5/nocloud-amd64.qcow2`;
    await pve.api('POST', 'storage/local/download-url', { url, content: 'import', filename: 'talos.qcow2' });
    await pve.addVm(100, { ...reachableAt(address), scsi0: 'local-lvm:0,import-from=local:import/talos.qcow2' });
    await pve.api('POST', 'qemu/100/status/start');
    await expectMaintenance(address);
    const { systeminformation } = await readInMaintenance(address, 'systeminformation');
    const { smbios1 } = await pve.api<{ smbios1: string }>('GET', 'qemu/100/config');
    expect(systeminformation).toMatchObject({ uuid: smbios1.replace('uuid=', '') });

    const noDisk = JSON.stringify({ machine: { install: { disk: '/dev/none' } } });
    await talosctl(['apply-config', '-i', '-n', address, '-f', `${folder}/controlplane.yaml`, '-p', noDisk]);
    const version = await eventually(() =>
      talosctl(['-e', address, '-n', address, 'version'], `${folder}/talosconfig`),
    );
    expect(version).toMatch(/Server:[^]*Tag: +v1\.12\.5/);
  } finally {
    await proxmox.stop();
  }
});
