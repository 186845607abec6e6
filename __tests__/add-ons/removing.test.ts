// How the real engine removes add-ons, and what it refuses to remove.
import { expect, test } from '@jest/globals';
import { longhornGuard } from '../../src/addons/longhorn-guard.ts';
import { World } from '../plan/world.ts';
import { changesOf, chart, configure, failAt, objectIn, put, stepsOf, worldAfterUp } from './world.ts';

const settings = { nfs: 'nas:/k8s', charts: [chart('app'), chart('db')] };
const withoutCharts = { ...settings, charts: [] };
const withoutNfs = { ...settings, nfs: false };

test('add-ons are removed in reverse order, before any node changes, and also without state', async () => {
  const world = await worldAfterUp(settings);
  configure(world, withoutCharts);
  world.differ(['cp1']);
  world.loseState();
  expect(changesOf(await world.up())).toEqual(['uninstall db', 'uninstall app', 'configure cp1', 'restart cp1']);
  expect((await world.command('preview')).report.steps).toEqual([]);
});

test('storage is removed only with consent, after a list of its claims and a backup', async () => {
  const world = await worldAfterUp(settings);
  const metadata = { name: 'photos', namespace: 'web' };
  put(world, { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec: { storageClassName: 'nfs' } });
  configure(world, withoutNfs);
  expect(await world.up()).toMatchObject({
    exit: 3,
    actions: [],
    refusals: expect.stringMatching(/^nfs: [^]*PersistentVolumeClaim web\/photos\nconfirm: .*confirm: nfs$/),
  });

  const confirm = ['nfs'];
  expect(stepsOf(await world.command('preview', { confirm }))).toEqual([
    'backup homelab: planned',
    'remove nfs: planned',
  ]);
  expect(changesOf(await world.up({ confirm }))).toEqual([
    'backup before-removal',
    'delete StorageClass nfs',
    'uninstall csi-driver-nfs',
  ]);
});

test('one refusal lists the consent that the nodes and the add-ons need', async () => {
  const world = await worldAfterUp(settings, ['cp1', 'w1']);
  world.list('cp1');
  configure(world, withoutNfs);
  expect(await world.up()).toMatchObject({ exit: 3, actions: [], refusals: expect.stringMatching(/confirm: w1,nfs$/) });
});

test('nothing is removed when the backup fails', async () => {
  const world = await worldAfterUp(settings);
  configure(world, withoutNfs);
  failAt(world, 'backup before-removal');
  const outcome = await world.up({ confirm: ['nfs'] });
  expect([outcome.exit, changesOf(outcome)]).toEqual([1, []]);
  expect(stepsOf(outcome)).toEqual(['backup homelab: failed', 'remove nfs: skipped']);
});

test('a removal that fails is tried once in a run, stops no other, and is finished by the next run', async () => {
  const world = await worldAfterUp(settings);
  configure(world, withoutCharts);
  failAt(world, 'uninstall db');
  expect(stepsOf(await world.up())).toEqual(['remove db: failed', 'remove app: done']);

  world.beforeAction = () => undefined;
  expect(stepsOf(await world.up())).toEqual(['remove db: done']);
});

test("an add-on's own steps run before and after its removal, and may skip its chart's hooks", async () => {
  const world = await worldAfterUp({ charts: [chart('app')] });
  const order: unknown[] = [];
  configure(world, { charts: [] });
  world.platform = {
    ...world.platform,
    beforeRemoval: new Map([['app', async () => (order.push('before'), 'skip hooks' as const)]]),
    afterRemoval: new Map([['app', async () => void order.push('after')]]),
  };
  const uninstall = async (_release: unknown, options: unknown) => void order.push(options);
  world.platformRunner.withTools = (_controlPlane, work) => work({ uninstall } as never);
  expect((await world.up()).exit).toBe(0);
  expect(order).toEqual(['before', { skipHooks: true }, 'after']);
});

test('an installed add-on whose setting is absent stops up and rebuild, even with consent', async () => {
  const world = await worldAfterUp(settings);
  configure(world, { charts: settings.charts });
  const refused = { exit: 3, actions: [], refusals: expect.stringMatching(/^nfs: is absent or empty[^\n]*$/) };
  expect(await world.up({ confirm: ['nfs'] })).toMatchObject(refused);
  expect(await world.rebuild(['all'], { confirm: ['nfs', 'homelab'] })).toMatchObject(refused);
});

test('if the API was down at first, an absent setting is refused once it answers, and nothing is removed', async () => {
  const world = await worldAfterUp(settings);
  configure(world, {});
  world.stop('cp1');
  const outcome = await world.up();
  expect(outcome.refusals).toMatch(/^nfs: is absent or empty/);
  expect(changesOf(outcome)).toEqual(['configure cp1', 'start cp1']);
});

test('a node is not drained while it holds the last healthy replica of a Longhorn volume', async () => {
  const world = World.healthy(['cp1', 'w1']);
  const putInLonghorn = (kind: string, name: string, spec: object) =>
    put(world, { apiVersion: 'longhorn.io/v1beta2', kind, metadata: { name, namespace: 'longhorn-system' }, spec });
  putInLonghorn('Volume', 'films', { numberOfReplicas: 2 });
  putInLonghorn('Replica', 'films-1', { volumeName: 'films', nodeID: 'w1', healthyAt: '2026-01-01T00:00:00Z' });
  putInLonghorn('Node', 'w1', { allowScheduling: true });
  world.guards.push(longhornGuard);
  world.list('cp1');
  expect((await world.up()).refusals).toMatch(/^w1: [^]*the Longhorn volume films/);

  const specs: unknown[] = [];
  world.afterAction = (action) =>
    action === 'patch Node w1' && specs.push({ ...(objectIn(world, 'Node', 'w1').spec as object) });
  const outcome = await world.up({ confirm: ['w1'] });
  expect(outcome.failures).toMatch(/^w1: drain failed: .*films has 0 of the 1 healthy replicas/);
  expect(stepsOf(outcome)).toContain('wipe w1: skipped');
  expect(specs).toEqual([
    { allowScheduling: false, evictionRequested: true },
    { allowScheduling: true, evictionRequested: false },
  ]);
});
