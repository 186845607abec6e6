import { expect, test } from '@jest/globals';
import { configOf, guestOn, idsOn, RUNNER_KEY, startHosts } from './setup.ts';

const downloads = (calls: { path: string }[]) => calls.filter(({ path }) => path.endsWith('/download-url'));

test('a VM is created as the settings say, and then has no differences', async () => {
  const { pve, startRun, apply } = await startHosts();
  const config = {
    machine: 'q35',
    cpu: 'host',
    balloon: 0,
    net1: 'virtio,bridge=vmbr1',
    virtio1: 'local-lvm:8',
    tags: 'k8s',
  };
  const vm = {
    cores: 3,
    memory: '6GiB',
    disk: '40GiB',
    vlan: 20,
    mac: 'bc:24:11:00:00:21',
    'start-on-boot': false,
    config,
  };
  await apply('create', { vm });
  const made = await configOf(pve);
  expect(made).toMatchObject({ name: 'cp-1', cores: 3, onboot: 0, ipconfig0: 'ip=192.0.2.11/24,gw=192.0.2.1' });
  expect(made.scsi0.split(',')).toEqual(expect.arrayContaining(['discard=on', 'ssd=1', 'size=40G']));
  expect(made.net0).toBe('virtio=BC:24:11:00:00:21,bridge=vmbr0,tag=20');
  expect(made.tags).toBe('homelab-k8s.homelab;k8s');
  expect(decodeURIComponent(made.sshkeys)).toBe(RUNNER_KEY);
  expect(await startRun({ vm })).toMatchObject({ states: ['on'], differences: [] });
});

test('VMs are made together beside an unrelated VM, with one download for each host and no clash of locks', async () => {
  const { pve, shed, calls, apply } = await startHosts(['shed'], { timing: { diskWork: 30, lockTimeout: 5 } });
  await pve.addVm(101);
  await apply('create', { count: 5 });
  expect([idsOn(pve), idsOn(shed)]).toEqual([
    [100, 101, 102, 103],
    [100, 101],
  ]);
  expect(downloads(calls)).toHaveLength(2);
  expect(pve.node.tasks.filter(({ outcome }) => outcome === 'error')).toEqual([]);
});

test('a shared storage gets the image once', async () => {
  const nas = { type: 'nfs' as const, content: ['images', 'import'], total: 2 ** 40, shared: true };
  const { pve, calls, apply } = await startHosts(['attic'], { cluster: 'home', storages: { nas } });
  await apply('create', { count: 2, vm: { storage: 'nas', 'image-storage': 'nas' } });
  expect([idsOn(pve), downloads(calls).length]).toEqual([[100, 101], 1]);
});

test('lock time-outs are tried again, and a warning is passed on', async () => {
  const { pve, startRun } = await startHosts();
  pve.faults.nextTasks('qmcreate', 'lock-timeout');
  pve.faults.nextCalls(/^PUT .*config$/, 'lock-timeout');
  pve.faults.nextTasks('qmstart', { warning: 'no efidisk configured' });
  const { all, log } = await startRun();
  await all('create');
  expect(log.join('\n')).toMatch(/the task qmstart on pve says: WARN.*no efidisk configured/);
  expect([idsOn(pve), (await startRun()).states]).toEqual([[100], ['on']]);
});

test("a failed task's log is shown", async () => {
  const { pve, apply } = await startHosts();
  pve.faults.nextTasks('qmcreate', { error: 'unable to create VM', log: ['qemu-img: I/O error'] });
  await expect(apply('create')).rejects.toThrow(/qmcreate on pve failed: unable to create VM[^]*qemu-img: I\/O error/);
});

test('after a lost reply, the next run waits for the task and finishes that VM with the current settings', async () => {
  const { pve, startRun, apply } = await startHosts();
  pve.faults.nextTasks('qmcreate', { delay: 200 });
  pve.faults.nextCalls(/^POST .*qemu$/, 'lose-reply');
  await expect(apply('create')).rejects.toThrow();
  const next = await startRun({ address: '192.0.2.12' });
  expect(next.states).toEqual(['unfinished']);
  await next.all('create');
  expect(idsOn(pve)).toEqual([100]);
  expect(await startRun({ address: '192.0.2.12' })).toMatchObject({ states: ['on'], differences: [] });
});

test('a half-made VM that its host has started does not count as empty when it is next stopped', async () => {
  const { pve, startRun, apply } = await startHosts();
  pve.faults.nextTasks('resize', { error: 'cut off' });
  await expect(apply('create')).rejects.toThrow('cut off');
  await pve.api('POST', 'qemu/100/status/start');
  await apply('adjust');
  await pve.api('POST', 'qemu/100/status/stop');
  expect(await startRun()).toMatchObject({ states: ['off'], differences: [] });
});

test('a clone that was cut off is finished, and reports its DHCP address', async () => {
  const { pve, startRun, apply } = await startHosts();
  await pve.addTemplate(9000);
  const template = await configOf(pve, 9000);
  const wanted = { address: 'dhcp', vm: { template: 9000, subnet: '10.77.0.0/24' } };
  pve.faults.nextCalls(/^POST .*config$/, { status: 500, message: 'cut off' });
  await expect(apply('create', wanted)).rejects.toThrow('cut off');
  await apply('create', wanted);
  expect((await startRun(wanted)).machines).toMatchObject([{ state: 'on', address: '10.77.0.100', differences: [] }]);
  expect([idsOn(pve), await configOf(pve, 9000)]).toEqual([[100, 9000], template]);
});

const cloudInitDrivesIn = (config: object) =>
  Object.entries(config).flatMap(([key, value]) => (String(value).includes('-cloudinit') ? key : []));

test.each([
  ['the default machine', {}, 'scsi30'],
  ['q35', { machine: 'q35' }, 'scsi30'],
  ['q35 with a disk of its own in the last slot', { machine: 'q35', scsi30: 'local-lvm:1' }, 'scsi29'],
])('on %s, an image finds its cloud-init drive', async (_, config, slot) => {
  const { pve, apply } = await startHosts();
  await apply('create', { vm: { config } });
  expect(guestOn(pve)?.cloudInit?.keys).toEqual([RUNNER_KEY]);
  expect(cloudInitDrivesIn(await configOf(pve))).toEqual([slot]);
});

const VIRTIO_BOOT = { scsihw: 'lsi', scsi0: undefined, virtio0: 'local-lvm:0,import-from=local:import/for-9000.qcow2' };

test.each([
  ['keeps the drive of its template', {}, {}, 'ide2'],
  ['gets a drive that its template lacks', { ide2: undefined, tags: 'cloudinit' }, {}, 'scsi30'],
  ['without SCSI disks gets an IDE drive', { ...VIRTIO_BOOT, ide2: undefined }, {}, 'ide2'],
  ['of a q35 template gets a SCSI drive', { ...VIRTIO_BOOT, ide2: undefined, machine: 'q35' }, {}, 'scsi30'],
  ['that is made q35 has its IDE drive moved', { protection: 1 }, { machine: 'q35' }, 'scsi30'],
])('a clone %s, and finds it', async (_, template, config, slot) => {
  const { pve, apply } = await startHosts();
  await pve.addTemplate(9000, template);
  await apply('create', { vm: { template: 9000, config } });
  expect(guestOn(pve)?.cloudInit?.keys).toEqual([RUNNER_KEY]);
  expect(cloudInitDrivesIn(await configOf(pve))).toEqual([slot]);
});

test("the disk that grows is the one in the template's boot order", async () => {
  const { pve, apply } = await startHosts();
  await pve.addTemplate(9000, { virtio1: 'local-lvm:4', boot: 'order=virtio1' });
  await apply('create', { vm: { template: 9000, disk: '40GiB' } });
  expect(await configOf(pve)).toMatchObject({
    virtio1: expect.stringContaining('size=40G'),
    scsi0: expect.stringContaining('size=3G'),
  });
});

test('a VM that release 1.0.0 made keeps its cloud-init drive on ide2, and differs in nothing', async () => {
  const { pve, startRun, apply } = await startHosts();
  await pve.addVm(100, {
    name: 'cp-1',
    tags: 'homelab-k8s.homelab',
    cores: 2,
    memory: 4096,
    onboot: 1,
    agent: 0,
    machine: 'q35',
    ide2: 'local-lvm:cloudinit',
    ipconfig0: 'ip=192.0.2.11/24,gw=192.0.2.1',
    description: '{"format":1,"cluster":"homelab","name":"cp-1","id":100,"host":"pve","finished":true}',
  });
  await pve.api('PUT', 'qemu/100/resize', { disk: 'scsi0', size: '32G' });
  const config = { machine: 'q35' };
  expect(await startRun({ vm: { config } })).toMatchObject({ states: ['off'], differences: [] });
  await apply('resize', { vm: { config, cores: 4 } });
  expect(cloudInitDrivesIn(await configOf(pve))).toEqual(['ide2']);
});

test('a system that needs x86-64-v3 boots once config gives it that processor', async () => {
  const { pve, apply } = await startHosts();
  await pve.addTemplate(9000, {}, { kind: 'debian', agent: true, cpuLevel: 3 });
  await apply('create', { vm: { template: 9000 } });
  expect(guestOn(pve)).toBeUndefined();
  await apply('resize', { vm: { template: 9000, config: { cpu: 'x86-64-v3' } } });
  expect(guestOn(pve)?.cloudInit?.keys).toEqual([RUNNER_KEY]);
});

test("a clone keeps the options of its template's network card, and is protected only if config says so", async () => {
  const { pve, apply } = await startHosts();
  await pve.addTemplate(9000, { protection: 1, net0: 'e1000,bridge=vmbr1,tag=5,mtu=1400,firewall=1,link_down=1' });
  await apply('create', { vm: { template: 9000, mac: 'bc:24:11:00:00:21' } });
  expect((await configOf(pve)).net0).toBe('virtio=BC:24:11:00:00:21,bridge=vmbr0,firewall=1,mtu=1400');
  await apply('delete', { vm: { template: 9000 } });
  await apply('create', { vm: { template: 9000, config: { protection: 1 } } });
  expect(await configOf(pve)).toMatchObject({ protection: 1 });
});

test('a read that fails once is repeated, and one that keeps failing is reported', async () => {
  const { pve, startRun, apply } = await startHosts();
  const timedOut = { status: 596, message: 'Connection timed out' };
  pve.faults.nextCalls(/^GET .*storage$/, timedOut);
  pve.faults.nextCalls(/^GET .*current$/, 'lose-reply');
  await apply('create');
  pve.faults.nextCalls(/^GET .*storage$/, timedOut, Infinity);
  await expect((await startRun()).problems('delete')).rejects.toThrow('answered 596');
});

test("a datacenter that restricts tags must allow the cluster's tag", async () => {
  const { pve, apply } = await startHosts();
  pve.cluster.tagPolicy.allowed = [];
  await expect(apply('create')).rejects.toThrow("Sys.Modify for modifying tag 'homelab-k8s.homelab'");
  pve.cluster.tagPolicy.allowed = ['homelab-k8s.homelab'];
  await apply('create');
  expect(idsOn(pve)).toEqual([100]);
});
