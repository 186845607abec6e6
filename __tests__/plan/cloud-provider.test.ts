import { expect } from '@jest/globals';
import { only } from './distributions.ts';
import type { K3s } from './model/k3s.ts';
import { World } from './world.ts';

const test = only('k3s', 'its agents wait for the cloud controller');

async function foundedWithoutController() {
  const world = new World();
  (world.engine as K3s).cloudController = 'missing';
  return { world, outcome: await world.up() };
}

async function problemsAfterAddOns(world: World) {
  world.spec.disabled = ['cloud-controller'];
  return (await world.up()).report.errors;
}

test('workers join and get their labels before the cloud controller is installed', async () => {
  const { world, outcome } = await foundedWithoutController();
  expect(outcome).toMatchObject({ exit: 0, failures: '' });
  expect(world.hosts.w1.service?.state).toBe('waiting');
  expect(world.store.contents.nodes.w1.metadata.annotations).toHaveProperty(['homelab-k8s/node']);
});

test('a worker that waits for the cloud controller is not restarted, but a stopped one is started', async () => {
  const { world } = await foundedWithoutController();
  expect((await world.plan()).stages).toEqual([]);
  world.stop('w2');
  expect((await world.plan()).stages).toEqual(['start w2']);
});

test('the run ends well once the cloud controller has initialised every Node', async () => {
  const { world } = await foundedWithoutController();
  (world.engine as K3s).cloudController = 'running';
  expect(await problemsAfterAddOns(world)).toEqual([]);
  expect(world.hosts.w1.service?.state).toBe('active');
});

test('a Node that the cloud controller never initialises is an error, with where to look', async () => {
  const { world } = await foundedWithoutController();
  expect(await problemsAfterAddOns(world)).toContainEqual({
    subject: 'w1',
    message: expect.stringMatching(/cloud controller.*uninitialized.*log[^]*the journal of w1/),
  });
});
