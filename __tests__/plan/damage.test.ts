import { expect } from '@jest/globals';
import { only, test } from './distributions.ts';
import { USUAL, World, type Name } from './world.ts';

const FIVE: Name[] = ['cp1', 'cp2', 'cp3', 'cp4', 'cp5'];

only('k3s', 'Talos cannot be stopped')(
  'stopped services start together, and the rest is planned once the API is back',
  async () => {
    const world = World.healthy();
    world.stop(...USUAL);
    expect(await world.plan()).toMatchObject({
      stages: [USUAL.map((name) => `start ${name}`).join(' + ')],
      provisional: true,
    });
  },
);

only('k3s', 'Talos cannot be stopped')('a member that only lacks its quorum is awaited, not restarted', async () => {
  const world = World.healthy(['cp1', 'cp2', 'cp3']);
  world.stop('cp2', 'cp3');
  expect((await world.plan()).stages).toEqual(['await cp1 + start cp2 + start cp3']);
});

test('control planes whose etcd cannot be asked are never restarted together', async () => {
  const world = World.healthy(['cp1', 'cp2', 'cp3']);
  for (const name of ['cp1', 'cp2', 'cp3'] as const) world.hosts[name].broken = 'etcd';
  world.differ(['cp1', 'cp2', 'cp3']);
  expect((await world.plan()).stages).toEqual(['restart cp1', 'restart cp2', 'restart cp3']);
});

test('a control plane whose API is down is restarted before the healthy ones', async () => {
  const world = World.healthy(['cp1', 'cp2', 'cp3']);
  world.hosts.cp3.broken = 'api';
  world.differ(['cp1', 'cp2', 'cp3']);
  expect((await world.plan()).stages).toEqual(['restart cp3', 'restart cp1', 'restart cp2']);
});

test('with the founder off, no other control plane is disturbed or added, and the rest is done', async () => {
  const world = World.healthy();
  world.powerOff('cp1');
  world.differ(USUAL);
  world.list(...USUAL, 'cp4');
  const { stages, errors } = await world.plan();
  expect(stages).toEqual(['restart w1 + restart w2']);
  expect(errors).toMatch(/^cp1: does not answer/);
  expect(errors.match(/^cp\d(?=: .* put off)/gm)?.sort()).toEqual(['cp2', 'cp3', 'cp4']);
});

test('with a worker off, the rest is done', async () => {
  const world = World.healthy();
  world.powerOff('w1');
  world.differ(['cp2', 'w2']);
  expect(await world.plan()).toMatchObject({
    stages: ['restart cp2', 'restart w2'],
    errors: expect.stringMatching(/^w1: does not/),
  });
});

test.each([
  ['two are off', (world: World) => world.powerOff('cp1', 'cp2')],
  ['two are wiped', (world: World) => world.wipe('cp1', 'cp2')],
])('control planes: %s, so quorum is lost, whether or not the survivor runs', async (_name, damage) => {
  const world = World.healthy();
  damage(world);
  expect((await world.plan()).refusals).toMatch(/only 1 of its 3 members can run.*`restore`/);
  world.stop('cp3');
  expect((await world.plan()).refusals).toMatch(/only 1 of its 3 members can run/);
});

test('a wiped founder is forgotten and joins, and no second cluster is founded', async () => {
  const world = World.healthy();
  world.wipe('cp1', 'w1');
  world.record = undefined;
  expect((await world.plan()).stages).toEqual(['forget cp1', 'forget w1', 'join cp1', 'join w1']);
});

test('a member that has outlived its Node is cleared too', async () => {
  const world = World.healthy();
  world.wipe('cp2');
  delete world.store.contents.nodes.cp2;
  expect((await world.plan()).stages).toEqual(['forget cp2', 'join cp2']);
});

test('every dead member is out before one joins, and the third is back before a restart', async () => {
  const five = World.healthy(FIVE);
  five.wipe('cp1', 'cp2');
  expect((await five.plan()).stages).toEqual(['forget cp1', 'forget cp2', 'join cp1', 'join cp2']);

  const three = World.healthy();
  three.wipe('cp3');
  three.differ(['cp1', 'cp2']);
  expect((await three.plan()).stages).toEqual(['forget cp3', 'join cp3', 'restart cp1', 'restart cp2']);
});

test('a running node whose Node was deleted is restarted, so that it registers again', async () => {
  const world = World.healthy();
  delete world.store.contents.nodes.w2;
  expect((await world.plan()).stages).toEqual(['restart w2', 'label w2']);
});

test('while the API is down, a control plane at a new address counts as down', async () => {
  const world = World.healthy();
  world.differ(['cp2']);
  world.stop('cp1');
  world.move('cp3', '192.0.2.99');
  expect(await world.up()).toMatchObject({ exit: 0 });
});

only('k3s', 'Talos does not boot without its data partition')(
  'a node without its data is left alone, and so is its member',
  async () => {
    const world = World.healthy();
    world.unmountData('cp1');
    world.differ(['cp1', 'cp2']);
    expect(await world.plan()).toMatchObject({ stages: [], errors: expect.stringMatching(/^cp1: .*data is missing/) });
  },
);

only('k3s', 'Talos does not boot without its data partition')(
  'when every control plane lacks its data, nothing is founded, even without state',
  async () => {
    const world = World.healthy(['cp1']);
    world.unmountData('cp1');
    world.record = undefined;
    expect((await world.plan()).refusals).toMatch(/every disk is mounted/);
  },
);

test('a running control plane that cannot be asked is restarted freely only if the others are a quorum without it', async () => {
  const world = World.healthy(['cp1', 'cp2', 'cp3']);
  world.hosts.cp2.broken = 'etcd';
  world.differ(['cp2']);
  expect((await world.plan()).stages).toEqual(['start cp2']);
  world.powerOff('cp3');
  expect(await world.plan()).toMatchObject({ stages: [], errors: expect.stringMatching(/cp2: restart .* put off/) });
});

only('k3s', 'Talos lets a control plane with other settings join')(
  'two members change first when the third could not otherwise join them',
  async () => {
    const world = World.healthy(['cp1', 'cp2', 'cp3']);
    world.wipe('cp3');
    world.differ(['cp1'], 'restart', { mustMatch: true });
    expect((await world.plan()).stages).toEqual(['forget cp3', 'restart cp1', 'join cp3']);
  },
);
