import { expect, test } from '@jest/globals';
import { emptyHost, listed, nodeObject, USUAL, World } from './world.ts';

const marked = (cluster: string, name: string) => ({ marker: { cluster, name } });

test.each<[string, (world: World) => void, RegExp]>([
  [
    '22: a new host key',
    (w) => (w.hosts.w1.absence = { kind: 'locked-out', cause: 'another key' }),
    /^w1: another key$/,
  ],
  [
    '23: a node of another cluster',
    (w) => w.set('w1', marked('shed', 'w1')),
    /^w1: belongs to another cluster, named shed/,
  ],
  [
    '23: a worker of a cluster with the same name',
    (w) => w.set('w1', { authority: 'ca-2' }),
    /^w1: belongs to another cluster/,
  ],
  [
    '23: control planes that disagree on the CA',
    (w) => w.set('cp3', { authority: 'ca-2' }),
    /\(cp1, cp2\) and \(cp3\) disagree/,
  ],
  [
    '26: a node that is no longer listed',
    (w) => w.list('cp1', 'cp2', 'cp3', 'w1'),
    /^w2: .*no longer listed.*kubectl drain w2/,
  ],
  [
    '28: a control plane swapped for another',
    (w) => w.list('cp1', 'cp2', 'cp4', 'w1', 'w2'),
    /^cp3: .*no longer listed/,
  ],
  [
    '29: a new name',
    (w) => w.list('cp1', 'cp2', 'cp3', 'w1', listed('w2', { name: 'new' })),
    /^new: is known as w2[^\n]*$/,
  ],
  [
    '29: a new role',
    (w) => w.list('cp1', 'cp2', 'cp3', 'w1', listed('w2', { role: 'control-plane' })),
    /^w2: is a worker/,
  ],
  [
    '30: workers is absent',
    (w) => Object.assign(w.spec, { nodes: w.spec.nodes.slice(0, 3), absent: ['workers'] }),
    /^workers: is absent or empty, but the cluster has w1 and w2[^\n]*$/,
  ],
  [
    '30: the VIP is absent',
    (w) => Object.assign(w.spec, { vip: undefined, absent: ['api-vip'] }),
    /^api-vip: is absent/,
  ],
  ['33: a newer version', (w) => (w.spec.version = 'v1.34.14+k3s1'), /cannot upgrade yet/],
  ['34: an older version', (w) => (w.spec.version = 'v1.33.14+k3s1'), /cannot go back/],
  [
    '35: a half-done upgrade',
    (w) => w.set('cp1', { version: 'v1.35.0+k3s1' }),
    /^cp2, cp3, w1 and w2: the version is v1\.34\.3/,
  ],
  [
    "37: a cluster of k3s's own installer",
    (w) => [(w.record = undefined), USUAL.forEach((name) => w.set(name, { marker: undefined }))],
    /^cp1: holds another cluster, which this tool did not make/,
  ],
  [
    '41: the state of another cluster',
    (w) => Object.assign(w.record ?? {}, { clusterId: 'old' }),
    /^state: .* old, but .* cluster-1/,
  ],
  [
    '41: the same, while the API is down',
    (w) => [
      Object.assign(w.record ?? {}, { authority: 'old' }),
      USUAL.forEach((name) => w.set(name, { running: false })),
    ],
    /^state: .*another certificate authority/,
  ],
  [
    '41: another name',
    (w) => (w.spec.name = 'shed'),
    /^cp1: belongs to another cluster, named homelab, and this one is shed/,
  ],
  [
    '45: two etcd clusters under one CA',
    (w) => (w.hosts.cp1.etcdClusterId = 'etcd-2'),
    /\(cp1\) and \(cp2, cp3\) share/,
  ],
  [
    '48: swapped addresses, also without state',
    (w) => [(w.record = undefined), w.set('w1', marked('homelab', 'w2')), w.set('w2', marked('homelab', 'w1'))],
    /^w1: 192\.0\.2\.21 now shows the node w2, which is listed at 192\.0\.2\.22/,
  ],
  [
    '49: a control plane at a new address',
    (w) => w.differ(['cp2'], 'rejoin', 'node-ip'),
    /^cp2: its node-ip would change/,
  ],
])('situation %s stops the run', async (_name, arrange, refusal) => {
  const world = World.healthy();
  arrange(world);
  expect(await world.plan()).toMatchObject({
    stages: [],
    worthWaiting: false,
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
  theirs.nodes.push(nodeObject('w2', '192.0.2.99', false));
  theirs.list('cp1', 'w2');
  expect((await theirs.plan()).refusals).toMatch(
    /^w2: is empty, but the cluster has a node of that name at 192\.0\.2\.99/,
  );
});

test('situation 49: a worker at a new address is reconfigured, not wiped', async () => {
  const world = World.healthy(['cp1', 'w1']);
  const { nodeIp, addresses } = emptyHost('w2').facts;
  world.hosts.w2 = { ...world.hosts.w1, facts: { ...world.hosts.w1.facts, nodeIp, addresses } };
  world.differ(['w2']);
  world.list('cp1', 'w2');
  expect(await world.plan()).toMatchObject({ refusals: '', stages: ['restart w1', 'label w1'] });
});

test('a node that state knows is still ours after its marker was deleted', async () => {
  const world = World.healthy();
  world.set('w1', { marker: undefined });
  world.differ(['w1'], 'live');
  expect(await world.plan()).toMatchObject({ refusals: '', stages: ['update w1'] });
});
