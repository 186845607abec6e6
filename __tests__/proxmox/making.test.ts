import { expect, test } from '@jest/globals';
import { configOf, idsOn, RUNNER_KEY, site } from './site.ts';

const downloads = (calls: { path: string }[]) => calls.filter(({ path }) => path.endsWith('/download-url'));

test('a VM is made as it is set, and then differs in nothing', async () => {
  const { pve, begin, have } = await site();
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
  await have('create', { vm });
  const made = await configOf(pve);
  expect(made).toMatchObject({ name: 'cp-1', cores: 3, onboot: 0, ipconfig0: 'ip=192.0.2.11/24,gw=192.0.2.1' });
  expect(made.scsi0.split(',')).toEqual(expect.arrayContaining(['discard=on', 'ssd=1', 'size=40G']));
  expect(made.net0).toBe('virtio=BC:24:11:00:00:21,bridge=vmbr0,tag=20');
  expect(made.tags).toBe('homelab-k8s.homelab;k8s');
  expect(decodeURIComponent(made.sshkeys)).toBe(RUNNER_KEY);
  expect(await begin({ vm })).toMatchObject({ states: ['on'], differences: [] });
});

test('VMs are made together around a stranger, with one download for each host and no clash of locks', async () => {
  const { pve, shed, calls, have } = await site(['shed'], { timing: { diskWork: 30, lockTimeout: 5 } });
  await pve.addVm(101);
  await have('create', { count: 5 });
  expect([idsOn(pve), idsOn(shed)]).toEqual([
    [100, 101, 102, 103],
    [100, 101],
  ]);
  expect(downloads(calls)).toHaveLength(2);
  expect(pve.node.tasks.filter(({ outcome }) => outcome === 'error')).toEqual([]);
});

test('a shared storage gets the image once', async () => {
  const nas = { type: 'nfs' as const, content: ['images', 'import'], total: 2 ** 40, shared: true };
  const { pve, calls, have } = await site(['attic'], { cluster: 'home', storages: { nas } });
  await have('create', { count: 2, vm: { storage: 'nas', 'image-storage': 'nas' } });
  expect([idsOn(pve), downloads(calls).length]).toEqual([[100, 101], 1]);
});

test('lock time-outs are tried again, and a warning is passed on', async () => {
  const { pve, begin } = await site();
  pve.faults.nextTasks('qmcreate', 'lock-timeout');
  pve.faults.nextCalls(/^PUT .*config$/, 'lock-timeout');
  pve.faults.nextTasks('qmstart', { warning: 'no efidisk configured' });
  const { all, log } = await begin();
  await all('create');
  expect(log.join('\n')).toMatch(/the task qmstart on pve says: WARN.*no efidisk configured/);
  expect([idsOn(pve), (await begin()).states]).toEqual([[100], ['on']]);
});

test("a failed task's log is shown", async () => {
  const { pve, have } = await site();
  pve.faults.nextTasks('qmcreate', { error: 'unable to create VM', log: ['qemu-img: I/O error'] });
  await expect(have('create')).rejects.toThrow(/qmcreate on pve failed: unable to create VM[^]*qemu-img: I\/O error/);
});

test('after a lost reply, the next run waits for the task and finishes that VM as it is set by then', async () => {
  const { pve, begin, have } = await site();
  pve.faults.nextTasks('qmcreate', { delay: 200 });
  pve.faults.nextCalls(/^POST .*qemu$/, 'lose-reply');
  await expect(have('create')).rejects.toThrow();
  const next = await begin({ address: '192.0.2.12' });
  expect(next.states).toEqual(['unfinished']);
  await next.all('create');
  expect(idsOn(pve)).toEqual([100]);
  expect(await begin({ address: '192.0.2.12' })).toMatchObject({ states: ['on'], differences: [] });
});

test('a half-made VM that its host has started is not taken for empty when it is next off', async () => {
  const { pve, begin, have } = await site();
  pve.faults.nextTasks('resize', { error: 'cut off' });
  await expect(have('create')).rejects.toThrow('cut off');
  await pve.api('POST', 'qemu/100/status/start');
  await have('adjust');
  await pve.api('POST', 'qemu/100/status/stop');
  expect(await begin()).toMatchObject({ states: ['off'], differences: [] });
});

test('a clone that was cut off is finished, and tells its lease', async () => {
  const { pve, begin, have } = await site();
  await pve.addTemplate(9000);
  const template = await configOf(pve, 9000);
  const wanted = { address: 'dhcp', vm: { template: 9000, subnet: '10.77.0.0/24' } };
  pve.faults.nextCalls(/^POST .*config$/, { status: 500, message: 'cut off' });
  await expect(have('create', wanted)).rejects.toThrow('cut off');
  await have('create', wanted);
  expect((await begin(wanted)).machines).toMatchObject([{ state: 'on', address: '10.77.0.100', differences: [] }]);
  expect([idsOn(pve), await configOf(pve, 9000)]).toEqual([[100, 9000], template]);
});
