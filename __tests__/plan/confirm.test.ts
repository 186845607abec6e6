// A node, an add-on and the cluster may share a name. One value of `confirm` must not consent for several of them.
import { expect, test } from '@jest/globals';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { parseConfirmValue } from '../../src/cluster/value-parsers.ts';
import { derived, installed } from '../add-ons/platform.ts';
import { TRIO, World, USUAL } from './world.ts';

function clusterNamedLikeItsWorker() {
  const world = World.healthy();
  world.spec.name = 'w2';
  for (const name of USUAL) world.edit(name, { cluster: 'w2' });
  return world;
}

test.each(['w2', 'cluster/w2', 'add-on/w2'])(
  'confirm: %s does not remove a node that has the name of its cluster',
  async (value) => {
    const world = clusterNamedLikeItsWorker();
    const { refusals } = await world.plan([value], { kind: 'rebuild', nodes: ['w2'] });
    expect(refusals).toMatch(/give confirm: node\/w2$/);
    expect((await world.plan(['node/w2'], { kind: 'rebuild', nodes: ['w2'] })).refusals).toBe('');
  },
);

test.each(['w2', 'node/w2'])('confirm: %s does not destroy a cluster that has the name of a node', async (value) => {
  const world = clusterNamedLikeItsWorker();
  expect((await world.plan([value], { kind: 'destroy' })).refusals).toMatch(/give confirm: cluster\/w2$/);
  expect((await world.plan(['cluster/w2'], { kind: 'destroy' })).refusals).toBe('');
});

test("an add-on's name does not remove a node of that name", async () => {
  const world = World.healthy();
  world.spec.addOnNames = ['w2'];
  world.list(...TRIO, 'w1');
  expect(await world.up({ confirm: ['w2'] })).toMatchObject({ exit: 3, actions: [] });
  expect((await world.up({ confirm: ['node/w2'] })).actions).toContain('wipe w2');
});

test("a node's name does not remove an add-on of that name", () => {
  const refusalsWith = (value: string) => {
    const { platform, spec } = derived({ longhorn: false }, [value]);
    const names = { node: ['longhorn'], 'add-on': spec.addOnNames, cluster: [spec.name] };
    return planPlatform(platform, installed({ longhorn: true }), names).refusals;
  };
  expect(refusalsWith('longhorn').at(-1)?.message).toBe('to go ahead, give confirm: add-on/longhorn');
  expect(refusalsWith('add-on/longhorn')).toEqual([]);
});

test('the kind may be given even where the name is not shared', async () => {
  const world = World.healthy();
  world.list(...TRIO, 'w1');
  expect((await world.up({ confirm: ['node/w2'] })).actions).toContain('wipe w2');
});

test('a value of confirm is read in any case, and an unknown kind is refused', () => {
  expect(parseConfirmValue('Node/CP1')).toBe('node/cp1');
  expect(() => parseConfirmValue('host/cp1')).toThrow('expected a name');
});
