// What is checked before any change.
import { expect, test } from '@jest/globals';
import { privilegesTo } from '../../lab/stand-ins/proxmox/access.ts';
import type { Options } from '../../lab/stand-ins/proxmox/start.ts';
import { MachineManager } from '../../src/cluster/machines/manager.ts';
import { wakeMachines } from '../../src/engine/machine-boot.ts';
import { recordedRun } from '../support/run.ts';
import { grantsIn, startHosts } from './setup.ts';

test('the token goes only to a host that ca, fingerprint or insecure trusts', async () => {
  const { pve, shed, calls, startRun } = await startHosts(['shed']);
  const sentTo = (name: string) => calls.filter(({ host }) => host === name);
  await expect(startRun({ trust: {} })).rejects.toThrow(/not trusted .* with the fingerprint ([0-9A-F]{2}:){31}/);
  expect(calls).toEqual([]);
  for (const trust of [{ ca: pve.ca }, { fingerprint: pve.fingerprint.toLowerCase() }]) {
    await expect(startRun({ trust })).rejects.toThrow(new RegExp(`^proxmox.hosts.shed: .*${shed.fingerprint}`));
  }
  expect(sentTo('shed')).toEqual([]);
  expect((await startRun({ trust: { insecure: true }, count: 2 })).states).toEqual(['missing', 'missing']);
});

test('a wrong token is refused, and its secret is not shown', async () => {
  const { startRun } = await startHosts();
  await expect(startRun({ token: 'homelab@pve!k8s=hunter2' })).rejects.toThrow(
    /^proxmox.hosts.pve: does not accept the token homelab@pve!k8s\. Check its secret, and that it has not expired\.$/,
  );
});

test('the pveum commands grant what the token lacks, and that is enough', async () => {
  const { pve, startRun, apply } = await startHosts();
  const rights = privilegesTo.manageVms.filter((name) => !['SDN.Use', 'VM.GuestAgent.Audit'].includes(name));
  const problems = await (await startRun({ token: pve.addToken('weak', rights), address: 'dhcp' })).problems();
  expect(problems).toMatch(/lacks .*SDN.Use on \/sdn\/zones\/localnetwork\/vmbr0/);
  expect(problems).toMatch(/lacks .*VM.GuestAgent.Audit on \/vms/);

  const bare = await (await startRun({ token: pve.addToken('bare', []) })).problems();
  const token = pve.addToken('granted', grantsIn(bare));
  expect(await (await startRun({ token })).problems()).toBe('');
  await apply('create', { token });
  expect((await startRun({ token })).states).toEqual(['on']);
});

test('each problem is reported with its remedy, and nothing is changed', async () => {
  const { pve, calls, startRun } = await startHosts();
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
  for (const [vm, problem] of cases) expect(await (await startRun({ count: 2, vm })).problems()).toMatch(problem);
  expect(calls.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test("a template on one node's own storage cannot be cloned to another", async () => {
  const { pve, startRun } = await startHosts(['attic'], { cluster: 'home' });
  await pve.addTemplate(9000);
  expect(await (await startRun({ count: 2, vm: { template: 9000 } })).problems()).toMatch(
    /^cp-2: the template is VM 9000 on pve, whose storage local-lvm is not shared/,
  );
});

test("a template on a shared storage cannot be cloned onto another node's own", async () => {
  const storages: Options['storages'] = { nas: { type: 'nfs', content: ['images'], total: 2 ** 40, shared: true } };
  const { pve, startRun, apply } = await startHosts(['attic'], { cluster: 'home', storages });
  await pve.addTemplate(9000, { scsi0: 'nas:3', ide2: 'nas:cloudinit' });
  expect(await (await startRun({ count: 2, vm: { template: 9000 } })).problems()).toMatch(
    /^cp-2: .*the VM's storage local-lvm is not shared, so it cannot be cloned to attic/,
  );
  const shared = { count: 2, vm: { template: 9000, storage: 'nas' } };
  expect(await (await startRun(shared)).problems()).toBe('');
  await apply('create', shared);
  expect((await startRun(shared)).states).toEqual(['on', 'on']);
});

test('the start order and mapped devices need privileges of their own, when they are set', async () => {
  const { pve, startRun, apply } = await startHosts();
  const vm = { config: { startup: 'order=1', hostpci0: 'mapping=gpu,pcie=1' } };
  const both = /lacks Sys.Modify on \/ and Mapping.Use on \/mapping\/pci\/gpu/;
  expect(await (await startRun({ vm })).problems()).toMatch(both);
  await apply('create');
  expect(await (await startRun({ vm })).problems('resize')).toMatch(both);
  await pve.api('PUT', 'qemu/100/config', { startup: 'order=1' });
  const grown = { disk: '48GiB', config: { startup: 'order=1' } };
  expect(await (await startRun({ vm: grown })).problems('adjust')).toBe('');
});

test('a VM is not powered on by a token that may not start it or ask for its lease, and the commands that grant this are shown', async () => {
  const { pve, calls, startRun } = await startHosts();
  await pve.addVm(301);
  const token = pve.addToken('look', ['VM.Audit']);
  const { source, machines } = await startRun({ count: 0, address: 'dhcp', vm: { existing: 301 }, token });
  const machineManager = new MachineManager(
    source,
    { pinOf: () => undefined, setPin: () => {}, probePort: async () => false },
    {},
  );
  const cluster = {
    run: recordedRun(),
    operation: { goal: { kind: 'up' } },
    spec: { nodes: [{ machine: machines[0].key }] },
  };
  await expect(wakeMachines(cluster as never, machineManager)).rejects.toThrow(
    /lacks VM.GuestAgent.Audit, VM.PowerMgmt on \/vms\/301[^]*pveum acl modify/,
  );
  expect(calls.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('a protected VM is not deleted', async () => {
  const { pve, startRun, apply } = await startHosts();
  await apply('create');
  await pve.api('PUT', 'qemu/100/config', { protection: 1 });
  expect(await (await startRun()).problems('delete')).toMatch(/is protected.*qm set 100 --protection 0/);
});

test('a template with a local ISO attached cannot be cloned to another node', async () => {
  const storages: Options['storages'] = { nas: { type: 'nfs', content: ['images'], total: 2 ** 40, shared: true } };
  const { pve, startRun, apply } = await startHosts(['attic'], { cluster: 'home', storages });
  pve.node.storages[0].add({ volid: 'local:iso/tools.iso', content: 'iso', format: 'iso', size: 1, written: 1 });
  await pve.addTemplate(9000, { scsi0: 'nas:3', ide2: 'nas:cloudinit', ide0: 'local:iso/tools.iso,media=cdrom' });
  const wanted = { vm: { template: 9000, storage: 'nas', host: 'attic' } };
  expect(await (await startRun(wanted)).problems()).toMatch(/VM 9000 on pve, whose storage local is not shared/);
  await expect(apply('create', wanted)).rejects.toThrow('VM uses local storage');
});

test('a template with a device that only root may pass through cannot be cloned', async () => {
  const { pve, startRun, apply } = await startHosts();
  await pve.addTemplate(9000, { usb0: 'host=1a86:7523' });
  const wanted = { vm: { template: 9000 } };
  expect(await (await startRun(wanted)).problems()).toMatch(/only root may clone VM 9000 on pve, since it has usb0/);
  await expect(apply('create', wanted)).rejects.toThrow('only root');
});

test('an SDN VNet needs SDN.Use in its own zone only', async () => {
  const { pve, startRun, apply } = await startHosts();
  pve.cluster.vnets.set('k8s', 'home');
  const rights = privilegesTo.manageVms.filter((name) => name !== 'SDN.Use');
  const token = pve.addToken('vnet', [...rights, { path: '/sdn/zones/home/k8s', privileges: ['SDN.Use'] }]);
  const wanted = { token, vm: { bridge: 'k8s' } };
  expect(await (await startRun(wanted)).problems()).toBe('');
  await apply('create', wanted);
  expect((await startRun(wanted)).states).toEqual(['on']);
});

test('a VM that was given a root-only key by hand may list it in config', async () => {
  const { pve, startRun, apply } = await startHosts();
  await apply('create');
  await pve.api('POST', 'qemu/100/status/stop');
  await pve.api('PUT', 'qemu/100/config', { affinity: '0-3' });
  expect(await (await startRun({ vm: { cores: 4, config: { affinity: '0-3' } } })).problems('resize')).toBe('');
});
