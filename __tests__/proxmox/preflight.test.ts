// What is checked before any change.
import { expect, test } from '@jest/globals';
import { privilegesTo } from '../../lab/stand-ins/proxmox/access.ts';
import type { Options } from '../../lab/stand-ins/proxmox/start.ts';
import { wakeMachines } from '../../src/cluster/machines/arrival.ts';
import { Fleet } from '../../src/cluster/machines/fleet.ts';
import type { Cluster } from '../../src/cluster/survey.ts';
import { recordedRun } from '../support/run.ts';
import { site } from './site.ts';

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
  const words = bare.replaceAll("'", '');
  const grants = [
    ...words.matchAll(/acl modify (\S+) --roles (\S+) --users homelab@pve --tokens homelab@pve!bare/g),
  ].map(([, path, role]) => ({
    path,
    privileges: new RegExp(`role add ${role} --privs (\\S+)`).exec(words)?.[1].split(',') ?? [],
  }));
  const token = pve.addToken('granted', grants);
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
  const fleet = new Fleet(source, { pinOf: () => undefined, setPin: () => {}, knock: async () => false }, {});
  const cluster = { run: recordedRun(), goal: { kind: 'up' }, spec: { nodes: [{ machine: machines[0].key }] } };
  await expect(wakeMachines(cluster as unknown as Cluster, fleet)).rejects.toThrow(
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
