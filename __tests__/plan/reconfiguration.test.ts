import { expect } from '@jest/globals';
import { only, per, test } from './distributions.ts';
import { nodeObject } from './model/datastore.ts';
import { listed, secretsNamed, USUAL, release, World } from './world.ts';

test('a cluster that matches its settings needs nothing, in any order', async () => {
  const world = World.healthy();
  world.list(...USUAL.toReversed());
  expect(await world.plan()).toMatchObject({ stages: [], refusals: '', errors: '' });
});

test('a node keeps its name when its host name changes, and when it does not answer', async () => {
  const world = World.healthy();
  world.set('cp1', { hostName: 'renamed' });
  world.powerOff('w1');
  world.record = undefined;
  expect((await world.plan()).survey.nodes.map(({ name }) => name)).toEqual(USUAL);
});

test('a difference restarts the control planes one at a time, then the workers', async () => {
  const world = World.healthy();
  world.differ(USUAL);
  expect((await world.plan()).stages).toEqual(['restart cp1', 'restart cp2', 'restart cp3', 'restart w1 + restart w2']);
});

test('what k3s does not load at its start is written without a restart', async () => {
  const world = World.healthy();
  world.differ(['cp1', 'cp2'], 'live');
  expect((await world.plan()).stages).toEqual(['update cp1 + update cp2']);
});

test('labels and taints change through the API alone', async () => {
  const world = World.healthy();
  world.list(
    listed('cp1', { labels: { rack: 'attic' } }),
    'cp2',
    'cp3',
    listed('w1', { taints: [{ key: 'a', effect: 'NoSchedule' }] }),
    'w2',
  );
  expect((await world.plan()).stages).toEqual(['label cp1 + label w1']);
});

test('a setting that cannot change is named once, with advice', async () => {
  const world = World.healthy();
  world.differ(['cp1', 'cp2', 'cp3'], 'immutable', { what: 'pod-cidr' });
  expect((await world.plan()).refusals).toMatch(/^pod-cidr: [^\n]*`rebuild` with `nodes: all`[^\n]*$/);
});

test('certificates that expire soon are renewed node by node', async () => {
  const world = World.healthy();
  world.differ(['cp1', 'cp2', 'w1'], 'restart', { what: 'a certificate expires in 80 days' });
  expect((await world.plan()).stages).toEqual(['restart cp1', 'restart cp2', 'restart w1']);
});

test('certificates that have all expired are renewed together, since no member can vote', async () => {
  const world = World.healthy(['cp1', 'cp2', 'cp3']);
  for (const name of ['cp1', 'cp2', 'cp3'] as const) {
    world.set(name, { certificateExpired: true });
    world.hosts[name].broken = 'etcd';
  }
  world.differ(['cp1', 'cp2', 'cp3'], 'restart', { what: 'a certificate has expired' });
  expect((await world.plan()).stages).toEqual(['start cp1 + start cp2 + start cp3']);
});

test('without a version in the settings, the running one is kept, and the newer pin is reported', async () => {
  const { survey, stages, findings } = await World.healthy().plan();
  expect([survey.version, stages]).toEqual([release(), []]);
  expect(findings).toContain(`pins the newer ${release('v1.36.5')}`);
});

test('a new node joins, and nothing else is touched', async () => {
  const world = World.healthy(['cp1', 'cp2', 'cp3', 'w1']);
  world.list(...USUAL, 'cp4', 'cp5');
  world.set('cp4', { vipAnswers: true });
  expect((await world.plan()).stages).toEqual(['join cp4', 'join cp5', 'join w2']);
});

test('a control plane joins only once the members have the configuration that it must match', async () => {
  const world = World.healthy(['cp1']);
  world.list('cp1', 'cp2', 'cp3');
  world.differ(['cp1']);
  expect((await world.plan()).stages).toEqual(['restart cp1', 'join cp2', 'join cp3']);
});

test('a Node that this tool never managed is left, with a notice', async () => {
  const world = World.healthy();
  world.store.contents.nodes.laptop = nodeObject('laptop', '192.0.2.99', 'worker', release());
  expect(await world.plan()).toMatchObject({
    stages: [],
    refusals: '',
    findings: expect.stringContaining('laptop: is a Node'),
  });
});

only('k3s', 'Talos cannot be reached without the secrets')(
  'the live secrets count, whether state has none or others',
  async () => {
    const world = World.healthy();
    world.storedSecrets = { token: 'stale' };
    expect(await world.plan()).toMatchObject({ stages: [], refusals: '', survey: { secrets: secretsNamed('live') } });
    world.loseState();
    expect(await world.plan()).toMatchObject({ stages: [], refusals: '', survey: { secrets: secretsNamed('live') } });
  },
);

test('a worker at a new address is reconfigured, not wiped', async () => {
  const world = World.healthy(['cp1', 'w1']);
  world.move('w1', '192.0.2.99');
  expect(await world.up()).toMatchObject({
    exit: 0,
    actions: per({ k3s: ['configure w1', 'restart w1', 'label w1'], talos: ['label w1'] }),
  });
});

test('a worker that hangs on its old address is restarted, though a killed run had rewritten its files', async () => {
  const world = World.healthy(['cp1', 'w1']);
  world.move('w1', '192.0.2.99');
  await world.up({ killAfter: 'configure w1' });
  expect(await world.up()).toMatchObject({ exit: 0 });
});

only('k3s', 'Talos moves a member by itself')(
  'a control plane at a new address leaves etcd and joins it again, and is not wiped',
  async () => {
    const world = World.healthy();
    world.move('cp2', '192.0.2.99');
    expect((await world.plan()).stages).toEqual([
      'backup homelab',
      'retire cp2',
      'set-aside cp2',
      'join cp2',
      'label cp2',
    ]);
    expect(await world.up()).toMatchObject({ exit: 0 });
    expect(world.store.members.at(-1)).toMatchObject({ node: 'cp2', address: '192.0.2.99' });
  },
);

test('a node that is away is not missed, and counts as down', async () => {
  const world = World.healthy();
  world.list('cp1', 'cp2', listed('cp3', { away: true }), 'w1', 'w2');
  expect(await world.plan()).toMatchObject({ stages: [], refusals: '', errors: '' });
  world.differ(['cp1']);
  expect(await world.plan()).toMatchObject({ stages: [], errors: expect.stringMatching(/cp1: restart .* put off/) });
});
