// A VM is deleted only once it is known that its replacement can be made.
import { expect, test } from '@jest/globals';
import { privilegesTo } from '../../lab/stand-ins/proxmox/access.ts';
import { configOf, grantsIn, idsOn, startHosts } from './setup.ts';

const ON_VMS = privilegesTo.manageVms.filter((name) => name.startsWith('VM.'));
const ELSEWHERE = privilegesTo.manageVms.filter((name) => !name.startsWith('VM.'));
const vm = { 'vm-id': 201 };

test('the printed grants outlast the VM, so it can be rebuilt again and again', async () => {
  const { pve, startRun, apply } = await startHosts();
  const printed = await (await startRun({ vm, token: pve.addToken('bare', []) })).problems();
  const wanted = { vm, token: pve.addToken('granted', grantsIn(printed)) };
  await apply('create', wanted);
  await (await startRun(wanted)).rebuild();
  await (await startRun(wanted)).rebuild();
  expect((await startRun(wanted)).states).toEqual(['on']);
});

test.each([
  ['only on the VM', []],
  ['on /vms without propagation', [{ path: '/vms', privileges: ON_VMS, propagate: false }]],
])('a token with privileges %s makes the VM, but does not rebuild it', async (_, more) => {
  const { pve, startRun, apply } = await startHosts();
  const wanted = {
    vm,
    token: pve.addToken('narrow', [...ELSEWHERE, ...more, { path: '/vms/201', privileges: ON_VMS }]),
  };
  expect(await (await startRun(wanted)).problems()).toBe('');
  await apply('create', wanted);
  await expect((await startRun(wanted)).rebuild()).rejects.toThrow(/lacks VM.Allocate, .* on \/vms\. /);
  expect(idsOn(pve)).toEqual([201]);
});

test('the old VM stays if the new image has a wrong digest', async () => {
  const { pve, image, startRun, apply } = await startHosts();
  await apply('create');
  const before = await configOf(pve);
  const changed = await startRun({ vm: { image: { ...image, sha256: 'a'.repeat(64) } } });
  await expect(changed.rebuild()).rejects.toThrow(/checksum mismatch/);
  expect(await configOf(pve)).toEqual(before);
});

test.each([
  [{ config: { hostpci0: '0000:01:00' } }, /only root may set hostpci0/],
  [{ config: { virtio1: 'tank:100' } }, /has no storage tank/],
  [{ config: { net1: 'virtio,bridge=vmbr7' } }, /has no bridge vmbr7/],
  [{ config: { ballon: 0 } }, /^cp-1: .*400.*ballon/],
  [{ config: { bios: 'uefi' } }, /^cp-1: .*400.*bios/],
  [{ config: { ivshmem: 'size=32' } }, /^cp-1: .*only root can set 'ivshmem'/],
  [{ cores: 64 }, /^cp-1: pve has 16 processors/],
])('the old VM stays as it is if the new one is to have %j', async (changed, reason) => {
  const { pve, startRun, apply } = await startHosts();
  await apply('create');
  const before = await configOf(pve);
  const token = pve.addToken('documented', [...privilegesTo.manageVms, 'Sys.Audit']);
  await expect((await startRun({ vm: changed, token })).rebuild()).rejects.toThrow(reason);
  expect([await configOf(pve), (await startRun()).states]).toEqual([before, ['on']]);
});

test('settings that Proxmox accepts reach the new VM, and never the old one', async () => {
  const { pve, startRun, apply } = await startHosts();
  await apply('create');
  const before = await configOf(pve);
  const changed = await startRun({ vm: { cores: 4, config: { virtio1: 'local-lvm:8' } } });
  await changed.source.prepare(['delete', 'create'].map((verb) => ({ verb, key: 'cp-1' })));
  expect(await configOf(pve)).toEqual(before);
  await changed.rebuild();
  expect(await configOf(pve)).toMatchObject({ cores: 4, virtio1: expect.stringContaining('size=8G') });
});
