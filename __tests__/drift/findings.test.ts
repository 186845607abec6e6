// How drift describes each fault of a node. The lab shows that these facts are read from real hosts.
import { expect } from '@jest/globals';
import { only, test } from '../plan/distributions.ts';
import { release, World } from '../plan/world.ts';

async function driftOf(world: World) {
  const { report } = await world.command('drift');
  return report.findings.flatMap(({ layer, repair, subject, message }) =>
    repair ? `${layer} ${repair} ${subject}: ${message}` : [],
  );
}

test('a wiped node and its NotReady Node are repaired by up', async () => {
  const world = World.healthy();
  world.wipe('w2');
  expect(await driftOf(world)).toEqual([
    'hosts up w2: was wiped: it holds nothing of the cluster',
    expect.stringMatching(/^cluster up w2: its Node is NotReady/),
  ]);
  await world.up();
  expect(await driftOf(world)).toEqual([]);
});

only('k3s', 'Talos cannot be stopped')(
  'a stopped worker with an older binary and no Node is repaired by up',
  async () => {
    const world = World.healthy();
    world.spec.version = release();
    world.stop('w1');
    world.hosts.w1.binary = release('v1.33.4');
    delete world.store.contents.nodes.w1;
    expect(await driftOf(world)).toEqual(
      expect.arrayContaining([
        'hosts up w1: its service is not running',
        'cluster up w1: its Node is missing',
        `cluster up w1: runs ${release('v1.33.4')}, not ${release()}`,
      ]),
    );
    await world.up();
    expect(await driftOf(world)).toEqual([]);
  },
);

test('a worker that does not answer needs a repair by hand', async () => {
  const world = World.healthy();
  world.powerOff('w2');
  expect(await driftOf(world)).toContainEqual(expect.stringMatching(/^hosts manual w2: does not answer/));
});
