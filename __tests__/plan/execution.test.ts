import { expect, test } from '@jest/globals';
import { assess, converge } from '../../src/cluster/converge.ts';
import { Lease } from '../../src/cluster/lease.ts';
import { Ledger } from '../../src/cluster/ledger.ts';
import { USUAL, World } from './world.ts';

async function carryOut(world: World, meanwhile = () => undefined as unknown) {
  const ledger = new Ledger();
  const first = assess(world.cluster, await world.survey());
  meanwhile();
  const { cluster, record } = world;
  const lease = new Lease(cluster.run);
  await converge({ cluster, remembered: { record }, lease, ledger }, first).finally(() => lease.release());
  return { ledger, failures: ledger.failures.map(({ subject, message }) => `${subject}: ${message}`).join('\n') };
}

test('a control plane is not restarted when another has failed since the plan was made', async () => {
  const world = World.healthy();
  world.differ(['cp1', 'cp2']);
  world.afterAction = (action) => action === 'restart cp1' && (world.hosts.cp3.broken = 'etcd');

  const { failures } = await carryOut(world);
  expect(world.actions).toEqual(['configure cp1', 'restart cp1']);
  expect(failures).toMatch(
    /^cp2: restart failed: waited .* for the other control planes to be healthy: cp3: connection refused/,
  );
});

test('situation 13: a control plane that does not come up gets its old files back, and no other node is touched', async () => {
  const world = World.healthy();
  world.differ(USUAL);
  world.afterAction = (action) => action !== 'restart cp1' && world.set('cp1', { running: action === 'revert cp1' });

  const { failures } = await carryOut(world);
  expect(world.actions).toEqual(['configure cp1', 'restart cp1', 'revert cp1', 'restart cp1']);
  expect(failures).toMatch(
    /^cp1: restart failed: waited .* for its service[^]*the journal of cp1[^]*old configuration was put back/,
  );
});

test('situation 43: a control plane that never turns healthy is named, and no other node is then restarted', async () => {
  const world = World.healthy();
  world.set('cp3', { running: false });
  world.differ(['cp1', 'w1']);

  const { failures } = await carryOut(world);
  expect(world.actions.filter((action) => action.includes('start'))).toEqual(['start cp3']);
  expect(failures).toMatch(/^cp3: start failed/);
});

test('when the founder fails a hook, no other node founds or joins', async () => {
  const world = new World();
  world.spec.hooks = [{ run: 'false', roles: ['control-plane'] }];
  world.afterAction = (action) => {
    if (action === 'hook cp1') throw new Error('exit status 1');
  };
  const { failures } = await carryOut(world);
  expect(world.actions.filter((action) => /configure|start/.test(action))).toEqual([]);
  expect(failures).toMatch(/^cp1: run-hook failed: exit status 1/);
});

test('the work is planned again under the lock, so a cluster that appeared meanwhile is not founded twice', async () => {
  const world = new World();
  const { ledger } = await carryOut(world, () => USUAL.forEach((name) => world.join(name)));
  expect([world.actions, ledger.changed]).toEqual([[], false]);
});
