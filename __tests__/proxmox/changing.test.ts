import { expect, test } from '@jest/globals';
import { configOf, idsOn, site } from './site.ts';

async function withOneVm() {
  const made = await site();
  await made.have('create');
  return made;
}

test('the disk and start-on-boot change while it runs; the rest takes a reboot; a disk never shrinks', async () => {
  const { pve, begin, have } = await withOneVm();
  const mac = /=([\w:]+),/.exec((await configOf(pve)).net0)?.[1];
  const live = { disk: '48GiB', 'start-on-boot': false };
  const vm = { ...live, cores: 4, memory: '8GiB', vlan: 7, config: { balloon: 0, net1: 'virtio,bridge=vmbr1' } };
  expect((await begin({ vm: live })).differences).toMatchObject([{ effect: 'live' }, { effect: 'live' }]);
  await have('adjust', { vm });
  expect((await begin({ vm })).differences.map(({ effect }) => effect)).toEqual(Array(5).fill('reboot'));
  await have('resize', { vm });
  expect(await begin({ vm })).toMatchObject({ states: ['on'], differences: [] });
  expect(await configOf(pve)).toMatchObject({ cores: 4, balloon: 0, net0: `virtio=${mac},bridge=vmbr0,tag=7` });
  expect((await begin({ vm: { ...vm, disk: '40GiB' } })).differences).toMatchObject([{ effect: 'impossible' }]);
});

test('a VM that cannot start at its new size is started as it was', async () => {
  const { pve, begin, have } = await withOneVm();
  await expect(have('resize', { vm: { cores: 64, config: { balloon: 0 } } })).rejects.toThrow(
    /MAX 16 vcpus[^]*started again as it was before/,
  );
  expect(await begin()).toMatchObject({ states: ['on'], differences: [] });
  expect(await configOf(pve)).not.toHaveProperty('balloon');
});

test('a VM that was left off at a size that cannot start is powered on at the size in the settings', async () => {
  const { pve, begin, have } = await withOneVm();
  await pve.api('POST', 'qemu/100/status/stop');
  await pve.api('PUT', 'qemu/100/config', { cores: 64 });
  await have('power-on');
  expect(await begin()).toMatchObject({ states: ['on'], differences: [] });
});

test("a VM made anew has the old ID and MAC address and a new identity, and the CSI driver's volume is spared", async () => {
  const { pve, begin } = await withOneVm();
  const storage = pve.node.storages.find(({ id }) => id === 'local-lvm');
  const volume = storage?.addDisk({ vmid: 9999, name: 'vm-9999-pvc-photos', size: 2 ** 30 });
  await pve.api('PUT', 'qemu/100/config', { scsi1: volume?.volid });
  const { all, machines, differences } = await begin();
  expect(differences).toEqual([]);
  await all('delete');
  expect([...(storage?.volumes ?? [])]).toEqual([volume]);
  await all('create');
  const [anew] = (await begin()).machines;
  expect(anew.traits).toEqual(machines[0].traits);
  expect(anew.identity).not.toBe(machines[0].identity);
});

test("an ID that has passed to a stranger's VM since the survey is left alone", async () => {
  const { pve, begin } = await withOneVm();
  const { all } = await begin();
  await pve.api('POST', 'qemu/100/status/stop');
  await pve.api('DELETE', 'qemu/100');
  await pve.addVm(100);
  await expect(all('delete')).rejects.toThrow('VM 100 on pve is another VM by now');
  expect(idsOn(pve)).toEqual([100]);
});
