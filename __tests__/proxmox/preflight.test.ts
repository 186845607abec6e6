// What is checked before any change.
import { expect, test } from '@jest/globals';
import { privilegesTo } from '../../lab/stand-ins/proxmox/access.ts';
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

test('a protected VM is not deleted', async () => {
  const { pve, begin, have } = await site();
  await have('create');
  await pve.api('PUT', 'qemu/100/config', { protection: 1 });
  expect(await (await begin()).obstacles('delete')).toMatch(/is protected.*qm set 100 --protection 0/);
});
