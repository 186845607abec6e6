import { expect } from '@jest/globals';
import { test } from './distributions.ts';
import { nodeObject } from './model/datastore.ts';
import { TRIO, World } from './world.ts';

/** Four nodes in a range with room for four. */
function fullCluster() {
  const world = World.healthy([...TRIO, 'w1']);
  world.spec.podPools = [{ cidr: '10.50.0.0/22', nodePrefix: 24, allocator: 'kubernetes' }];
  return world;
}

test('a full pod range stops nothing while no node is added', async () => {
  expect(await fullCluster().plan()).toMatchObject({ refusals: '', stages: [] });
});

test('a node is not replaced in one run when the pod range has no room for both', async () => {
  const world = fullCluster();
  world.list(...TRIO, 'w2');
  expect((await world.plan(['w1'])).refusals).toMatch(/^pod-cidr: 10.50.0.0\/22 has room for 0 more .*w2/);
});

test('a dead node, which is removed first, makes room for its replacement', async () => {
  const world = fullCluster();
  world.powerOff('w1');
  world.list(...TRIO, 'w2');
  expect((await world.plan(['w1'])).refusals).toBe('');
});

test('a Node that this tool does not manage takes a subnet too', async () => {
  const world = World.healthy(TRIO);
  world.spec.podPools = fullCluster().spec.podPools;
  world.list(...TRIO, 'w1');
  expect((await world.plan()).refusals).toBe('');
  world.store.contents.nodes.guest = nodeObject('guest', '192.0.2.99', 'worker', 'v1.34.3');
  expect((await world.plan()).refusals).toMatch(/^pod-cidr: .*4 Nodes/);
});

test('a smaller mask size makes no room, since the Nodes keep their subnets', async () => {
  const world = fullCluster();
  for (const [index, { spec }] of Object.values(world.store.contents.nodes).entries()) {
    Object.assign(spec, { podCIDRs: [`10.50.${index}.0/24`] });
  }
  world.spec.podPools = [{ cidr: '10.50.0.0/22', nodePrefix: 26, allocator: 'kubernetes' }];
  world.list(...TRIO, 'w1', 'w2');
  expect((await world.plan()).refusals).toMatch(/^pod-cidr: .*room for 0 more/);
});
