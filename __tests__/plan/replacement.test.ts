// Nodes that are replaced: swapped, renamed, given another role, or rebuilt.
import { expect } from '@jest/globals';
import { only, per, test } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { listed, TRIO, World, type Name } from './world.ts';

const leaving = (name: string) => ['drain', 'retire', 'wipe', 'forget'].map((verb) => `${verb} ${name}`);
const rebuild = (...nodes: string[]) => ({ kind: 'rebuild', nodes }) as const;

function relisted(before: Name[], ...after: Parameters<World['list']>) {
  const world = World.healthy(before);
  world.list(...after);
  return world;
}

test('a live control plane goes only after its replacement has joined, and a dead one first', async () => {
  const world = relisted(TRIO, 'cp1', 'cp2', 'cp4');
  expect((await world.plan(['cp3'])).stages).toEqual(['backup homelab', 'join cp4', ...leaving('cp3')]);
  world.powerOff('cp3');
  expect((await world.plan(['cp3'])).stages).toEqual(['backup homelab', 'forget cp3', 'join cp4']);
});

test('the only control plane is swapped for another, wherever the run is killed', async () => {
  await killedAnywhere(
    () => relisted(['cp1', 'w1'], 'cp2', 'w1'),
    (world, killAfter) => world.up({ confirm: ['cp1'], killAfter }),
  );
});

test('the old control plane is left running when the new one fails to join', async () => {
  const world = relisted(TRIO, 'cp1', 'cp2', 'cp4');
  world.hosts.cp4.crashes = () => true;
  const { exit, actions } = await world.up({ confirm: ['cp3'] });
  expect([exit, actions.filter((action) => action.endsWith('cp3'))]).toEqual([1, []]);
});

test.each([
  ['the only control plane', ['cp1', 'w1'], ['cp4', 'w1']],
  ['one of three', TRIO, ['cp1', 'cp2', 'cp4']],
] as [string, Name[], Name[]][])('%s is left running while its replacement is off', async (_name, before, after) => {
  const world = relisted(before, ...after);
  world.powerOff('cp4');
  expect(await world.up({ confirm: TRIO })).toMatchObject({
    actions: [],
    errors: expect.stringMatching(/put off/),
  });
});

test('a node with a new name leaves under its old one, which is the one to confirm', async () => {
  const world = relisted(['cp1', 'w1'], 'cp1', listed('w1', { name: 'attic' }));
  expect((await world.plan(['attic'])).refusals).toMatch(/^w1: it is to be named attic[^]*give confirm: w1$/);
  expect((await world.plan(['w1'])).stages).toEqual(['backup homelab', ...leaving('w1'), 'join attic']);
});

test.each([
  ['a control plane is renamed', listed('cp3', { name: 'attic' }), listed('w1')],
  [
    'a control plane and a worker trade roles',
    listed('cp3', { role: 'worker' }),
    listed('w1', { role: 'control-plane' }),
  ],
])('%s, wherever the run is killed', async (_name, ...changed) => {
  await killedAnywhere(
    () => relisted([...TRIO, 'w1'], 'cp1', 'cp2', ...changed),
    (world, killAfter) => world.up({ confirm: ['cp3', 'w1'], killAfter }),
  );
});

test('the only control plane cannot be renamed, since nothing would keep its data', async () => {
  const world = relisted(['cp1', 'w1'], listed('cp1', { name: 'attic' }), 'w1');
  expect((await world.plan(['cp1'])).refusals).toMatch(/^cp1: is the only control plane.*Add another first/);
});

test('a control plane that has left etcd does not count as keeping the data', async () => {
  const world = relisted(['cp1', 'cp2'], 'cp1');
  await world.up({ confirm: ['cp2'], killAfter: per({ k3s: 'stop cp2', talos: 'remove-member cp2' }) });
  world.list(listed('cp1', { name: 'attic' }));
  expect((await world.plan(['cp1', 'cp2'])).refusals).toMatch(/^cp1: is the only control plane/);
});

test('`rebuild` wipes and joins the named nodes one at a time, with consent', async () => {
  const world = World.healthy();
  const goal = rebuild('cp1', 'cp2', '192.0.2.21');
  expect((await world.plan([], goal)).refusals).toMatch(/give confirm: cp1,cp2,w1$/);
  expect((await world.plan(['cp1', 'cp2', 'w1'], goal)).stages).toEqual([
    'backup homelab',
    ...['cp1', 'cp2', 'w1'].flatMap((name) => [...leaving(name), `join ${name}`]),
  ]);
});

test('`rebuild` of every control plane keeps the cluster, wherever the run is killed', async () => {
  await killedAnywhere(
    () => World.healthy(TRIO),
    (world, killAfter) => world.pursue(rebuild(...TRIO), { confirm: TRIO, killAfter }),
  );
});

test('`rebuild` takes a reinstalled host back', async () => {
  const world = World.healthy();
  world.wipe('cp2');
  expect((await world.plan(['cp2'], rebuild('cp2'))).stages).toEqual(['backup homelab', 'forget cp2', 'join cp2']);
});

only('k3s', 'Talos does not boot without its data partition')(
  '`rebuild` overrides, for a node whose data is gone for good',
  async () => {
    const world = World.healthy();
    world.unmountData('cp1');
    expect((await world.up()).errors).toContain('`rebuild` with `nodes: cp1`');
    await world.pursue(rebuild('cp1'), { confirm: ['cp1'] });
    await expectMatchesSettings(world);
  },
);

test.each<[string, string, (world: World) => void, RegExp]>([
  ['a node that is not listed', 'cp4', () => undefined, /^nodes: cp4 is not a listed node/],
  ['a node that is off', 'w1', (w) => w.powerOff('w1'), /^w1: cannot be rebuilt/],
  ['a node of another cluster', 'w1', (w) => w.edit('w1', { cluster: 'shed' }), /^w1: belongs to another cluster/],
  [
    'swapped addresses',
    'w1',
    (w) => [w.edit('w1', { name: 'w2' }), w.edit('w2', { name: 'w1' })],
    /seem to have been swapped/,
  ],
])('`rebuild` refuses %s', async (_name, node, arrange, refusal) => {
  const world = World.healthy();
  arrange(world);
  expect((await world.plan([node], rebuild(node))).refusals).toMatch(refusal);
});
