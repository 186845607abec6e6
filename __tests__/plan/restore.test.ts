import { expect, test } from '@jest/globals';
import { expectAsSet, killedAnywhere } from './expectations.ts';
import { failing, TRIO, USUAL, VERSION, World } from './world.ts';

const confirm = ['homelab'];

/** A cluster that has one note in its backup, and another written since. */
async function backedUp() {
  const world = World.healthy();
  world.store.contents.notes.push('monday');
  world.backups.push({ occasion: 'on-request', backup: await world.backUp() });
  world.store.contents.notes.push('tuesday');
  return world;
}

const fromBackup = (world: World) => world.restoring(world.backups[0].backup);

async function expectRestored(world: World, notes = ['monday']) {
  await expectAsSet(world);
  expect([world.record?.clusterId, world.store.contents.notes]).toEqual(['cluster-1', notes]);
}

test("`restore` takes the cluster's name as consent", async () => {
  const world = await backedUp();
  expect(await world.pursue(fromBackup(world), { confirm: USUAL })).toMatchObject({
    actions: [],
    refusals: expect.stringMatching(/every change .* since monday was taken\n.*give confirm: homelab$/),
  });
});

test('`restore` in place backs up, marks and stops every control plane before any data moves, and restarts workers last', async () => {
  const world = await backedUp();
  const { actions } = await world.pursue(fromBackup(world), { confirm });
  expect(actions.filter((action) => /^(backup|mark-begun|stop|set-aside|reset|restart)/.test(action))).toEqual([
    'backup before-restore',
    ...['mark-begun', 'stop', 'set-aside'].flatMap((verb) => TRIO.map((name) => `${verb} ${name}`)),
    'reset cp1',
    ...USUAL.map((name) => `restart ${name}`),
  ]);
  await expectRestored(world);
});

test('`restore` stops nothing when the backup before it fails', async () => {
  const world = await backedUp();
  world.beforeAction = failing('backup', 'the bucket is full');
  expect(await world.pursue(fromBackup(world), { confirm })).toMatchObject({ exit: 1, actions: [] });
});

test.each<[string, (world: World) => unknown]>([
  ['in place', () => undefined],
  ['on wiped hosts, without state', (w) => [w.wipe(...USUAL), w.loseState()]],
  ['after lost quorum', (w) => w.wipe('cp1', 'cp2')],
])(
  '`restore` %s is resumed, wherever it is killed',
  async (_name, damage) => {
    await killedAnywhere(
      async () => {
        const world = await backedUp();
        damage(world);
        return world;
      },
      (world, killAfter) => world.pursue(fromBackup(world), { confirm, killAfter }),
      expectRestored,
    );
  },
  60_000,
);

test("situation 44: after quorum is lost for good, `restore` goes on from the survivor's data, wherever it is killed", async () => {
  const arrange = async () => {
    const world = await backedUp();
    world.wipe('cp1', 'cp2');
    return world;
  };
  expect((await (await arrange()).plan()).refusals).toContain('`restore` with `snapshot: cp3`');
  await killedAnywhere(
    arrange,
    (world, killAfter) => world.pursue(world.restoring('cp3'), { confirm, killAfter }),
    (world) => expectRestored(world, ['monday', 'tuesday']),
  );
});

test('`restore` refuses a survivor that holds no data', async () => {
  const world = await backedUp();
  world.wipe('cp1');
  expect((await world.plan(confirm, world.restoring('cp1'))).refusals).toMatch(
    /^cp1: does not hold the cluster's data/,
  );
});

test("`restore` runs the snapshot's version, and leaves the upgrade to the next `up`", async () => {
  const world = await backedUp();
  world.spec.version = 'v1.35.2+k3s1';
  await world.up();
  await world.pursue(fromBackup(world), { confirm });
  expect(world.listedHosts.map(({ service }) => service?.version)).toEqual(USUAL.map(() => VERSION));
  expect((await world.plan()).stages).toContain('upgrade cp1');
});

test('`restore` refuses while a control plane is silent, unless confirm gives it up', async () => {
  const world = await backedUp();
  world.powerOff('cp1');
  expect(await world.pursue(fromBackup(world), { confirm })).toMatchObject({
    actions: [],
    refusals: expect.stringMatching(/^cp1: does not answer[^]*give confirm: homelab,cp1$/),
  });
  expect(await world.pursue(fromBackup(world), { confirm: ['homelab', 'cp1'] })).toMatchObject({ exit: 0 });
  expect(world.store.members.map(({ node }) => node)).toEqual(['cp2', 'cp3']);
});

test('`restore` turns to the restored node alone, while control planes that are not listed serve the old cluster', async () => {
  const world = await backedUp();
  world.list('cp1', 'w1', 'w2');
  expect(await world.pursue(fromBackup(world), { confirm: ['homelab', 'cp2', 'cp3'] })).toMatchObject({ exit: 0 });
  expect(world.hosts.cp1.etcd?.store.contents.notes).toEqual(['monday']);
});

test('a restore begins again when the cluster that it had brought back has lost its quorum', async () => {
  const world = await backedUp();
  await world.pursue(fromBackup(world), { confirm, killAfter: 'label cp2' });
  world.wipe('cp2');
  await world.pursue(fromBackup(world), { confirm });
  await expectRestored(world);
});

test('situation 45: old members that return after a restore are refused, and `rebuild` joins them to the restored side', async () => {
  const world = await backedUp();
  world.powerOff('cp1', 'cp2');
  await world.pursue(fromBackup(world), { confirm: ['homelab', 'cp1', 'cp2'] });
  world.powerOn('cp1', 'cp2');
  expect((await world.plan()).refusals).toMatch(/\(cp3\) is the restored side.*`rebuild` with `nodes: cp1,cp2`/);

  await world.pursue({ kind: 'rebuild', nodes: ['cp1', 'cp2'] }, { confirm: ['cp1', 'cp2'] });
  await expectRestored(world);
});

test('an old member and a restored one are not taken for a quorum', async () => {
  const world = World.healthy(TRIO);
  world.powerOff('cp1');
  await world.pursue(world.restoring('cp3'), { confirm: ['homelab', 'cp1'] });
  world.wipe('cp3');
  world.powerOn('cp1');
  expect((await world.plan()).refusals).toMatch(/lost its quorum/);
});

test.each(['mark-begun cp1', 'stop cp3', 'set-aside cp3', 'reset cp1', 'restart cp2', 'mark-finished cp3'])(
  'situation 46: after a restore was killed at "%s", `up` starts nothing',
  async (killAfter) => {
    const world = await backedUp();
    await world.pursue(fromBackup(world), { confirm, killAfter });
    expect(await world.up({ confirm: [...confirm, ...USUAL] })).toMatchObject({
      actions: [],
      refusals: expect.stringMatching(/a restore from monday was left unfinished.*`restore` again/),
    });
  },
);
