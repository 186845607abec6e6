import { expect } from '@jest/globals';
import { test } from './distributions.ts';
import { listed, World } from './world.ts';

test('labels and taints follow the settings without a restart, and those that others set stay', async () => {
  const world = World.healthy(['cp1', 'w1']);
  const node = () => world.store.contents.nodes.w1;
  const theirs = { key: 'theirs', value: 'kept', effect: 'PreferNoSchedule' };
  node().metadata.labels.theirs = 'kept';
  Object.assign(node().spec, { taints: [theirs] });
  const originalLabels = { ...node().metadata.labels };

  const labels = { env: 'prod', 'node-role.kubernetes.io/worker': 'true' };
  const ours = { key: 'gpu', effect: 'NoSchedule' } as const;
  world.list('cp1', listed('w1', { labels, taints: [ours] }));
  expect(await world.up()).toMatchObject({ exit: 0, actions: ['label w1'] });
  expect([node().metadata.labels, node().spec]).toEqual([{ ...originalLabels, ...labels }, { taints: [theirs, ours] }]);

  world.list('cp1', 'w1');
  expect(await world.up()).toMatchObject({ exit: 0, actions: ['label w1'] });
  expect([node().metadata.labels, node().spec]).toEqual([originalLabels, { taints: [theirs] }]);
});
