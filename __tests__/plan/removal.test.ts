import { expect } from '@jest/globals';
import { per, test } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { failing, listed, restarting, TRIO, World, type Name } from './world.ts';

function without(...names: Name[]) {
  const world = World.healthy();
  world.list(...world.spec.nodes.filter(({ address }) => names.every((name) => listed(name).address !== address)));
  return world;
}

test('without consent, the losses are listed with the exact value to give, and nothing changes', async () => {
  const world = without('cp3', 'w2');
  world.store.contents.volumes.push({ claim: 'photos', node: 'w2' });
  const { exit, actions, refusals } = await world.up();
  expect([exit, actions]).toEqual([3, []]);
  expect(refusals).toMatch(
    /^w2: it is no longer listed.*\nthe node w2 and its pods\nthe local volume of default\/photos$/m,
  );
  expect(refusals).toMatch(/give confirm: cp3,w2$/);
});

test.each([[['homelab']], [['cp3']], [['w1', 'cp3']]])(
  'confirm: %s is no consent to lose another node',
  async (confirm) => {
    expect(await without('cp3', 'w2').up({ confirm })).toMatchObject({ exit: 3, actions: [] });
  },
);

test('with consent, a node is backed up, drained, held, taken out of etcd, stopped and wiped', async () => {
  const world = without('cp3');
  world.store.contents.pods.push({ name: 'web', node: 'cp3' });
  expect((await world.up({ confirm: ['cp3'] })).actions).toEqual([
    ...['backup before-removal', 'cordon cp3', 'evict web'],
    ...per({
      k3s: ['hold cp3', 'remove-member cp3', 'stop cp3', 'wipe cp3', 'delete-password cp3'],
      talos: ['remove-member cp3', 'wipe cp3'],
    }),
    'delete-node cp3',
  ]);
  await expectMatchesSettings(world);
});

test('three control planes become one without a loss of quorum, wherever the run is killed', async () => {
  await killedAnywhere(
    () => without('cp1', 'cp3', 'w2'),
    (world, killAfter) => world.up({ confirm: ['cp1', 'cp3', 'w2'], killAfter }),
    async (world) => {
      await expectMatchesSettings(world);
      expect(world.allHosts.filter(({ files }) => files)).toEqual(world.listedHosts);
    },
  );
});

test('a node stays while storage cannot spare it', async () => {
  const world = without('w2');
  const told: string[] = [];
  world.guards.push({
    soleCopies: async () => [],
    evacuate: async (_api, node) => void told.push(`evacuate ${node}`),
    assertSpare: () => Promise.reject(new Error('it holds the last replica of photos')),
    readmit: async (_api, node) => void told.push(`readmit ${node}`),
  });
  const { actions, failures } = await world.up({ confirm: ['w2'] });
  expect(actions).toEqual(['backup before-removal', 'cordon w2', 'uncordon w2']);
  expect([told, failures]).toEqual([['evacuate w2', 'readmit w2'], expect.stringContaining('last replica')]);
});

test('a node that cannot be drained is not wiped with the last replica of a volume, but a dead one is removed', async () => {
  const world = without('w2');
  const nothing = async () => undefined;
  const soleCopies = async () => [{ node: 'w2', what: 'the volume photos', movable: true }];
  world.guards.push({ soleCopies, evacuate: nothing, assertSpare: nothing, readmit: nothing });
  world.hosts.w2.crashes = () => true;
  world.stop('w2');
  expect((await world.plan(['w2'])).refusals).toMatch(/^w2: is not at work.*\nthe volume photos$/);

  world.powerOff('w2');
  expect((await world.plan()).refusals).toMatch(/the volume photos\nconfirm: .*confirm: w2$/);
  expect((await world.up({ confirm: ['w2'] })).exit).toBe(0);
});

test('nothing is removed when the backup fails', async () => {
  const world = without('cp3', 'w2');
  world.powerOff('w2');
  world.beforeAction = failing('backup', 'the bucket is full');
  expect(await world.up({ confirm: ['cp3', 'w2'] })).toMatchObject({
    exit: 1,
    actions: [],
    failures: expect.stringContaining('the bucket is full'),
  });
});

test('a loss that appears between the two plans stops the run', async () => {
  const world = without('w2');
  const meanwhile = () => world.store.contents.volumes.push({ claim: 'photos', node: 'w2' });
  expect(await world.up({ confirm: ['w2'], meanwhile })).toMatchObject({
    exit: 3,
    actions: [],
    refusals: expect.stringMatching(/^w2: would now also lose the local volume of default\/photos/),
  });
});

test('a dead node loses its member and its Node, and its disk is said to hold secrets', async () => {
  const world = without('cp3');
  world.powerOff('cp3');
  expect((await world.plan()).refusals).toMatch(/give confirm: cp3$/);
  expect(await world.plan(['cp3'])).toMatchObject({
    stages: ['backup homelab', 'forget cp3'],
    findings: expect.stringMatching(/^cp3: cannot be wiped.*secrets/m),
  });
  await world.up({ confirm: ['cp3'] });
  await expectMatchesSettings(world);
});

test('a host that has since passed to another cluster is forgotten, and not touched', async () => {
  const world = without('w2');
  world.edit('w2', { cluster: 'shed' });
  expect((await world.plan(['w2'])).stages).toEqual(['backup homelab', 'forget w2']);
});

test('a live control plane is not removed while another is off', async () => {
  const world = without('cp3');
  world.powerOff('cp1');
  expect(await world.up({ confirm: ['cp3'] })).toMatchObject({
    actions: [],
    errors: expect.stringContaining('put off'),
  });
});

test('a drain that is blocked names the pod and its budget, and uncordons the node', async () => {
  const world = without('w2');
  world.store.contents.pods.push({ name: 'db-0', node: 'w2', budget: 'db' });
  const { exit, actions, failures } = await world.up({ confirm: ['w2'] });
  expect([exit, actions]).toEqual([1, ['backup before-removal', 'cordon w2', 'uncordon w2']]);
  expect(failures).toMatch(/^w2: drain failed: waited [^]*default\/db-0: .*disruption budget db /);
});

test('a member that no node explains is reported, holds restarts back, and goes with consent', async () => {
  const world = World.healthy();
  world.store.members.push({ id: '255', node: 'ghost', address: '192.0.2.99', learner: false });
  world.differ(['cp1']);
  expect(await world.up()).toMatchObject({
    exit: 1,
    actions: [],
    errors: expect.stringMatching(/^ghost: .* at 192\.0\.2\.99.*give confirm: ghost$/m),
  });
  expect((await world.plan(['ghost'])).stages).toEqual(['backup homelab', 'expel ghost', 'restart cp1']);
  await world.up({ confirm: ['ghost'] });
  await expectMatchesSettings(world);
});

test.each<Name>(['cp3', 'w2'])(
  '%s, removed while off, registers again, is reported and goes with consent',
  async (name) => {
    const world = without(name);
    world.powerOff(name);
    await world.up({ confirm: [name] });
    world.powerOn(name);
    world.differ(['w1']);

    const { exit, actions, errors } = await world.up();
    expect([exit, actions]).toEqual([1, restarting('w1')]);
    expect(errors).toMatch(new RegExp(`^${name}: it has registered again.*give confirm: ${name}$`));
    expect((await world.up({ confirm: [name] })).actions).toContain(`wipe ${name}`);
    await expectMatchesSettings(world);
  },
);

test('a node that is listed again after its removal was cut off takes pods again', async () => {
  // Talos keeps the data of a member that was removed, and has a test of its own for that.
  const between = per({ k3s: ['hold cp3', 'remove-member cp3', 'stop cp3'], talos: [] });
  for (const killAfter of ['cordon cp3', ...between, 'wipe cp3']) {
    const world = without('cp3');
    await world.up({ confirm: ['cp3'], killAfter });
    world.list(...TRIO, 'w1', 'w2');
    expect({ killAfter, ...(await world.up()) }).toMatchObject({ killAfter, exit: 0 });
    await expectMatchesSettings(world);
    expect(world.store.contents.nodes.cp3.spec.unschedulable).toBeUndefined();
  }
});
