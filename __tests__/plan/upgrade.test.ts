import { expect } from '@jest/globals';
import { only, per, test } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { failing, listed, release, restarting, TRIO, USUAL, World } from './world.ts';

const NEXT = 'v1.35.2';

const refresh = () => per({ k3s: [], talos: ['refresh homelab'] });

function upgrading(names = USUAL) {
  const world = World.healthy(names);
  world.spec.version = release(NEXT);
  return world;
}

test('after a backup, the control planes and then the workers are drained and upgraded one at a time', async () => {
  const world = upgrading();
  expect((await world.plan()).stages).toEqual([
    'backup homelab',
    ...USUAL.flatMap((name) => [`drain ${name}`, `upgrade ${name}`, `uncordon ${name}`]),
    ...refresh(),
  ]);
  await world.up();
  await expectMatchesSettings(world);
  expect(world.backups).toMatchObject([{ trigger: 'before-upgrade', backup: { version: release() } }]);
});

test('a lone node is not drained', async () => {
  expect((await upgrading(['cp1']).plan()).stages).toEqual(['backup homelab', 'upgrade cp1', ...refresh()]);
});

only('k3s', 'Talos is sent no release')(
  'a node that still runs the old version afterwards ends the upgrade',
  async () => {
    const world = upgrading();
    world.afterAction = (action) => action === 'deliver cp1' && (world.hosts.cp1.binary = 'v1.34.3+k3s1');
    const { actions, failures } = await world.up();
    expect([actions.at(-1), failures]).toEqual(['restart cp1', expect.stringContaining('its Node says v1.34.3')]);
  },
);

test('nothing is upgraded when the backup fails', async () => {
  const world = upgrading();
  world.beforeAction = failing('backup', 'the bucket is full');
  expect(await world.up()).toMatchObject({ exit: 1, actions: [] });
});

test('while a control plane is off, no node is upgraded and no newer worker joins', async () => {
  const world = upgrading([...TRIO, 'w1']);
  world.list(...USUAL);
  world.powerOff('cp3');
  expect((await world.plan()).stages).toEqual([]);
});

test('a worker joins at the new version only once the control planes that leave at the old one are gone', async () => {
  const world = upgrading(TRIO);
  world.list('cp1', listed('cp2', { role: 'worker' }), 'w1');
  await world.up({ confirm: ['cp2', 'cp3'] });
  await expectMatchesSettings(world);
});

test.each([
  ['skips a minor', 'v1.35.0', /would skip a minor version\. Upgrade to the newest v1\.34 first/],
  ['is older', 'v1.33.0', /cannot go back.*Ask for v1\.33\.4\S* or later/],
])('a version that %s is refused, naming the one to take', async (_name, version, refusal) => {
  const world = World.healthy(USUAL, release('v1.33.4'));
  world.spec.version = release(version);
  expect(await world.up()).toMatchObject({ exit: 3, actions: [], refusals: expect.stringMatching(refusal) });
});

only('k3s', "Talos's etcd comes with its system")('a version that takes an old etcd to 3.6 is refused', async () => {
  const world = World.healthy(USUAL, release('v1.33.4'));
  world.etcdVersion = '3.5.21';
  world.spec.version = release('v1.34.3');
  expect((await world.plan()).refusals).toMatch(/etcd is 3\.5\.21.*Upgrade to the newest v1\.33 first/);
});

only('k3s', 'Talos is sent no release')(
  'a minor is not skipped on a node that has the release between but never ran it',
  async () => {
    const world = upgrading(TRIO);
    await world.up({ killAfter: 'deliver cp3' });
    world.spec.version = release('v1.36.0');
    expect((await world.plan()).refusals).toMatch(/^cp3: .*would skip a minor/);
    world.stop('cp3');
    await world.up();
    await expectMatchesSettings(world);
  },
);

test('a worker that was off during two upgrades is pointed to `rebuild`', async () => {
  const world = upgrading();
  world.powerOff('w1');
  await world.up();
  world.spec.version = release('v1.36.0');
  await world.up();
  world.powerOn('w1');
  expect((await world.plan()).refusals).toMatch(/^w1: .*would skip a minor.*`rebuild` with `nodes: w1`/);
  await world.pursue({ kind: 'rebuild', nodes: ['w1'] }, { confirm: ['w1'] });
  await expectMatchesSettings(world);
});

only('k3s', 'a removed Talos node serves no API')(
  'nothing is upgraded past a removed control plane that has registered again',
  async () => {
    const world = World.healthy();
    world.list('cp1', 'cp2', 'w1', 'w2');
    world.powerOff('cp3');
    await world.up({ confirm: ['cp3'] });
    world.powerOn('cp3');
    world.spec.version = release(NEXT);
    expect(await world.plan()).toMatchObject({ stages: [], errors: expect.stringContaining('give confirm: cp3') });
  },
);

test('an upgrade that died anywhere is finished, and only what it cordoned is uncordoned', async () => {
  await killedAnywhere(
    () => {
      const world = upgrading();
      world.store.contents.nodes.w1.spec.unschedulable = true;
      return world;
    },
    (world, killAfter) => world.up({ killAfter }),
    async (world) => {
      await expectMatchesSettings(world);
      expect(USUAL.filter((name) => world.store.contents.nodes[name].spec.unschedulable)).toEqual(['w1']);
    },
  );
});

test('it is finished without a version in the settings too, and without a second backup', async () => {
  const world = upgrading();
  await world.up({ killAfter: restarting('cp2').at(-1) });
  world.spec.version = undefined;
  await world.up();
  await expectMatchesSettings(world);
  expect([world.hosts.w2.service?.version, world.backups.length]).toEqual([release(NEXT), 1]);
});
