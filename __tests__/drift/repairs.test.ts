// Whether a finding says truly that `up` repairs it, on the model of a cluster.
import { expect } from '@jest/globals';
import { per, test } from '../plan/distributions.ts';
import { World } from '../plan/world.ts';

const differs = () =>
  per({
    k3s: 'config.yaml differs',
    talos: 'its configuration differs in machine.kubelet.extraArgs.max-pods, which takes no reboot',
  });

async function driftOf(world: World) {
  const { report } = await world.command('drift');
  return report.findings.flatMap(({ repair, subject, message }) => (repair ? `${repair} ${subject}: ${message}` : []));
}

test('a healthy cluster has none, and a node that is away is not missed', async () => {
  const world = World.healthy();
  world.powerOff('w1');
  world.spec.nodes = world.spec.nodes.map((node) => ({ ...node, away: node.address === world.hosts.w1.address }));
  expect(await driftOf(world)).toEqual([]);
});

test('what is called repairable is gone after up', async () => {
  const world = World.healthy();
  world.stop('cp2');
  world.wipe('w1');
  world.differ(['cp3', 'w2']);
  const found = await driftOf(world);
  expect(found).toEqual(
    expect.arrayContaining([
      ...per({ k3s: ['up cp2: its service is not running'], talos: [] }),
      `up cp3: ${differs()}`,
    ]),
  );
  expect(found.filter((line) => !line.startsWith('up '))).toEqual([]);
  await world.up();
  expect(await driftOf(world)).toEqual([]);
});

test("a restart that must wait for etcd's quorum is not promised", async () => {
  const world = World.healthy();
  world.powerOff('cp1');
  world.differ(['cp2', 'w1']);
  expect(await driftOf(world)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^manual cp1: does not answer/),
      `manual cp2: ${differs()}`,
      `up w1: ${differs()}`,
    ]),
  );
});

test('while a loss lacks consent, up repairs nothing without it', async () => {
  const world = World.healthy();
  world.list('cp1', 'cp2', 'cp3', 'w1');
  world.differ(['w1']);
  expect(await driftOf(world)).toEqual([
    `consent w1: ${differs()}`,
    'consent w2: is in the cluster, and is not listed',
  ]);
});

test('a lost quorum is drift that up refuses to touch', async () => {
  const world = World.healthy();
  world.powerOff('cp1', 'cp2');
  world.differ(['w1']);
  const found = await driftOf(world);
  expect(found).toContainEqual(expect.stringMatching(/^manual cluster: etcd has lost its quorum/));
  expect(found.filter((line) => !line.startsWith('manual '))).toEqual([]);
});
