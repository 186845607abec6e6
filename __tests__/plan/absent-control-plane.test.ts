import { expect } from '@jest/globals';
import { test } from './distributions.ts';
import { World } from './world.ts';

test('a first up waits for a control plane that does not answer, and then refuses with nothing changed or saved', async () => {
  const world = new World();
  const before = structuredClone(world.state.saved);
  world.powerOff('cp3');
  const { exit, actions, refusals, events } = await world.up();
  expect([exit, actions, world.state.saved]).toEqual([3, [], before]);
  expect(refusals).toMatch(/^192\.0\.2\.13: does not answer .* might hold a cluster/);
  expect(JSON.stringify(events)).toContain('waiting up to');
});
