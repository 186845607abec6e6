// Repairs of a Talos cluster that take several commands, and a volume that does not mount.
import { expect, jest } from '@jest/globals';
import { TalosNode } from '../../src/distributions/talos/node.ts';
import { only } from './distributions.ts';
import { expectMatchesSettings } from './expectations.ts';
import { TRIO, USUAL, World } from './world.ts';

const test = only('talos', 'they depend on maintenance mode or on user volumes');

test('a volume that is not mounted fails `up` before any add-on is applied', async () => {
  const world = World.healthy();
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'photos' } };
  const addOns = [{ name: 'photos', keys: ['photos'], stages: [[{ type: 'object', object } as const]] }];
  world.platform = { ...world.platform, addOns, switches: new Map([['photos', true]]) };

  const check = jest.spyOn(TalosNode.prototype, 'assertVolumesMounted');
  check.mockRejectedValue(new Error('the volume u-data is not mounted'));
  expect(await world.up().finally(() => check.mockRestore())).toMatchObject({
    exit: 1,
    actions: [],
    errors: expect.stringMatching(/^cp1: .*u-data is not mounted\. No add-on was installed/),
  });
  expect(await world.up()).toMatchObject({ exit: 0, actions: expect.arrayContaining(['apply Namespace photos']) });
});

test('after destroy and the loss of the state, a backup is restored onto fewer control planes', async () => {
  const world = World.healthy();
  const backup = await world.backUp();
  expect(await world.command('destroy', { confirm: ['homelab'] })).toMatchObject({ exit: 0 });
  world.state.lose();
  world.list('cp1', 'w1', 'w2');
  expect(await world.restore(backup, { confirm: ['homelab'] })).toMatchObject({ exit: 0 });
  expect(await world.up({ confirm: ['cp2', 'cp3'] })).toMatchObject({ exit: 0 });
  expect(world.record?.clusterId).toBe(backup.record.clusterId);
  await expectMatchesSettings(world);
});

test('with two control planes wiped, `up` refuses, and `restore` from the third makes all three members again', async () => {
  const world = World.healthy(TRIO);
  world.wipe('cp1', 'cp3');
  expect(await world.up()).toMatchObject({ exit: 3, actions: [], refusals: expect.stringContaining('quorum') });
  expect(await world.restore('cp2', { confirm: ['homelab'] })).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});

test('a removed control plane waits in maintenance mode, and joins when it is listed again', async () => {
  const world = World.healthy();
  world.list('cp1', 'cp2', 'w1');
  expect(await world.up({ confirm: ['cp3', 'w2'] })).toMatchObject({ exit: 0 });
  expect([world.hosts.cp3.files, world.hosts.w2.files]).toEqual([undefined, undefined]);
  world.list(...USUAL);
  expect(await world.up()).toMatchObject({ exit: 0 });
  await expectMatchesSettings(world);
});
