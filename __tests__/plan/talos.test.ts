// What only Talos has: an operating system to upgrade, built-in workloads, and secrets without which no node answers.
import { expect } from '@jest/globals';
import { only } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import type { TalosHost } from './model/talos/host.ts';
import { secretsNamed, TRIO, USUAL, World, type Name } from './world.ts';

const test = only('talos', 'k3s has nothing like it');
const drained = (verb: string) => (name: string) => [`drain ${name}`, `${verb} ${name}`, `uncordon ${name}`];
const refusal = (text: RegExp) => ({ exit: 3, actions: [], refusals: expect.stringMatching(text) });

function upgrading(names = USUAL) {
  const world = World.healthy(names);
  Object.assign(world, { systemVersion: 'v1.13.1' }).spec.version = 'v1.35.2';
  return world;
}

test('after a backup, the system is upgraded node by node and drained, then Kubernetes, then the built-ins', async () => {
  const world = upgrading();
  expect((await world.plan()).stages).toEqual([
    'backup homelab',
    ...USUAL.flatMap(drained('reboot')),
    ...USUAL.flatMap(drained('upgrade')),
    'refresh homelab',
  ]);
  const { actions } = await world.up();
  expect(actions.filter((action) => /^(reboot|upgrade)/.test(action))).toEqual(
    USUAL.map((name) => `upgrade-system ${name}`),
  );
  await expectMatchesSettings(world);
});

test("a VIP that a control plane's own configuration declares is neither its address nor taken", async () => {
  const world = World.healthy();
  const vip = world.spec.vip?.address ?? '';
  world.set('cp2', { marker: undefined, vips: [vip] });
  world.set('cp1', { marker: undefined, vips: [vip], addresses: [`${vip}/32`, '192.0.2.11/24'] });
  world.set('cp3', { marker: undefined, vips: [], vipAnswers: true });
  expect((await world.plan()).refusals).toBe('');
});

test('an upgrade of the system that is killed anywhere is finished', async () => {
  await killedAnywhere(
    () => upgrading([...TRIO, 'w1']),
    (world, killAfter) => world.up({ killAfter }),
  );
});

test('an upgrade of the system alone has one backup, from before it began', async () => {
  const world = Object.assign(World.healthy(), { systemVersion: 'v1.13.1' });
  await world.up({ killAfter: 'upgrade-system cp1' });
  await world.up();
  await expectMatchesSettings(world);
  expect(world.backups).toMatchObject([{ trigger: 'before-upgrade' }]);
});

test('a node that falls back to its old system ends the upgrade', async () => {
  const world = upgrading();
  (world.hosts.cp1 as TalosHost).rejects = 'v1.13.1';
  const { actions, failures } = await world.up();
  expect(failures).toMatch(/^cp1: reboot failed: the upgrade did not take: it runs Talos v1\.13\.0/);
  expect(actions.filter((action) => /cp[23]|w\d/.test(action))).toEqual([]);
});

test('while a control plane is off, only the workers get the new system', async () => {
  const world = upgrading();
  world.powerOff('cp3');
  expect((await world.plan()).stages).toEqual(['w1', 'w2'].flatMap(drained('reboot')));
});

test('with two etcd members, neither Talos nor Kubernetes is upgraded on them, and the workers get the new Talos', async () => {
  const world = upgrading(['cp1', 'cp2', 'w1']);
  expect(await world.up()).toMatchObject({
    actions: ['cordon w1', 'upgrade-system w1', 'uncordon w1'],
    failures: '',
    errors: expect.stringMatching(/^cp1: reboot .* is put off.*Add a third control plane, or go down to one/),
  });
});

test.each<[string, Name[]]>([
  ['a third is added', TRIO],
  ['one is removed', ['cp1']],
])('the system of two members is upgraded once %s', async (_name, names) => {
  const world = upgrading(['cp1', 'cp2']);
  world.list(...names);
  expect(await world.up({ confirm: ['cp2'] })).toMatchObject({ failures: '' });
  expect(await world.up()).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});

test('a host that comes with another system joins with it, and is upgraded in the same run', async () => {
  const world = World.healthy(TRIO);
  Object.assign(world.hosts.w1, { installed: true, system: 'v1.13.2' });
  world.systemVersion = 'v1.13.0';
  world.list(...TRIO, 'w1');
  expect((await world.up()).actions).toEqual([
    'configure w1',
    'label w1',
    'cordon w1',
    'upgrade-system w1',
    'uncordon w1',
  ]);
  await expectMatchesSettings(world);
});

test('a patch that takes a reboot is staged on one drained node at a time, wherever the run is killed', async () => {
  const patching = () => {
    const world = World.healthy();
    world.differ(['cp1', 'cp2', 'w1'], 'reboot');
    return world;
  };
  expect((await patching().up()).actions).toEqual([
    ...['cp1', 'cp2', 'w1'].flatMap((name) =>
      ['cordon', 'stage', 'reboot', 'uncordon'].map((verb) => `${verb} ${name}`),
    ),
    'refresh',
  ]);
  await killedAnywhere(patching, (world, killAfter) => world.up({ killAfter }));
});

test('a member that is down, and still runs pods, is drained before the reboot that may heal it', async () => {
  const world = World.healthy();
  world.differ(['cp3'], 'reboot');
  world.hosts.cp3.broken = 'etcd';
  world.afterAction = (action) => action === 'reboot cp3' && (world.hosts.cp3.broken = undefined);
  expect((await world.up()).actions.slice(0, 3)).toEqual(['cordon cp3', 'stage cp3', 'reboot cp3']);
  await expectMatchesSettings(world);
});

test('a configuration that was staged, and is no longer wanted, is taken back without a reboot', async () => {
  const world = World.healthy();
  const host = world.hosts.cp1 as TalosHost;
  host.staged = host.files && { ...host.files, forcesNewCluster: true };
  expect((await world.up()).actions).toEqual(['configure cp1']);
  await expectMatchesSettings(world);
});

test('built-ins that lag behind are refreshed, but not while a control plane is off', async () => {
  const world = World.healthy();
  world.store.contents.builtIns = 'older';
  world.powerOff('cp3');
  expect(await world.up()).toMatchObject({ actions: [], errors: expect.stringMatching(/refresh .* put off/) });
  world.powerOn('cp3');
  expect(await world.up()).toMatchObject({ exit: 0, actions: ['refresh'] });
  await expectMatchesSettings(world);
});

test.each<[string, (world: World) => unknown, RegExp]>([
  ['an older series of Talos', (w) => (w.systemVersion = 'v1.12.6'), /cannot go back to v1\.12\.6/],
  ['a Kubernetes that Talos does not run', (w) => (w.spec.version = 'v1.37.0'), /runs Kubernetes 1\.31 to 1\.36/],
])('%s is refused once for all nodes', async (_name, ask, text) => {
  const world = World.healthy(USUAL, 'v1.36.0');
  ask(world);
  const outcome = await world.up();
  expect(outcome).toMatchObject(refusal(text));
  expect(outcome.refusals.split('\n').filter((line) => text.test(line))).toEqual([
    expect.stringMatching(/^cp1, .* w2: /),
  ]);
});

test('without the secrets, no command touches a node, whatever is confirmed', async () => {
  const world = World.healthy();
  world.record = world.storedSecrets = undefined;
  for (const goal of [
    { kind: 'up' },
    { kind: 'clear' },
    { kind: 'destroy' },
    { kind: 'rebuild', nodes: TRIO },
  ] as const) {
    expect(await world.pursue(goal, { confirm: ['homelab', ...USUAL] })).toMatchObject(refusal(/do not open it/));
  }
  world.givenSecrets = secretsNamed('live');
  await expectMatchesSettings(world);
});

test('a node whose Node was deleted registers again, though its configuration changes without a reboot', async () => {
  const world = World.healthy();
  delete world.store.contents.nodes.w2;
  world.differ(['w2'], 'live');
  expect(await world.up()).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});

test('a control plane that has left etcd is erased only by `rebuild`, which lists its volumes', async () => {
  const world = World.healthy(TRIO);
  world.store.contents.volumes.push({ claim: 'photos', node: 'cp3' });
  world.list('cp1', 'cp2');
  await world.up({ confirm: ['cp3'], killAfter: 'remove-member cp3' });
  world.list(...TRIO);
  const { actions, failures } = await world.up({ confirm: ['cp3'] });
  expect(actions.filter((action) => /erase|wipe/.test(action))).toEqual([]);
  expect(failures).toMatch(/^cp3: start failed[^]*local volumes included.*`rebuild` with `nodes: cp3`/);

  const goal = { kind: 'rebuild', nodes: ['cp3'] } as const;
  expect((await world.plan([], goal)).refusals).toMatch(/the local volume of default\/photos/);
  await world.pursue(goal, { confirm: ['cp3'] });
  await expectMatchesSettings(world);
});

test('a first control plane that joins an unknown cluster instead of founding one reports it, and no other node is set up', async () => {
  const world = World.healthy(['cp1']);
  world.loseState();
  world.list('cp2', 'w1');
  expect(await world.up()).toMatchObject({
    actions: ['configure cp2', 'label cp2'],
    failures: expect.stringMatching(/^cp2: found failed: .*joined the cluster of cp1 at 192\.0\.2\.11/),
  });
});

test('a control plane at a new address keeps its member', async () => {
  const world = World.healthy();
  world.move('cp2', '192.0.2.99');
  expect(await world.up()).toMatchObject({ exit: 0, actions: ['configure cp2', 'label cp2'] });
  await expectMatchesSettings(world);
});

test('erased control planes found no cluster in the place of one that state knows', async () => {
  const world = World.healthy(TRIO);
  world.powerOff(...TRIO);
  world.unmountData(...TRIO);
  world.powerOn(...TRIO);
  expect(await world.up()).toMatchObject(refusal(/second cluster is never founded/));
});
