// What is checked before any change.
import { expect, test } from '@jest/globals';
import { privilegesTo } from '../../lab/stand-ins/proxmox/access.ts';
import type { Options } from '../../lab/stand-ins/proxmox/start.ts';
import { wakeMachines } from '../../src/cluster/machines/arrival.ts';
import { MachineManager } from '../../src/cluster/machines/manager.ts';
import type { Cluster } from '../../src/cluster/survey.ts';
import { recordedRun } from '../support/run.ts';
import { grantsIn, site } from './site.ts';

test('the token goes only to a host that its authority, its fingerprint or insecure vouches for', async () => {
  const { pve, shed, calls, begin } = await site(['shed']);
  const sentTo = (name: string) => calls.filter(({ host }) => host === name);
  await expect(begin({ trust: {} })).rejects.toThrow(/not trusted .* with the fingerprint ([0-9A-F]{2}:){31}/);
  expect(calls).toEqual([]);
  for (const trust of [{ ca: pve.ca }, { fingerprint: pve.fingerprint.toLowerCase() }]) {
    await expect(begin({ trust })).rejects.toThrow(new RegExp(`^proxmox.hosts.shed: .*${shed.fingerprint}`));
  }
  expect(sentTo('shed')).toEqual([]);
  expect((await begin({ trust: { insecure: true }, count: 2 })).states).toEqual(['missing', 'missing']);
});

test('a wrong token is refused, and its secret is not shown', async () => {
  const { begin } = await site();
  await expect(begin({ token: 'homelab@pve!k8s=hunter2' })).rejects.toThrow(
    /^proxmox.hosts.pve: does not accept the token homelab@pve!k8s\. Check its secret, and that it has not expired\.$/,
  );
});

test('the pveum commands grant what the token lacks, and that is enough', async () => {
  const { pve, begin, have } = await site();
  const rights = privilegesTo.manageVms.filter((name) => !['SDN.Use', 'VM.GuestAgent.Audit'].includes(name));
  const obstacles = await (await begin({ token: pve.addToken('weak', rights), address: 'dhcp' })).obstacles();
  expect(obstacles).toMatch(/lacks .*SDN.Use on \/sdn\/zones\/localnetwork\/vmbr0/);
  expect(obstacles).toMatch(/lacks .*VM.GuestAgent.Audit on \/vms/);

  const bare = await (await begin({ token: pve.addToken('bare', []) })).obstacles();
  const token = pve.addToken('granted', grantsIn(bare));
  expect(await (await begin({ token })).obstacles()).toBe('');
  await have('create', { token });
  expect((await begin({ token })).states).toEqual(['on']);
});

test('each obstacle is named with its way out, and nothing is changed', async () => {
  const { pve, calls, begin } = await site();
  await pve.addVm(200);
  await pve.addTemplate(9000);
  const cases: [object, RegExp][] = [
    [{}, /^$/],
    [{ storage: 'tank' }, /has no storage tank\. The token sees local or local-lvm/],
    [{ 'image-storage': 'local-lvm' }, /run: pvesm set local-lvm --content images,rootdir,import/],
    [{ bridge: 'vmbr7' }, /has no bridge vmbr7\. The token sees vmbr0 or vmbr1/],
    [{ disk: '500GiB' }, /cp-1 and cp-2 would need 1000 GiB/],
    [{ disk: '500GiB', overcommit: true }, /^$/],
    [{ 'vm-id': 199 }, /^cp-2: the ID 200 is held by another VM on pve/],
    [{ config: { virtio1: 'tank:100' } }, /has no storage tank/],
    [{ config: { virtio1: 'local:100' } }, /its storage local does not take the content "images"/],
    [{ config: { net1: 'virtio,bridge=vmbr7' } }, /has no bridge vmbr7/],
    [{ config: { hostpci0: '0000:01:00', usb0: 'host=1a86:7523' } }, /^cp-1: only root may set hostpci0 and usb0/],
    [{ config: { args: '-smbios type=0', usb0: 'spice', serial1: 'socket' } }, /^cp-1: only root may set args,/],
    [{ config: { virtiofs0: 'media' } }, /lacks Mapping.Use on \/mapping\/dir\/media/],
    [{ config: { rng0: 'source=/dev/hwrng' } }, /lacks Mapping.Use on \/mapping\/hwrng/],
    [{ config: { rng0: '/dev/urandom' } }, /^$/],
    [{ template: 200 }, /pve has no template 200/],
    [{ template: 9000, disk: '1GiB' }, /the template's disk has 3 GiB/],
  ];
  for (const [vm, obstacle] of cases) expect(await (await begin({ count: 2, vm })).obstacles()).toMatch(obstacle);
  expect(calls.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test("a template on one node's own storage cannot be cloned to another", async () => {
  const { pve, begin } = await site(['attic'], { cluster: 'home' });
  await pve.addTemplate(9000);
  expect(await (await begin({ count: 2, vm: { template: 9000 } })).obstacles()).toMatch(
    /^cp-2: the template is VM 9000 on pve, whose storage local-lvm is not shared/,
  );
});

test("a template on a shared storage cannot be cloned onto another node's own", async () => {
  const storages: Options['storages'] = { nas: { type: 'nfs', content: ['images'], total: 2 ** 40, shared: true } };
  const { pve, begin, have } = await site(['attic'], { cluster: 'home', storages });
  await pve.addTemplate(9000, { scsi0: 'nas:3', ide2: 'nas:cloudinit' });
  expect(await (await begin({ count: 2, vm: { template: 9000 } })).obstacles()).toMatch(
    /^cp-2: .*the VM's storage local-lvm is not shared, so it cannot be cloned to attic/,
  );
  const shared = { count: 2, vm: { template: 9000, storage: 'nas' } };
  expect(await (await begin(shared)).obstacles()).toBe('');
  await have('create', shared);
  expect((await begin(shared)).states).toEqual(['on', 'on']);
});

test('the start order and mapped devices need privileges of their own, when they are set', async () => {
  const { pve, begin, have } = await site();
  const vm = { config: { startup: 'order=1', hostpci0: 'mapping=gpu,pcie=1' } };
  const both = /lacks Sys.Modify on \/ and Mapping.Use on \/mapping\/pci\/gpu/;
  expect(await (await begin({ vm })).obstacles()).toMatch(both);
  await have('create');
  expect(await (await begin({ vm })).obstacles('resize')).toMatch(both);
  await pve.api('PUT', 'qemu/100/config', { startup: 'order=1' });
  const grown = { disk: '48GiB', config: { startup: 'order=1' } };
  expect(await (await begin({ vm: grown })).obstacles('adjust')).toBe('');
});

test('a VM is not powered on by a token that may not start it or ask for its lease, and the way out is given', async () => {
  const { pve, calls, begin } = await site();
  await pve.addVm(301);
  const token = pve.addToken('look', ['VM.Audit']);
  const { source, machines } = await begin({ count: 0, address: 'dhcp', vm: { existing: 301 }, token });
  const machineManager = new MachineManager(
    source,
    { pinOf: () => undefined, setPin: () => {}, probePort: async () => false },
    {},
  );
  const cluster = { run: recordedRun(), goal: { kind: 'up' }, spec: { nodes: [{ machine: machines[0].key }] } };
  await expect(wakeMachines(cluster as unknown as Cluster, machineManager)).rejects.toThrow(
    /lacks VM.GuestAgent.Audit, VM.PowerMgmt on \/vms\/301[^]*pveum acl modify/,
  );
  expect(calls.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('a protected VM is not deleted', async () => {
  const { pve, begin, have } = await site();
  await have('create');
  await pve.api('PUT', 'qemu/100/config', { protection: 1 });
  expect(await (await begin()).obstacles('delete')).toMatch(/is protected.*qm set 100 --protection 0/);
});

test('a template with a local ISO attached cannot be cloned to another node', async () => {
  const storages: Options['storages'] = { nas: { type: 'nfs', content: ['images'], total: 2 ** 40, shared: true } };
  const { pve, begin, have } = await site(['attic'], { cluster: 'home', storages });
  pve.node.storages[0].add({ volid: 'local:iso/tools.iso', content: 'iso', format: 'iso', size: 1, written: 1 });
  await pve.addTemplate(9000, { scsi0: 'nas:3', ide2: 'nas:cloudinit', ide0: 'local:iso/tools.iso,media=cdrom' });
  const wanted = { vm: { template: 9000, storage: 'nas', host: 'attic' } };
  expect(await (await begin(wanted)).obstacles()).toMatch(/VM 9000 on pve, whose storage local is not shared/);
  await expect(have('create', wanted)).rejects.toThrow('VM uses local storage');
});

test('a template with a device that only root may pass through cannot be cloned', async () => {
  const { pve, begin, have } = await site();
  await pve.addTemplate(9000, { usb0: 'host=1a86:7523' });
  const wanted = { vm: { template: 9000 } };
  expect(await (await begin(wanted)).obstacles()).toMatch(/only root may clone VM 9000 on pve, since it has usb0/);
  await expect(have('create', wanted)).rejects.toThrow('only root');
});

test('an SDN VNet needs SDN.Use in its own zone only', async () => {
  const { pve, begin, have } = await site();
  pve.cluster.vnets.set('k8s', 'home');
  const rights = privilegesTo.manageVms.filter((name) => name !== 'SDN.Use');
  const token = pve.addToken('vnet', [...rights, { path: '/sdn/zones/home/k8s', privileges: ['SDN.Use'] }]);
  const wanted = { token, vm: { bridge: 'k8s' } };
  expect(await (await begin(wanted)).obstacles()).toBe('');
  await have('create', wanted);
  expect((await begin(wanted)).states).toEqual(['on']);
});

test('a VM that was given a root-only key by hand may list it in config', async () => {
  const { pve, begin, have } = await site();
  await have('create');
  await pve.api('POST', 'qemu/100/status/stop');
  await pve.api('PUT', 'qemu/100/config', { affinity: '0-3' });
  expect(await (await begin({ vm: { cores: 4, config: { affinity: '0-3' } } })).obstacles('resize')).toBe('');
});
