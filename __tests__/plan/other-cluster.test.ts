import { expect } from '@jest/globals';
import { test } from './distributions.ts';
import { World } from './world.ts';

test('kubeconfig gives no access to a cluster other than the one that the state knows', async () => {
  const world = World.healthy();
  Object.assign(world.record ?? {}, { clusterId: 'old' });
  const { exit, refusals, result } = await world.command('kubeconfig');
  expect([exit, refusals, result.live]).toEqual([3, expect.stringMatching(/^state: .* old, but /), undefined]);
});
