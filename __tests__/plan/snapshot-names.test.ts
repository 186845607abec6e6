import { expect } from '@jest/globals';
import { test } from './distributions.ts';
import { World } from './world.ts';

test('`restore` from an unknown name lists the backups and the control planes, and changes nothing', async () => {
  const world = World.healthy();
  const [{ name }] = (await world.command('backup')).report.backups;
  expect(await world.restore('yesterday', { confirm: ['homelab'] })).toMatchObject({
    exit: 3,
    actions: [],
    refusals: expect.stringMatching(new RegExp(`there is no yesterday[^]*${name}[^]*name one of: cp1, cp2, cp3`)),
  });
});
