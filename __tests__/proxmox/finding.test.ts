// How VMs are matched to nodes.
import { expect, test } from '@jest/globals';
import { configOf, startHosts } from './setup.ts';

test('without state, a VM is found by its notes or by its tag, and a hand-made clone is ignored', async () => {
  const { pve, state, startRun, apply } = await startHosts();
  await apply('create', { count: 2 });
  await pve.api('POST', 'qemu/100/clone', { newid: 300, name: 'cp-1', full: 1 });
  await pve.api('PUT', 'qemu/100/config', { delete: 'tags' });
  await pve.api('PUT', 'qemu/101/config', { delete: 'description' });
  state.clear();
  const { machines, differences } = await startRun({ count: 2 });
  expect(machines.map(({ title }) => title).sort()).toEqual(['VM 100 on pve', 'VM 101 on pve']);
  expect(differences).toEqual([{ what: 'its tag is missing', effect: 'live' }]);
});

test('a VM that has lost its notes and its tag is not made a second time', async () => {
  const { pve, startRun, apply } = await startHosts();
  await apply('create', { address: 'dhcp' });
  await pve.api('PUT', 'qemu/100/config', { delete: 'tags,description' });
  expect((await startRun({ address: 'dhcp' })).machines).toMatchObject([
    { state: 'unknown', cause: expect.stringMatching(/^VM 100 on pve has its MAC address/) },
  ]);
});

test('a migrated VM has no differences, and does not count as deleted while its new node is down', async () => {
  const { pve, attic, state, startRun, apply } = await startHosts(['attic', 'shed'], { cluster: 'home' });
  await apply('create');
  await pve.api('POST', 'qemu/100/migrate', { target: 'attic', online: 1, 'with-local-disks': 1 });
  const before = new Map(state);
  expect((await startRun()).machines).toMatchObject([{ title: 'VM 100 on attic', state: 'on', differences: [] }]);

  await attic.takeDown();
  for (const [key, traits] of before) state.set(key, traits);
  expect((await startRun()).states).toEqual(['unknown']);
  state.clear();
  expect((await startRun()).states).toEqual(['unknown']);
});

test('a host that is down does not block the others', async () => {
  const { shed, startRun } = await startHosts(['shed']);
  await shed.takeDown();
  const { source, machines } = await startRun({ count: 2 });
  expect(machines).toMatchObject([{ state: 'missing' }, { cause: expect.stringMatching(/shed does not answer/) }]);
  expect(await source.perform({ verb: 'create', key: 'cp-1' })).toMatchObject({ state: 'on' });
});

test('without state, a VM does not count as deleted while a host that may have it is down', async () => {
  const { shed, state, startRun, apply } = await startHosts(['shed']);
  await apply('create', { count: 2, vm: { host: ['shed', 'pve'] } });
  await shed.takeDown();
  state.clear();
  expect((await startRun({ count: 2 })).states).toEqual(['unknown', 'on']);
});

test('a VM that something else made is powered on, and nothing more', async () => {
  const { pve, startRun } = await startHosts();
  const wanted = { count: 0, vm: { existing: 300 } };
  expect((await startRun(wanted)).machines).toMatchObject([
    { state: 'unknown', cause: expect.stringMatching(/no VM 300/) },
  ]);
  await pve.addVm(300);
  const before = await configOf(pve, 300);
  const { all, machines } = await startRun(wanted);
  expect(machines).toMatchObject([{ owned: false, state: 'off', differences: [] }]);
  await all('power-on');
  expect([(await startRun(wanted)).states, await configOf(pve, 300)]).toEqual([['on'], before]);
});
