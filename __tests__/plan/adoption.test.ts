import { expect } from '@jest/globals';
import { only, per, test } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { USUAL, World, type Name } from './world.ts';

const confirm = ['homelab'];

function madeByInstaller(names = USUAL) {
  const world = World.healthy(names);
  world.loseState();
  for (const name of names) {
    world.edit(name, { unmarked: true });
    const { metadata } = world.store.contents.nodes[name];
    metadata.annotations = {};
    delete metadata.labels['homelab-k8s/cluster'];
  }
  return world;
}

function onSqlite(names: Name[] = ['cp1', 'w1']) {
  const world = madeByInstaller(names);
  world.store.lone = true;
  world.edit('cp1', { firstStart: undefined });
  return world;
}

async function expectAdopted(world: World) {
  await expectMatchesSettings(world);
  expect(world.record?.clusterId).toBe('cluster-1');
  expect(world.listedHosts.filter(({ files }) => files?.unmarked)).toEqual([]);
}

test("a cluster of another installer is adopted node by node, with the cluster's name as consent", async () => {
  const world = madeByInstaller();
  expect((await world.plan(USUAL)).refusals).toMatch(
    /^homelab: is a cluster that this tool did not make[^]*confirm: homelab$/,
  );
  expect((await world.plan(confirm)).stages).toEqual(['backup homelab', ...USUAL.map((name) => `adopt ${name}`)]);
});

test('an adoption that is killed anywhere is finished', async () => {
  await killedAnywhere(madeByInstaller, (world, killAfter) => world.up({ confirm, killAfter }), expectAdopted);
});

test('while a live flag is missing from the settings, the lines to add are printed', async () => {
  const world = madeByInstaller();
  world.differ(['cp2'], 'unstated', { what: 'kubelet-arg: [max-pods=200]' });
  expect((await world.plan(confirm)).refusals).toMatch(
    per({
      k3s: /^cp2: .*Add to them:\nkubelet-arg: \[max-pods=200\]$/,
      talos: /^cp2: .*Add to them:\ntalos.patches .*\nmachine.sysctls.vm.swappiness$/,
    }),
  );
});

test('a cluster with a control plane off is not adopted', async () => {
  const world = madeByInstaller();
  world.powerOff('cp3');
  expect((await world.plan(confirm)).refusals).toMatch(/only in good health, and cp3 cannot be seen/);
});

only('k3s', 'Talos has no SQLite')(
  'one server on SQLite has its database copied aside, and then moves to etcd',
  async () => {
    const world = onSqlite();
    expect((await world.plan()).refusals).toMatch(/confirm: homelab$/);
    const { actions } = await world.up({ confirm });
    expect(actions.slice(0, 4)).toEqual(['stop cp1', 'copy-data cp1', 'configure cp1', 'restart cp1']);
    await expectAdopted(world);
  },
);

only('k3s', 'Talos has no SQLite')('a move to etcd that is killed anywhere is finished', async () => {
  await killedAnywhere(onSqlite, (world, killAfter) => world.up({ confirm, killAfter }), expectAdopted);
});
