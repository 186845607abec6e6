// Which VM is whose.
import { expect, test } from '@jest/globals';
import { configOf, site } from './site.ts';

test('without state, a VM is found by its notes or by its tag, and a hand-made clone is passed over', async () => {
  const { pve, state, begin, have } = await site();
  await have('create', { count: 2 });
  await pve.api('POST', 'qemu/100/clone', { newid: 300, name: 'cp-1', full: 1 });
  await pve.api('PUT', 'qemu/100/config', { delete: 'tags' });
  await pve.api('PUT', 'qemu/101/config', { delete: 'description' });
  state.clear();
  const { machines, differences } = await begin({ count: 2 });
  expect(machines.map(({ title }) => title).sort()).toEqual(['VM 100 on pve', 'VM 101 on pve']);
  expect(differences).toEqual([{ what: 'its tag is missing', effect: 'live' }]);
});

test('a VM that has lost both is not made a second time', async () => {
  const { pve, begin, have } = await site();
  await have('create', { address: 'dhcp' });
  await pve.api('PUT', 'qemu/100/config', { delete: 'tags,description' });
  expect((await begin({ address: 'dhcp' })).machines).toMatchObject([
    { state: 'unknown', cause: expect.stringMatching(/^VM 100 on pve has its MAC address/) },
  ]);
});

test('a migrated VM is in order, and is not taken for deleted while its new node is down', async () => {
  const { pve, attic, state, begin, have } = await site(['attic', 'shed'], { cluster: 'home' });
  await have('create');
  await pve.api('POST', 'qemu/100/migrate', { target: 'attic', online: 1, 'with-local-disks': 1 });
  const before = new Map(state);
  expect((await begin()).machines).toMatchObject([{ title: 'VM 100 on attic', state: 'on', differences: [] }]);

  await attic.takeDown();
  for (const [key, traits] of before) state.set(key, traits);
  expect((await begin()).states).toEqual(['unknown']);
  state.clear();
  expect((await begin()).states).toEqual(['unknown']);
});

test('a host that is down does not block the others', async () => {
  const { shed, begin } = await site(['shed']);
  await shed.takeDown();
  const { source, machines } = await begin({ count: 2 });
  expect(machines).toMatchObject([{ state: 'missing' }, { cause: expect.stringMatching(/shed does not answer/) }]);
  expect(await source.perform({ verb: 'create', key: 'cp-1' })).toMatchObject({ state: 'on' });
});

test('without state, a VM is not taken for deleted while a host that may have it is down', async () => {
  const { shed, state, begin, have } = await site(['shed']);
  await have('create', { count: 2, vm: { host: ['shed', 'pve'] } });
  await shed.takeDown();
  state.clear();
  expect((await begin({ count: 2 })).states).toEqual(['unknown', 'on']);
});

test('a VM that something else made is powered on, and nothing more', async () => {
  const { pve, begin } = await site();
  const wanted = { count: 0, vm: { existing: 300 } };
  expect((await begin(wanted)).machines).toMatchObject([
    { state: 'unknown', cause: expect.stringMatching(/no VM 300/) },
  ]);
  await pve.addVm(300);
  const before = await configOf(pve, 300);
  const { all, machines } = await begin(wanted);
  expect(machines).toMatchObject([{ owned: false, state: 'off', differences: [] }]);
  await all('power-on');
  expect([(await begin(wanted)).states, await configOf(pve, 300)]).toEqual([['on'], before]);
});
