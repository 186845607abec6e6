import { expect } from '@jest/globals';
import { test } from './distributions.ts';
import { nodeObject } from './model/datastore.ts';
import { listed, TRIO, release, World } from './world.ts';

const marked = (cluster: string, name: string) => ({ marker: { cluster, name } });

test.each<[string, (world: World) => void, RegExp]>([
  ['a new host key', (w) => (w.hosts.w1.absence = { kind: 'new-key', cause: 'another key' }), /^w1: another key$/],
  [
    'a node of another cluster',
    (w) => w.set('w1', marked('shed', 'w1')),
    /^w1: belongs to another cluster, named shed/,
  ],
  [
    'a worker of a cluster with the same name',
    (w) => w.set('w1', { authority: 'ca-2' }),
    /^w1: belongs to another cluster/,
  ],
  [
    'control planes that disagree on the CA',
    (w) => w.set('cp3', { authority: 'ca-2' }),
    /\(cp1, cp2\) and \(cp3\) disagree/,
  ],
  [
    'workers is absent',
    (w) => Object.assign(w.spec, { nodes: w.spec.nodes.slice(0, 3), absent: ['workers'] }),
    /^workers: is absent or empty, but the cluster has w1 and w2[^\n]*$/,
  ],
  ['the VIP is absent', (w) => Object.assign(w.spec, { vip: undefined, absent: ['api-vip'] }), /^api-vip: is absent/],
  [
    'the state of another cluster',
    (w) => Object.assign(w.record ?? {}, { clusterId: 'old' }),
    /^state: .* old, but .* cluster-1/,
  ],
  [
    'the state of another cluster while the API is down',
    (w) => [Object.assign(w.record ?? {}, { authority: 'old' }), ...TRIO.map((name) => (w.hosts[name].broken = 'api'))],
    /^state: .*another certificate authority/,
  ],
  [
    'another name',
    (w) => (w.spec.name = 'shed'),
    /^cp1: belongs to another cluster, named homelab, and this one is shed/,
  ],
  [
    'swapped addresses, also without state',
    (w) => [(w.record = undefined), w.set('w1', marked('homelab', 'w2')), w.set('w2', marked('homelab', 'w1'))],
    /^w1: 192\.0\.2\.21 now shows the node w2, which is listed at 192\.0\.2\.22/,
  ],
])('%s stops the run', async (_name, arrange, refusal) => {
  const world = World.healthy();
  arrange(world);
  expect(await world.plan()).toMatchObject({
    stages: [],
    isRefusalTemporary: false,
    refusals: expect.stringMatching(refusal),
  });
});

test('an empty host never takes the name of a node that lives elsewhere, ours or not', async () => {
  const ours = World.healthy(['cp1', 'w1']);
  ours.list('cp1', listed('w2', { name: 'w1' }));
  expect((await ours.plan()).refusals).toMatch(
    /^w1: is empty, but the cluster has a node of that name at 192\.0\.2\.21/,
  );

  const theirs = World.healthy(['cp1']);
  theirs.store.contents.nodes.w2 = nodeObject('w2', '192.0.2.99', 'worker', release());
  theirs.list('cp1', 'w2');
  expect((await theirs.plan()).refusals).toMatch(
    /^w2: is empty, but the cluster has a node of that name at 192\.0\.2\.99/,
  );
});

test('a node that state knows is still ours after its marker was deleted', async () => {
  const world = World.healthy();
  world.edit('w1', { unmarked: true });
  expect(await world.plan()).toMatchObject({ refusals: '', stages: ['update w1'] });
});

test('no consent removes workers whose setting is absent', async () => {
  const world = World.healthy();
  world.list('cp1', 'cp2', 'cp3');
  world.spec.absent = ['workers'];
  expect(await world.up({ confirm: ['w1', 'w2', 'homelab'] })).toMatchObject({ exit: 3, actions: [] });
});
