// A cluster on VMs that the tool makes, on two separate hosts, from nothing to nothing. The tests build on one another.
import { afterAll, beforeAll, expect } from '@jest/globals';
import { contentsOf, eventually, loseState, STATE, VIP, wipeEverything } from './support/lab.ts';
import {
  begin,
  clusterId,
  confirming,
  expectDrift,
  expectExit,
  expectNoDrift,
  kubectl,
  kubeObject,
  readyNodes,
  up,
} from './support/product.ts';
import {
  GATEWAY,
  IMAGES,
  inVm,
  privilegesTo,
  reachableAt,
  startProxmox,
  SUBNET,
  type Proxmox,
} from './support/proxmox.ts';
import { story } from './support/story.ts';

const chapter = story();
const NODES = ['cp-1', 'cp-2', 'cp-3', 'worker-1', 'worker-2'];
const CSI_VOLUME = 'local-lvm:vm-9999-pvc-photos';

let proxmox: Proxmox<'pve' | 'shed'>;
let env: Record<string, string>;
let stranger: string;
const workers = {
  name: 'worker',
  count: 2,
  address: 'dhcp',
  proxmox: { template: 9000, cores: 1, memory: '1GiB', disk: '8G' },
};

const hosts = () => Object.values(proxmox.hosts);
const ours = () =>
  hosts()
    .flatMap((host) => [...host.cluster.vms.values()].map(({ id, config }) => ({ host, id, config })))
    .filter(({ host, id }) => id !== 9000 && !(host.name === 'pve' && id === 100));
const placements = () =>
  ours()
    .map(({ host, config }) => `${config.name} on ${host.name}`)
    .sort();
const vm = (name: string) => ours().filter(({ config }) => config.name === name)[0];
const strangerNow = async () =>
  JSON.stringify([
    await proxmox.hosts.pve.api('GET', 'qemu/100/config'),
    await inVm(proxmox.hosts.pve, 100, 'stat -c %Y /proc/1'),
  ]);

function settings() {
  const entry = ({ name, url, ca }: (typeof proxmox.hosts)['pve']) => ({
    ...{ url, ca, token: { env: `${name}_vms` } },
    ...{ 'cloud-controller-token': { env: `${name}_ccm` }, 'csi-token': { env: `${name}_csi` } },
  });
  return {
    'control-planes': [{ name: 'cp', count: 3, address: '10.77.0.31', proxmox: { 'vm-id': 201 } }],
    workers: [workers],
    'api-vip': VIP,
    timeout: '3m',
    proxmox: {
      hosts: Object.fromEntries(hosts().map((host) => [host.name, entry(host)])),
      defaults: { image: IMAGES.withoutAgent, subnet: SUBNET, gateway: GATEWAY },
      'cloud-controller': true,
      csi: true,
    },
  };
}

const run = (confirm = '') => up(settings(), confirming(confirm, env));

beforeAll(async () => {
  await wipeEverything();
  proxmox = await startProxmox(['pve', 'shed']);
  env = Object.fromEntries(
    hosts().flatMap((host) => [
      [`${host.name}_vms`, host.token],
      [`${host.name}_ccm`, host.addToken('ccm', privilegesTo.runCloudController)],
      [`${host.name}_csi`, host.addToken('csi', privilegesTo.runCsi)],
    ]),
  );
  await Promise.all(hosts().map((host) => host.addTemplate(9000)));
  await proxmox.hosts.pve.addVm(100, { name: 'worker-1', ...reachableAt('10.77.0.40') });
  await proxmox.hosts.pve.api('POST', 'qemu/100/status/start');
  stranger = await strangerNow();
});

afterAll(() => proxmox.stop());

chapter(
  'after a run that was killed while VMs were being made, up gives 3+2 Ready nodes, and no VM too many',
  async () => {
    expect((await expectExit(0, 'preview', settings(), env)).steps).toEqual(
      expect.arrayContaining([...NODES.map((name) => `create ${name}`), 'found cp-1', 'install proxmox-csi']),
    );
    expect(ours()).toEqual([]);

    const held = [proxmox.hosts.pve.faults.holdTasks('qmclone', 1), proxmox.hosts.shed.faults.holdTasks('qmcreate', 1)];
    const killed = begin('up', settings(), env);
    await Promise.race([Promise.all(held.map(({ reached }) => reached)), killed.ended]);
    killed.killGroup();
    expect((await killed.ended).errors).toBe('');

    const next = begin('up', settings(), env);
    await next.says('== Survey');
    for (const { release } of held) release();
    const { status, errors, log, json, findings } = await next.ended;
    expect({ status, errors }).toEqual({ status: 0, errors: '' });
    expect(await readyNodes()).toEqual(NODES);
    expect(placements()).toEqual(['cp-1 on pve', 'cp-2 on shed', 'cp-3 on pve', 'worker-1 on pve', 'worker-2 on shed']);
    expect(findings).toMatch(/cp-1 and cp-3 are on pve, so etcd loses its quorum/);
    expect(proxmox.calls.filter(({ path }) => path.endsWith('download-url'))).toHaveLength(2);

    const written = log + json + contentsOf(STATE);
    expect(Object.values(env).filter((token) => written.includes(token.split('=')[1]))).toEqual([]);
    expect(await kubeObject('node/cp-2')).toMatchObject({
      metadata: { labels: { 'topology.kubernetes.io/region': 'shed' } },
      spec: { providerID: 'proxmox://shed/202' },
    });
    expect(await kubectl('get storageclasses')).toContain('proxmox (default)');
    expect(
      await inVm(proxmox.hosts.pve, vm('worker-1').id, 'journalctl --unit k3s-agent; systemctl is-active k3s-agent'),
    ).toMatch(/has the taint node.cloudprovider.kubernetes.io\/uninitialized[^]*^active$/m);
  },
);

chapter('a second up changes nothing, and there is no drift', async () => {
  const before = proxmox.calls.length;
  expect((await run()).report).toMatchObject({ changed: false, steps: [] });
  await eventually(() => expectNoDrift(settings(), env));
  expect(proxmox.calls.slice(before).filter(({ method }) => method !== 'GET')).toEqual([]);
});

chapter('VMs that were stopped, resized or deleted by hand are drift; up heals them, and grows a group', async () => {
  const [deleted, stopped, resized, id] = [vm('cp-3'), vm('worker-1'), vm('worker-2'), await clusterId()];
  await deleted.host.api('POST', `qemu/${deleted.id}/status/stop`);
  await deleted.host.api('DELETE', `qemu/${deleted.id}`);
  await stopped.host.api('POST', `qemu/${stopped.id}/status/stop`);
  await resized.host.api('POST', `qemu/${resized.id}/config`, { cores: 4 });
  const { findings } = await expectExit(2, 'drift', settings(), env);
  expect(findings).toMatch(
    /^cp-3: its machine was deleted\nworker-1: VM \d+ on pve is stopped\nworker-2: a change of its cores is pending$/m,
  );

  workers.count = 3;
  const { steps } = await run();
  expect(steps).toEqual(
    expect.arrayContaining(['create cp-3', 'forget cp-3', 'join cp-3', 'adjust worker-2', 'join worker-3']),
  );
  expect(await readyNodes()).toEqual([...NODES, 'worker-3']);
  expect(await clusterId()).toBe(id);
  expect(vm('cp-3')).toMatchObject({ id: 203, config: { net0: deleted.config.net0 } });
  expect(vm('worker-1').id).toBe(stopped.id);
});

chapter("shrinking needs consent, deletes a VM after its node has left, and spares the CSI's volumes", async () => {
  const { host, id } = vm('worker-3');
  await host.api('POST', 'storage/local-lvm/content', { vmid: 9999, filename: CSI_VOLUME.split(':')[1], size: '1G' });
  await host.api('POST', `qemu/${id}/config`, { scsi1: CSI_VOLUME });
  workers.count = 2;
  expect((await expectExit(3, 'up', settings(), env)).errors).toMatch(/^worker-3: [^]*VM \d+ on pve, with its disks/);

  const { steps } = await run('worker-3');
  expect(steps.slice(-2)).toEqual(['forget worker-3', 'delete worker-3']);
  expect(placements()).toHaveLength(5);
  expect(JSON.stringify(await host.api('GET', 'storage/local-lvm/content'))).toContain(CSI_VOLUME);
});

chapter('a disk grows in place and never shrinks; memory changes node by node, drained', async () => {
  Object.assign(workers.proxmox, { memory: '2GiB', disk: '10G' });
  await expectDrift(settings(), env, [
    /^hosts up worker-\d: its (VM has memory 1 GiB, not 2|disk has 8 GiB, not 10) GiB$/,
  ]);
  const { steps } = await run();
  const inTurn = ['worker-1', 'worker-2'].flatMap((name) =>
    ['drain', 'resize', 'uncordon'].map((verb) => `${verb} ${name}`),
  );
  expect(steps.filter((step: string) => /^(drain|resize|uncordon)/.test(step))).toEqual(inTurn);
  expect(vm('worker-2').config).toMatchObject({ memory: '2048', scsi0: expect.stringContaining('size=10G') });

  workers.proxmox.disk = '8G';
  expect((await expectExit(3, 'up', settings(), env)).errors).toMatch(/^worker-1: .*a disk never shrinks/);
  workers.proxmox.disk = '10G';
});

chapter('rebuild gives fresh machines, one at a time, with the IDs that they had', async () => {
  const names = ['cp-2', 'worker-1'];
  const before = names.map((name) => structuredClone({ id: vm(name).id, uuid: vm(name).config.smbios1 }));
  await inVm(vm('worker-1').host, vm('worker-1').id, 'touch /root/left-behind');
  const { steps } = await expectExit(
    0,
    'rebuild',
    settings(),
    confirming(names.join(), { ...env, HOMELAB_K8S_NODES: names.join() }),
  );
  expect(steps.filter((step: string) => /^(delete|create|join)/.test(step))).toEqual(
    names.flatMap((name) => ['delete', 'create', 'join'].map((verb) => `${verb} ${name}`)),
  );
  expect(await readyNodes()).toEqual(NODES);
  expect(names.map((name) => vm(name).id)).toEqual(before.map(({ id }) => id));
  expect(before.filter(({ uuid }, index) => uuid === vm(names[index]).config.smbios1)).toEqual([]);
  expect(await inVm(vm('worker-1').host, vm('worker-1').id, 'ls /root')).toBe('');
});

chapter("destroy deletes them all, and a stranger's VM was untouched throughout", async () => {
  expect((await expectExit(3, 'destroy', settings(), env)).errors).toContain('VM 202 on shed, with its disks');
  await expectExit(0, 'destroy', settings(), confirming('homelab', env));
  expect(ours()).toEqual([]);
  expect(await strangerNow()).toBe(stranger);
  const toStranger = proxmox.calls.filter(
    ({ host, method, path }) => host === 'pve' && method !== 'GET' && /qemu\/100\b/.test(path),
  );
  expect(toStranger).toEqual([]);
});

chapter(
  'distribution: none makes machines only, although one host is down, and finds them again without state',
  async () => {
    const { proxmox: section } = settings();
    const bare = {
      distribution: 'none',
      'control-planes': [{ name: 'box', count: 2, address: '10.77.0.35' }],
      proxmox: { hosts: section.hosts, defaults: section.defaults },
      timeout: '1m',
    };
    await proxmox.hosts.shed.takeDown();
    expect((await expectExit(1, 'up', bare, env)).errors).toMatch(/^box-2: .*the Proxmox host shed does not answer/);
    expect(placements()).toEqual(['box-1 on pve']);

    await proxmox.hosts.shed.bringUp();
    loseState();
    const { report, steps } = await up(bare, env);
    expect(steps).toEqual(['create box-2']);
    expect(report.nodes[1]).toMatchObject({ name: 'box-2', address: '10.77.0.36', vm: { host: 'shed', id: '100' } });
    expect(await inVm(proxmox.hosts.shed, 'box-2', 'hostname; ls /usr/local/bin')).toBe('box-2');
  },
);
