import { expect, test } from '@jest/globals';
import { configOf, idsOn, startHosts } from './setup.ts';

async function withOneVm() {
  const made = await startHosts();
  await made.apply('create');
  return made;
}

test('the disk and start-on-boot change while it runs; the rest takes a reboot; a disk never shrinks', async () => {
  const { pve, startRun, apply } = await withOneVm();
  const mac = /=([\w:]+),/.exec((await configOf(pve)).net0)?.[1];
  const live = { disk: '48GiB', 'start-on-boot': false };
  const vm = { ...live, cores: 4, memory: '8GiB', vlan: 7, config: { balloon: 0, net1: 'virtio,bridge=vmbr1' } };
  expect((await startRun({ vm: live })).differences).toMatchObject([{ effect: 'live' }, { effect: 'live' }]);
  await apply('adjust', { vm });
  expect((await startRun({ vm })).differences.map(({ effect }) => effect)).toEqual(Array(5).fill('reboot'));
  await apply('resize', { vm });
  expect(await startRun({ vm })).toMatchObject({ states: ['on'], differences: [] });
  expect(await configOf(pve)).toMatchObject({ cores: 4, balloon: 0, net0: `virtio=${mac},bridge=vmbr0,tag=7` });
  expect((await startRun({ vm: { ...vm, disk: '40GiB' } })).differences).toMatchObject([{ effect: 'impossible' }]);
});

test('a change that was made by hand and is still pending is reported, and reverted without a reboot', async () => {
  const { pve, startRun, apply } = await withOneVm();
  await pve.api('POST', 'qemu/100/config', { cores: 4 });
  expect((await startRun()).differences).toEqual([{ what: 'a change of its cores is pending', effect: 'live' }]);
  await apply('adjust');
  expect(await startRun()).toMatchObject({ states: ['on'], differences: [] });
});

test('a VM that was deleted by hand is missing, and its replacement gets the same ID and MAC address', async () => {
  const { pve, startRun, apply } = await withOneVm();
  const { net0 } = await configOf(pve);
  await pve.api('POST', 'qemu/100/status/stop');
  await pve.api('DELETE', 'qemu/100');
  expect((await startRun()).states).toEqual(['missing']);
  await apply('create');
  expect([idsOn(pve), (await configOf(pve)).net0]).toEqual([[100], net0]);
});

test('a VM that cannot start at its new size is started as it was', async () => {
  const { pve, startRun, apply } = await withOneVm();
  await expect(apply('resize', { vm: { cores: 64, config: { balloon: 0 } } })).rejects.toThrow(
    /MAX 16 vcpus[^]*started again as it was before/,
  );
  expect(await startRun()).toMatchObject({ states: ['on'], differences: [] });
  expect(await configOf(pve)).not.toHaveProperty('balloon');
});

test('a VM that was left off at a size that cannot start is powered on at the size in the settings', async () => {
  const { pve, startRun, apply } = await withOneVm();
  await pve.api('POST', 'qemu/100/status/stop');
  await pve.api('PUT', 'qemu/100/config', { cores: 64 });
  await apply('power-on');
  expect(await startRun()).toMatchObject({ states: ['on'], differences: [] });
});

test("a replacement VM has the old ID and MAC address and a new identity, and the CSI driver's volume is spared", async () => {
  const { pve, startRun } = await withOneVm();
  const storage = pve.node.storages.find(({ id }) => id === 'local-lvm');
  const volume = storage?.addDisk({ vmid: 9999, name: 'vm-9999-pvc-photos', size: 2 ** 30 });
  await pve.api('PUT', 'qemu/100/config', { scsi1: volume?.volid });
  const { all, machines, differences } = await startRun();
  expect(differences).toEqual([]);
  await all('delete');
  expect([...(storage?.volumes ?? [])]).toEqual([volume]);
  await all('create');
  const [replacement] = (await startRun()).machines;
  expect(replacement.traits).toEqual(machines[0].traits);
  expect(replacement.identity).not.toBe(machines[0].identity);
});

test('an ID that has passed to an unrelated VM since the survey is left alone', async () => {
  const { pve, startRun } = await withOneVm();
  const { all } = await startRun();
  await pve.api('POST', 'qemu/100/status/stop');
  await pve.api('DELETE', 'qemu/100');
  await pve.addVm(100);
  await expect(all('delete')).rejects.toThrow('VM 100 on pve is another VM by now');
  expect(idsOn(pve)).toEqual([100]);
});
