// Talos nodes that answer but are stuck while booting, and nodes whose address goes with their configuration.
import { expect } from '@jest/globals';
import { hostDrift } from '../../src/cluster/drift/hosts.ts';
import { only } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { failBoot } from './histories.ts';
import type { TalosHost } from './model/talos/host.ts';
import { TRIO, USUAL, World, type Name } from './world.ts';

const test = only('talos', 'k3s has nothing like it');
const hostOf = (world: World, name: Name) => world.hosts[name] as TalosHost;
const refusal = (text: RegExp) => ({ exit: 3, actions: [], refusals: expect.stringMatching(text) });

/** With a configuration that the settings have corrected since. */
function stuck(...names: Name[]) {
  const world = World.healthy();
  for (const name of names) failBoot(world, name);
  return world;
}

/** With the configuration that the settings ask for, until they are wiped. */
function stuckAsConfigured(world: World, ...names: Name[]) {
  for (const name of names) hostOf(world, name).failsToBoot = () => true;
  world.stop(...names);
  for (const name of names) hostOf(world, name).failsToBoot = () => false;
  return world;
}

async function afterFailedFirstUp() {
  const world = new World();
  hostOf(world, 'cp1').failsToBoot = () => true;
  expect(await world.up()).toMatchObject({
    actions: ['configure cp1'],
    failures: expect.stringMatching(/^cp1: found/),
  });
  hostOf(world, 'cp1').failsToBoot = () => false;
  return world;
}

test('no cluster is founded beside a control plane that is stuck while booting, and its log is shown', async () => {
  const world = await afterFailedFirstUp();
  expect(await world.up({ confirm: ['homelab', 'cp1'] })).toMatchObject(
    refusal(/^cp1: answers, but has not finished booting\. It might hold a cluster.*\n.*\n +the boot log of cp1$/),
  );
});

test('once the patch is corrected, the first control plane is rebooted with it, and the cluster is founded', async () => {
  const corrected = async () => {
    const world = await afterFailedFirstUp();
    failBoot(world, 'cp1');
    return world;
  };
  expect((await (await corrected()).up()).actions.slice(0, 3)).toEqual(['stage cp1', 'reboot cp1', 'bootstrap cp1']);
  await killedAnywhere(corrected, (world, killAfter) => world.up({ killAfter }));
});

test.each<[string, Name[]]>([
  ['a worker', ['w1']],
  ['a control plane', ['cp2']],
  ['two control planes', ['cp1', 'cp2']],
  ['every node', USUAL],
])(
  'when the boot of %s is stuck, one reboot with the corrected patch brings the same cluster back',
  async (_, names) => {
    const world = stuck(...names);
    const { record } = world;
    const { exit, actions } = await world.up();
    expect([exit, actions.toSorted()]).toEqual([
      0,
      names.flatMap((name) => [`stage ${name}`, `reboot ${name}`]).sort(),
    ]);
    expect(world.record).toEqual(record);
    await expectMatchesSettings(world);
    await killedAnywhere(
      () => stuck(...names),
      (killed, killAfter) => killed.up({ killAfter }),
    );
  },
);

test('two stuck control planes get their quorum back while the third is off', async () => {
  const world = stuck('cp1', 'cp2');
  world.powerOff('cp3');
  expect(await world.up()).toMatchObject({ failures: '', errors: expect.stringMatching(/^cp3: does not answer/) });
  expect(world.engine.voters(world.store).quorate).toBe(true);
});

test('a stuck worker boots at its own version, and is upgraded only after the control planes', async () => {
  const world = stuck('w1');
  world.spec.version = 'v1.35.2';
  expect(await world.up()).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});

test('a node that finishes booting just before its step is drained before it is rebooted', async () => {
  const world = stuck('w1');
  const host = hostOf(world, 'w1');
  // The run's second survey is the last to see it stuck.
  let surveys = 0;
  Object.defineProperty(host, 'overrides', {
    get() {
      if (++surveys === 2) host.isStuck = false;
      return {};
    },
  });
  expect((await world.up()).actions).toEqual(['cordon w1', 'stage w1', 'reboot w1', 'uncordon w1']);
  await expectMatchesSettings(world);
});

test('a stuck control plane with nothing to correct is left alone, and so are the other members', async () => {
  const world = stuckAsConfigured(World.healthy(), 'cp2');
  world.differ(['cp1'], 'reboot');
  expect(await world.up()).toMatchObject({
    exit: 1,
    actions: [],
    errors: expect.stringMatching(
      /^cp2: answers, but has not finished booting[^]*boot log of cp2\ncp1: reboot .* put off/,
    ),
  });
});

test('a quorum that is lost to stuck control planes is reported with their logs', async () => {
  const world = stuckAsConfigured(World.healthy(), 'cp1', 'cp2');
  expect((await world.up()).refusals).toMatch(/^cp1: answers, but has not finished booting[^]*boot log of cp2/m);
  expect(world.violations).toEqual([]);
});

test('consent that is lacking is asked for before a stuck node is rebooted', async () => {
  const world = stuck('w1');
  world.list(...TRIO, 'w1');
  expect(await world.up()).toMatchObject(refusal(/give confirm: w2$/));
});

test.each<Name>(['cp2', 'w1'])('the stuck node %s is rebuilt, with consent', async (name) => {
  const world = stuckAsConfigured(World.healthy(), name);
  const goal = { kind: 'rebuild', nodes: [name] } as const;
  expect(await world.pursue(goal)).toMatchObject(refusal(new RegExp(`give confirm: ${name}$`)));
  expect(await world.pursue(goal, { confirm: [name] })).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});

test("rebuilding the only control plane that might hold a cluster takes the cluster's name too", async () => {
  const world = await afterFailedFirstUp();
  const goal = { kind: 'rebuild', nodes: ['cp1'] } as const;
  expect(await world.pursue(goal, { confirm: ['cp1'] })).toMatchObject(refusal(/give confirm: cp1,homelab$/));
  const { exit, actions } = await world.pursue(goal, { confirm: ['cp1', 'homelab'] });
  expect([exit, actions[0]]).toEqual([0, 'wipe cp1']);
  await expectMatchesSettings(world);
});

test('rebuilding stuck control planes by name founds no cluster in the place of one that state knows', async () => {
  const world = stuckAsConfigured(World.healthy(TRIO), ...TRIO);
  expect(await world.pursue({ kind: 'rebuild', nodes: TRIO }, { confirm: [...TRIO, 'homelab'] })).toMatchObject(
    refusal(/second cluster is never founded/),
  );
});

test.each(['destroy', 'clear'] as const)('%s wipes a stuck node, with consent', async (kind) => {
  const world = await afterFailedFirstUp();
  expect(await world.pursue({ kind })).toMatchObject(refusal(/give confirm: homelab$/));
  expect(await world.pursue({ kind }, { confirm: ['homelab'] })).toMatchObject({ exit: 0, actions: ['wipe cp1'] });
});

test.each(['a backup', 'cp1'])('stuck control planes are restored from %s', async (source) => {
  const world = World.healthy();
  const backup = await world.backUp();
  for (const name of TRIO) failBoot(world, name);
  const goal = world.restoring(source === 'cp1' ? source : backup);
  expect(await world.pursue(goal, { confirm: ['homelab', ...TRIO] })).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});

test('a stuck node and a volume that is not mounted are drift', async () => {
  const world = stuck('w1');
  world.set('w2', { volumeFaults: ['the volume u-longhorn is not mounted'] });
  expect(hostDrift(world.spec, (await world.plan()).survey)).toMatchObject([
    { subject: 'w1', message: 'answers, but has not finished booting', repairedBy: ['recover'] },
    { subject: 'w2', message: 'the volume u-longhorn is not mounted' },
  ]);
});

test('destroy does not wait for a node whose static address it has erased', async () => {
  const world = World.healthy();
  hostOf(world, 'w1').lease = '192.0.2.143';
  expect(await world.pursue({ kind: 'destroy' }, { confirm: ['homelab'] })).toMatchObject({ exit: 0 });
  expect(world.hosts.w1.files).toBeUndefined();
});

test('a node with a static address is rebuilt after a warning, and joins again if DHCP has reserved it', async () => {
  const world = World.healthy();
  hostOf(world, 'w1').lease = world.hosts.w1.address;
  const goal = { kind: 'rebuild', nodes: ['w1'] } as const;
  for (const rebuild of [goal, { kind: 'clear' } as const]) {
    expect((await world.plan([], rebuild)).findings).toMatch(
      /^w1: wiping it erases its static address.*first-address/m,
    );
  }
  expect(await world.pursue(goal, { confirm: ['w1'] })).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});

test('a node that is known to get another address from DHCP is not wiped in order to join again', async () => {
  const world = World.healthy();
  world.set('w1', { addressLoss: { earlierAddress: '192.0.2.143', advice: '' } });
  for (const goal of [{ kind: 'rebuild', nodes: ['w1'] }, { kind: 'clear' }] as const) {
    expect(await world.pursue(goal, { confirm: ['homelab', 'w1'] })).toMatchObject(
      refusal(/^w1: .*DHCP last gave it 192\.0\.2\.143/),
    );
  }
});
