import { expect } from '@jest/globals';
import { hookId } from '../../src/cluster/spec.ts';
import { only, test } from './distributions.ts';
import { listed, secretsNamed, USUAL, VIP, World } from './world.ts';

test('empty hosts get one founder, control planes one at a time and workers together', async () => {
  expect(await new World().plan()).toMatchObject({
    stages: ['found cp1', 'join cp2', 'join cp3 + join w1 + join w2'],
    refusals: '',
    errors: '',
  });
});

test('a control plane that does not answer is waited for, and nothing is founded', async () => {
  const world = new World();
  world.powerOff('cp3');
  expect(await world.plan()).toMatchObject({
    stages: [],
    isRefusalTemporary: true,
    refusals: expect.stringMatching(/^192\.0\.2\.13: does not answer .*might hold a cluster/),
  });
});

test('marking a control plane away does not let a cluster be founded without it', async () => {
  const world = new World();
  world.list('cp1', 'cp2', listed('cp3', { away: true }));
  expect(await world.plan()).toMatchObject({
    stages: [],
    isRefusalTemporary: false,
    refusals: expect.stringContaining('might hold'),
  });
});

test('a worker that does not answer is named, and the rest is built', async () => {
  const world = new World();
  world.powerOff('w1');
  expect(await world.plan()).toMatchObject({
    stages: ['found cp1', 'join cp2', 'join cp3 + join w2'],
    errors: expect.stringMatching(/^192\.0\.2\.21: does not answer/),
  });
});

test('a founder that was interrupted founds again, wherever it is in the list, with its token', async () => {
  const world = new World();
  world.list('cp2', 'cp1', 'cp3');
  world.storedSecrets = secretsNamed('live');
  await world.up({ killAfter: 'configure cp2' });
  world.loseState();
  world.list(...USUAL);
  const { stages, survey } = await world.plan();
  expect(stages.slice(0, 2)).toEqual(['found cp2', 'join cp1']);
  expect(survey.secrets).toEqual(secretsNamed('live'));
});

test('secrets that only reached the state are used', async () => {
  const world = new World();
  world.storedSecrets = secretsNamed('stored');
  expect((await world.plan()).survey.secrets).toEqual(secretsNamed('stored'));
});

test('a join that was interrupted goes on first, and its learner is not cleared', async () => {
  const world = World.healthy(['cp1']);
  world.list(...USUAL);
  world.set('cp3', {
    holds: 'unfinished',
    installedAs: 'control-plane',
    marker: { cluster: 'homelab', name: 'cp3', vip: VIP },
  });
  world.store.members.push({ id: '99', node: '', address: '192.0.2.13', learner: true });
  expect((await world.plan()).stages).toEqual(['join cp3', 'join cp2', 'join w1 + join w2']);
});

test('a first run that is killed after any action is finished with the same token and CA', async () => {
  const { actions } = await new World().up();
  for (let killAfter = 1; killAfter <= actions.length; killAfter++) {
    const world = new World();
    await world.up({ killAfter });
    const secrets = world.storedSecrets;
    expect(await world.up()).toMatchObject({ exit: 0 });
    expect(await world.plan()).toMatchObject({ stages: [], refusals: '', errors: '' });
    expect([world.record?.clusterId, world.store.contents.secrets, world.violations]).toEqual([
      'cluster-1',
      secrets,
      [],
    ]);
  }
});

test('an interrupted founder that is now to be a worker is wiped before another founds', async () => {
  const world = new World(['cp1', 'cp2']);
  await world.up({ killAfter: 'configure cp1' });
  world.list(listed('cp1', { role: 'worker' }), 'cp2');
  expect((await world.plan(['cp1'])).stages).toEqual(['wipe cp1', 'found cp2', 'join cp1']);
});

test('a cluster that state knows is not founded again on empty hosts', async () => {
  const world = World.healthy();
  world.wipe(...USUAL);
  expect((await world.plan()).refusals).toMatch(
    /state knows the cluster homelab.*`restore`.*`rebuild`.*another cluster-name/,
  );
});

test('without state, a worker that once joined is proof enough of a cluster', async () => {
  const world = World.healthy();
  world.wipe('cp1', 'cp2', 'cp3', 'w2');
  world.record = undefined;
  expect((await world.plan()).refusals).toMatch(/^cluster: w1 once joined/);
});

test('one control plane founds too', async () => {
  expect((await new World(['cp1', 'w1']).plan()).stages).toEqual(['found cp1', 'join w1']);
});

test('an even number of control planes goes on, with a warning', async () => {
  expect(await new World(['cp1', 'cp2']).plan()).toMatchObject({
    stages: ['found cp1', 'join cp2'],
    findings: expect.stringMatching(/2 is an even number/),
  });
});

test('every failure of every host is listed', async () => {
  const world = new World();
  world.hosts.cp1.preflightErrors = ['no room', 'wrong clock'];
  world.hosts.cp2.absence = { kind: 'locked-out', cause: 'no sudo' };
  world.set('w1', { hostName: 'CP3.home.example' });
  world.set('w2', { machineId: 'id-cp1', hostName: 'not_a_name' });
  const { refusals, stages } = await world.plan();
  expect(stages).toEqual([]);
  expect(refusals.split('\n')).toEqual(
    ['no sudo', 'no room', 'wrong clock', 'no usable node name', 'same machine ID', 'same name'].map((words) =>
      expect.stringContaining(words),
    ),
  );
});

test('a host that has joined is looked after even when it would fail preflight now', async () => {
  const world = World.healthy();
  world.hosts.w1.preflightErrors = ['no room'];
  expect(await world.plan()).toMatchObject({ refusals: '', findings: expect.stringContaining('w1: no room') });
});

test.each([
  ['is an address of w1', (world: World) => world.set('w1', { addresses: ['192.0.2.21/24', `${VIP}/24`] })],
  ['is not on the subnet of cp2', (world: World) => world.set('cp2', { subnets: ['198.51.100.0/24'] })],
  ['is taken', (world: World) => world.set('cp3', { vipAnswers: true })],
])('the run stops when the VIP %s, unless something else serves it', async (cause, arrange) => {
  const world = new World();
  arrange(world);
  expect((await world.plan()).refusals).toContain(`api-vip: ${VIP} ${cause}`);
  world.spec.vip = { address: VIP, managed: false };
  expect((await world.plan()).refusals).toBe('');
});

only('k3s', 'Talos runs no hooks')(
  'hosts are prepared, then hooks run in their order, before anything is founded',
  async () => {
    const world = new World(['cp1', 'w1']);
    world.hosts.cp1.setupTasks = ['wait for cloud-init'];
    world.spec.hooks = [
      { run: 'one', roles: ['worker'] },
      { run: 'two', roles: ['control-plane', 'worker'] },
    ];
    expect((await world.plan()).stages).toEqual([
      'prepare cp1',
      'run-hook w1',
      'run-hook cp1 + run-hook w1',
      'found cp1',
      'join w1',
    ]);
  },
);

only('k3s', 'Talos runs no hooks')(
  'a hook runs once, and again when its text changes: on control planes, one at a time',
  async () => {
    const world = World.healthy();
    const hook = { run: 'one', roles: ['control-plane', 'worker'] as const };
    for (const name of USUAL) world.hosts[name].hooksDone = [hookId(hook)];
    world.spec.hooks = [hook];
    expect((await world.plan()).stages).toEqual([]);
    world.spec.hooks = [{ ...hook, run: 'two' }];
    expect((await world.plan()).stages).toEqual([
      'run-hook cp1',
      'run-hook cp2',
      'run-hook cp3',
      'run-hook w1 + run-hook w2',
    ]);
  },
);
