import { expect } from '@jest/globals';
import { CONTROL_PLANE_TAINT } from '../../src/cluster/spec.ts';
import { test } from './distributions.ts';
import { listed, release, TRIO, World } from './world.ts';

/** The steps on w1 in an upgrade, while it holds the only replica of a volume. */
async function upgradeOfWorker(storageNodes: string[] | undefined, taints = [CONTROL_PLANE_TAINT]) {
  const world = World.healthy([...TRIO, 'w1']);
  world.spec.nodes = [...TRIO.map((name) => listed(name, { taints })), listed('w1')];
  world.spec.version = release('v1.35.2');
  const nothing = async () => undefined;
  const soleCopies = async () => (storageNodes ? [{ node: 'w1', what: 'photos', movable: true, storageNodes }] : []);
  world.guards.push({ soleCopies, evacuate: nothing, assertSpare: nothing, readmit: nothing });
  return (await world.plan()).stages.filter((stage) => stage.endsWith(' w1'));
}

const DRAINED = ['drain w1', 'upgrade w1', 'uncordon w1'];

test('the only node that takes pods and replicas is upgraded without a drain, which could never finish', async () => {
  expect(await upgradeOfWorker(['w1'])).toEqual(['upgrade w1']);
});

test('it is drained if another node could hold a replica, or takes pods, or if it has no replica', async () => {
  expect(await upgradeOfWorker(['w1', 'cp1'])).toEqual(DRAINED);
  expect(await upgradeOfWorker(['w1'], [])).toEqual(DRAINED);
  expect(await upgradeOfWorker(undefined)).toEqual(DRAINED);
});
