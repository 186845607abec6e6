import { expect } from '@jest/globals';
import type { Goal } from '../../src/cluster/goal.ts';
import { only, per, test } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { failing, TRIO, USUAL, release, World } from './world.ts';

const confirm = ['homelab'];

/** A cluster that has one note in its backup, and another written since. */
async function backedUp() {
  const world = World.healthy();
  world.store.contents.notes.push('monday');
  world.backups.push({ trigger: 'on-request', backup: await world.backUp() });
  world.store.contents.notes.push('tuesday');
  return world;
}

const fromBackup = (world: World) => world.restoring(world.backups[0].backup);

async function expectRestored(world: World, notes = ['monday']) {
  await expectMatchesSettings(world);
  expect([world.record?.clusterId, world.store.contents.notes]).toEqual(['cluster-1', notes]);
}

test("`restore` takes the cluster's name as consent", async () => {
  const world = await backedUp();
  expect(await world.pursue(fromBackup(world), { confirm: USUAL })).toMatchObject({
    actions: [],
    refusals: expect.stringMatching(/every change .* since monday was taken\n[^]*give confirm: homelab$/),
  });
});

only('k3s', 'Talos cannot be stopped')(
  '`restore` in place backs up, marks and stops every control plane before any data moves, and restarts workers last',
  async () => {
    const world = await backedUp();
    const { actions } = await world.pursue(fromBackup(world), { confirm });
    expect(actions.filter((action) => /^(backup|mark-begun|stop|set-aside|reset|restart)/.test(action))).toEqual([
      'backup before-restore',
      ...['mark-begun', 'stop', 'set-aside'].flatMap((verb) => TRIO.map((name) => `${verb} ${name}`)),
      'reset cp1',
      ...USUAL.map((name) => `restart ${name}`),
    ]);
    await expectRestored(world);
  },
);

test('`restore` stops nothing when the backup before it fails', async () => {
  const world = await backedUp();
  world.beforeAction = failing('backup', 'the bucket is full');
  expect(await world.pursue(fromBackup(world), { confirm })).toMatchObject({ exit: 1, actions: [] });
});

test.each<[string, (world: World) => unknown]>([
  ['in place', () => undefined],
  ['on wiped hosts, without state', (w) => [w.wipe(...USUAL), w.loseState()]],
  ['after lost quorum', (w) => w.wipe('cp1', 'cp2')],
])('`restore` %s is resumed, wherever it is killed', async (_name, damage) => {
  await killedAnywhere(
    async () => {
      const world = await backedUp();
      damage(world);
      return world;
    },
    (world, killAfter) => world.pursue(fromBackup(world), { confirm, killAfter }),
    expectRestored,
  );
});

test("after quorum is lost for good, `restore` goes on from the survivor's data, wherever it is killed", async () => {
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
  world.spec.version = release('v1.35.2');
  await world.up();
  await world.pursue(fromBackup(world), { confirm });
  expect(world.listedHosts.map(({ service }) => service?.version)).toEqual(USUAL.map(() => release()));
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

only('k3s', 'Talos cannot be stopped')(
  '`restore` turns to the restored node alone, while control planes that are not listed serve the old cluster',
  async () => {
    const world = await backedUp();
    world.list('cp1', 'w1', 'w2');
    expect(await world.pursue(fromBackup(world), { confirm: ['homelab', 'cp2', 'cp3'] })).toMatchObject({ exit: 0 });
    expect(world.hosts.cp1.etcd?.store.contents.notes).toEqual(['monday']);
  },
);

test('a restore begins again when the cluster that it had brought back has lost its quorum', async () => {
  const world = await backedUp();
  await world.pursue(fromBackup(world), { confirm, killAfter: 'label cp2' });
  world.wipe('cp2');
  await world.pursue(fromBackup(world), { confirm });
  await expectRestored(world);
});

test('old members that return after a restore are refused, and `rebuild` joins them to the restored side', async () => {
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
  // Without a leader, Talos does not list the members, so the plan cannot be sure.
  const { refusals, errors } = await world.plan();
  expect(per({ k3s: refusals, talos: errors })).toMatch(/lost its quorum/);
});

test('after a restore was killed, `up` starts nothing', async () => {
  const between = per({
    k3s: ['stop cp3', 'set-aside cp3', 'reset cp1', 'restart cp2'],
    talos: ['erase cp1', 'erase cp3', 'bootstrap cp1', 'reboot w1'],
  });
  for (const killAfter of ['mark-begun cp1', ...between, 'mark-finished cp3']) {
    const world = await backedUp();
    await world.pursue(fromBackup(world), { confirm, killAfter });
    expect(await world.up({ confirm: [...confirm, ...USUAL] })).toMatchObject({
      actions: [],
      refusals: expect.stringMatching(/a restore from monday was left unfinished.*`restore` again/),
    });
  }
});

test('without a snapshot, `restore` resumes the unfinished one', async () => {
  const world = await backedUp();
  await world.pursue(fromBackup(world), { confirm, killAfter: 'mark-begun cp1' });
  expect(await world.restore(undefined, { confirm })).toMatchObject({ exit: 0 });
  await expectRestored(world);
});

test('without a snapshot, `restore` does not repeat one that another run finishes before the lock is free', async () => {
  const world = await backedUp();
  await world.pursue(fromBackup(world), { confirm, killAfter: 'mark-finished cp3' });
  const mark = world.hosts.cp1.restore;
  world.state.beforeCall = (call) =>
    call === 'lock' && world.set('cp1', { restore: mark && { ...mark, phase: 'finished' } });
  expect(await world.restore(undefined, { confirm })).toMatchObject({
    exit: 3,
    actions: [],
    refusals: 'snapshot: is required, since the restore from monday is no longer unfinished.',
  });
});

const onTalos = only('talos', 'k3s is stopped, and joins only when told to');

onTalos('`restore` says that volumes go, and erases every control plane before one is bootstrapped', async () => {
  const world = await backedUp();
  world.store.contents.volumes.push({ claim: 'photos', node: 'cp2' });
  expect((await world.plan([], fromBackup(world))).refusals).toMatch(
    /cp2: this would be lost:\nthe local volume of default\/photos/,
  );
  const { actions } = await world.pursue(fromBackup(world), { confirm: ['homelab', 'cp2'] });
  expect(actions.filter((action) => /^(backup|mark-begun|erase|bootstrap|reboot)/.test(action))).toEqual([
    'backup before-restore',
    ...['mark-begun', 'erase'].flatMap((verb) => TRIO.map((name) => `${verb} ${name}`)),
    ...['bootstrap cp1', 'reboot w1', 'reboot w2'],
  ]);
  await expectRestored(world);
});

onTalos('`restore` erases nothing while a control plane that is not listed holds the old cluster', async () => {
  const world = await backedUp();
  world.list('cp1', 'w1', 'w2');
  const consent = { confirm: ['homelab', 'cp2', 'cp3'] };
  expect(await world.pursue(fromBackup(world), consent)).toMatchObject({
    actions: [],
    refusals: expect.stringMatching(/^cp2: .*would join it again. List it .* or shut it down/),
  });
  world.powerOff('cp2', 'cp3');
  expect(await world.pursue(fromBackup(world), consent)).toMatchObject({ exit: 0 });
});

onTalos.each<[string, (world: World) => Goal, string[]]>([
  ['a backup', fromBackup, ['monday']],
  ['a survivor', (world) => world.restoring('cp3'), ['monday', 'tuesday']],
])(
  'when an erased node joins the old cluster again, a restore from %s stops, and works the next time',
  async (_name, goal, notes) => {
    const world = await backedUp();
    const linger = (lingers: boolean) =>
      [world.hosts.cp1, world.hosts.cp3].map((host) => Object.assign(host, { lingers }));
    linger(true);
    // It is back before the last one has gone down.
    world.afterAction = (action) => action === 'erase cp1' && world.engine.settle();
    const { actions, failures } = await world.pursue(goal(world), { confirm });
    expect(failures).toMatch(/restore failed: .* joined the old cluster again/);
    expect(actions.filter((action) => /^(bootstrap|stage)/.test(action))).toEqual([]);

    world.afterAction = () => undefined;
    linger(false);
    await world.pursue(goal(world), { confirm });
    await expectRestored(world, notes);
  },
);

onTalos('a restore from a healthy survivor leaves no force-new-cluster behind, wherever it is killed', async () => {
  await killedAnywhere(
    backedUp,
    (world, killAfter) => world.pursue(world.restoring('cp3'), { confirm, killAfter }),
    async (world) => {
      world.stop('cp3');
      await expectRestored(world, ['monday', 'tuesday']);
    },
  );
});

onTalos('a restore from a survivor that is abandoned for a backup leaves no force-new-cluster behind', async () => {
  const world = await backedUp();
  await world.pursue(world.restoring('cp3'), { confirm, killAfter: 'reboot cp3' });
  await world.pursue(fromBackup(world), { confirm });
  world.stop('cp3');
  await expectRestored(world);
});

onTalos(
  'a control plane that came back and has joined the restored cluster is not erased again, which would cost the quorum',
  async () => {
    const world = await backedUp();
    const consent = ['homelab', 'cp2', 'cp3'];
    world.powerOff('cp2', 'cp3');
    await world.pursue(fromBackup(world), { confirm: consent, killAfter: 'mark-restored cp1' });
    world.powerOn('cp2');
    await world.pursue(fromBackup(world), { confirm: consent, killAfter: 'erase cp2' });
    const { exit, actions } = await world.pursue(fromBackup(world), { confirm: consent });
    expect([exit, actions.filter((action) => /^(erase|bootstrap)/.test(action))]).toEqual([0, []]);
  },
);

onTalos('a node that was cleared, and has joined old members that came back, is cleared again', async () => {
  const world = World.healthy(['cp1', 'cp2', 'cp3', 'cp4', 'cp5']);
  const goal = world.restoring(await world.backUp());
  const consent = ['homelab', 'cp3', 'cp4', 'cp5'];
  world.powerOff('cp3', 'cp4', 'cp5');
  world.afterAction = (action) => action === 'bootstrap cp1' && world.powerOff('cp2');
  await world.pursue(goal, { confirm: consent, killAfter: 'mark-restored cp1' });
  world.afterAction = () => undefined;
  world.powerOff('cp1');
  // The old cluster takes a newcomer only once it misses no member.
  const old = world.hosts.cp3.etcd?.store;
  if (old) old.members = old.members.filter(({ node }) => node !== 'cp1');
  world.powerOn('cp2', 'cp3', 'cp4', 'cp5');
  world.powerOn('cp1');
  expect((await world.pursue(goal, { confirm })).actions).toContain('erase cp2');
  await expectMatchesSettings(world);
});

test('a restore that lacks only its last mark is over once that node has been removed', async () => {
  const world = await backedUp();
  await world.pursue(fromBackup(world), { confirm, killAfter: 'mark-finished cp3' });
  world.powerOff('cp1');
  world.list('cp2', 'cp3', 'w1', 'w2');
  await world.up({ confirm: ['cp1'] });
  world.powerOn('cp1');
  // k3s joins etcd again by itself, and so takes the restore up again.
  expect((await world.plan()).refusals).toMatch(per({ k3s: /left unfinished/, talos: /^$/ }));
});

onTalos('control planes that hold replicas are erased only with their own names in confirm', async () => {
  const world = await backedUp();
  world.spec.volumeFolders = ['/var/mnt/longhorn'];
  const refused = await world.pursue(fromBackup(world), { confirm });
  expect([refused.exit, refused.actions]).toEqual([3, []]);
  expect(refused.refusals).toMatch(/replicas in \/var\/mnt\/longhorn[^]*confirm: homelab,cp1,cp2,cp3/);
  await world.pursue(fromBackup(world), { confirm: ['homelab', 'cp1', 'cp2', 'cp3'] });
  await expectRestored(world);
});
