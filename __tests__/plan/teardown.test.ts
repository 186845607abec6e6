// `destroy`, and the first half of `rebuild` with `nodes: all`.
import { expect } from '@jest/globals';
import { test } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { TRIO, USUAL, World } from './world.ts';

const [DESTROY, CLEAR] = [{ kind: 'destroy' }, { kind: 'clear' }] as const;
const confirm = ['homelab'];
const wiping = (names: string[]) => names.map((name) => `wipe ${name}`);

test.each([DESTROY, CLEAR])("$kind lists the local volumes, and takes the cluster's name as consent", async (goal) => {
  const world = World.healthy();
  world.store.contents.volumes.push({ claim: 'photos', node: 'w2' });
  expect(await world.pursue(goal, { confirm: USUAL })).toMatchObject({
    actions: [],
    refusals: expect.stringMatching(/the local volume of default\/photos\n.*give confirm: homelab$/),
  });
  expect((await world.pursue(goal, { confirm })).actions).toEqual([expect.stringMatching(/^backup/), ...wiping(USUAL)]);
});

test.each([
  [DESTROY, 'before-destroy'],
  [CLEAR, 'before-rebuild'],
])('%j takes a backup before it wipes a node, and that backup brings the cluster back', async (goal, trigger) => {
  const world = World.healthy();
  world.store.contents.volumes.push({ claim: 'photos', node: 'w2' });
  expect((await world.plan(confirm, goal)).stages[0]).toBe('backup homelab');
  await world.pursue(goal, { confirm });
  expect(world.backups.map((taken) => taken.trigger)).toEqual([trigger]);

  expect(await world.pursue(world.restoring(world.backups[0].backup), { confirm })).toMatchObject({ exit: 0 });
  expect(world.store.contents).toMatchObject({ clusterId: 'cluster-1', volumes: [{ claim: 'photos' }] });
});

test.each([true, false])(
  '`destroy` takes a backup while etcd is up and the API is down; state kept: %s',
  async (kept) => {
    const world = World.healthy();
    for (const name of TRIO) world.hosts[name].broken = 'api';
    if (!kept) world.record = undefined;
    await world.pursue(DESTROY, { confirm });
    for (const name of TRIO) world.hosts[name].broken = undefined;

    expect(await world.pursue(world.restoring(world.backups[0].backup), { confirm })).toMatchObject({ exit: 0 });
    expect(world.store.contents.clusterId).toBe('cluster-1');
  },
);

test.each([DESTROY, CLEAR])('$kind wipes nothing if the backup fails, unless confirm gives it up', async (goal) => {
  const world = World.healthy();
  world.beforeAction = (action) => {
    if (action.startsWith('backup')) throw new Error('no space left on device');
  };
  expect(await world.pursue(goal, { confirm })).toMatchObject({
    exit: 1,
    failures: expect.stringMatching(/no space[^]*add no-backup to confirm/),
  });
  await expectMatchesSettings(world);
  expect((await world.pursue(goal, { confirm: [...confirm, 'no-backup'] })).actions).toEqual(wiping(USUAL));
});

test('`destroy` says before it asks for consent that etcd cannot give a backup', async () => {
  const world = World.healthy();
  world.powerOff('cp1', 'cp2');
  expect((await world.plan([], DESTROY)).refusals).toContain(
    'no backup can be taken first, because no healthy member of etcd answers',
  );
});

test.each([DESTROY, CLEAR])('after a $kind that was killed and repeated, `up` makes a new cluster', async (goal) => {
  await killedAnywhere(
    () => World.healthy(),
    (world, killAfter) => world.pursue(goal, { confirm, killAfter }),
    async (world) => {
      await world.up();
      await expectMatchesSettings(world);
      expect(world.record?.clusterId).toBe('cluster-2');
    },
  );
});

test('`destroy` works with dead hosts and a dead API, says what it could not wipe, and can be repeated', async () => {
  const world = World.healthy();
  world.powerOff('cp1', 'cp2');
  expect((await world.plan(confirm, DESTROY)).findings).toMatch(
    /^homelab: no backup.*\ncp1: cannot be wiped.*\ncp2: cannot be wiped/,
  );
  expect(await world.pursue(DESTROY, { confirm })).toMatchObject({ exit: 0, actions: wiping(['cp3', 'w1', 'w2']) });
  expect(await world.pursue(DESTROY)).toMatchObject({ exit: 0, actions: [] });
});

test('`destroy` wipes nodes that are no longer listed, and leaves those of another cluster', async () => {
  const world = World.healthy();
  world.list(...TRIO, 'w1');
  world.edit('w1', { cluster: 'shed' });
  expect((await world.pursue(DESTROY, { confirm })).actions).toEqual([
    'backup before-destroy',
    ...wiping([...TRIO, 'w2']),
  ]);
});

test("`destroy` does not speak to the API of another cluster's control plane", async () => {
  const world = World.healthy(['cp1', 'w1']);
  world.edit('cp1', { cluster: 'shed' });
  expect((await world.plan(confirm, DESTROY)).survey.live).toBeUndefined();
});

test('`destroy` asks by name for a node that may belong to another cluster of the same name', async () => {
  const world = World.healthy();
  world.set('w1', { authority: 'ca-2' });
  expect((await world.plan(confirm, DESTROY)).refusals).toMatch(
    /^w1: it may belong to another[^]*confirm: homelab,w1$/,
  );
});

test('`destroy` keeps the state when no node answers, unless each is given up', async () => {
  const world = World.healthy(['cp1', 'w1']);
  world.powerOff('cp1', 'w1');
  expect((await world.plan(confirm, DESTROY)).refusals).toMatch(/confirm: homelab,cp1,w1$/);
});

test('`rebuild` of all works when the cluster is gone, and when a setting that cannot change differs', async () => {
  const world = World.healthy();
  world.wipe(...TRIO);
  world.differ(['w1'], 'immutable');
  await world.pursue(CLEAR, { confirm });
  await world.up();
  await expectMatchesSettings(world);
});

test.each<[string, (world: World) => void, RegExp]>([
  ['a control plane is off', (w) => w.powerOff('cp2'), /^cp2: does not answer/],
  ['a host is unfit', (w) => (w.hosts.w1.preflightErrors = ['no room']), /^w1: no room/],
  ['a host belongs to another cluster', (w) => w.edit('w1', { cluster: 'shed' }), /^w1: belongs to another/],
])('`rebuild` of all wipes nothing while %s', async (_name, arrange, refusal) => {
  const world = World.healthy();
  arrange(world);
  expect(await world.pursue(CLEAR, { confirm })).toMatchObject({
    actions: [],
    refusals: expect.stringMatching(refusal),
  });
});
