// How the real engine installs, updates, repairs and reports add-ons.
import { expect, test } from '@jest/globals';
import type { AddOn } from '../../src/cluster/platform/add-on.ts';
import { World } from '../plan/world.ts';
import { TOKEN } from './platform.ts';
import {
  changesOf,
  chart,
  configure,
  failAt,
  healthOf,
  objectIn,
  put,
  stepsOf,
  worldAfterUp,
  worldWith,
} from './world.ts';

const SECRET = { name: 'login', data: { password: TOKEN } };
const settings = { secrets: [SECRET], charts: [chart('app'), chart('db')], hooks: { 'after-up': [{ run: 'smoke' }] } };
const NAMES = ['secrets', 'app', 'db', 'after-up'];
const onlyApp = { charts: [chart('app')] };

const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app' }, data: { a: 'b' } };
const deployment = (readyReplicas: number) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'app', generation: 1 },
  spec: { replicas: 1, selector: {} },
  status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas },
});

function extendAddOns(world: World, more: Partial<AddOn>) {
  world.platform = { ...world.platform, addOns: world.platform.addOns.map((addOn) => ({ ...addOn, ...more })) };
}

test('preview lists the installs after the steps for the nodes, and up makes those', async () => {
  const world = new World(['cp1']);
  configure(world, settings);
  const preview = await world.command('preview');
  expect(stepsOf(preview).slice(-5)).toEqual([
    'found cp1: planned',
    ...NAMES.map((name) => `install ${name}: planned`),
  ]);
  expect([preview.actions, world.platformRunner.calls]).toEqual([[], []]);

  const up = await world.up();
  expect(stepsOf(up)).toEqual(stepsOf(preview).map((step) => step.replace('planned', 'done')));
  expect(healthOf(up)).toEqual(Object.fromEntries(NAMES.map((name) => [name, 'healthy'])));
});

test('a chart that cannot be downloaded stops the run before any node is changed', async () => {
  const world = new World(['cp1']);
  configure(world, onlyApp);
  world.platformRunner.onDownload = () => {
    throw new Error('no such chart');
  };
  expect(await world.up()).toMatchObject({ exit: 1, actions: [], errors: 'up: no such chart' });
});

test('a second up checks the health, and runs neither Pulumi nor a hook', async () => {
  const world = await worldAfterUp(settings);
  const again = await world.up();
  expect([again.exit, again.actions, world.platformRunner.calls]).toEqual([0, [], []]);
  expect(Object.keys(healthOf(again))).toEqual(NAMES);
});

test('with the state lost, Pulumi runs to take the add-ons over, and nothing changes', async () => {
  const world = await worldAfterUp(settings);
  world.loseState();
  const outcome = await world.up();
  expect([outcome.exit, outcome.actions, world.platformRunner.calls]).toEqual([0, [], ['download', 'apply']]);
  expect(healthOf(outcome)['after-up']).toBe('healthy');
});

test('an up that is killed after any action is finished by the next, which needs no consent', async () => {
  const { actions } = await worldWith(settings).up();
  for (let killAfter = 1; killAfter <= actions.length; killAfter++) {
    const world = worldWith(settings);
    await world.up({ killAfter });
    // The Lease of the killed run has run out.
    world.store.lease = undefined;
    expect(await world.up()).toMatchObject({ exit: 0 });
    expect((await world.command('preview')).report.steps).toEqual([]);
  }
});

test('a failed add-on skips only those that wait for it, and the user still gets the credentials', async () => {
  const world = worldWith(settings);
  failAt(world, 'install app');
  const failed = await world.up();
  expect(failed).toMatchObject({ exit: 1, failures: expect.stringMatching(/^app: install failed: no luck\n/) });
  expect(healthOf(failed)).toEqual({ secrets: 'healthy', app: 'unhealthy', db: 'healthy', 'after-up': 'skipped' });
  expect(failed.result.live).toBeDefined();

  world.beforeAction = () => undefined;
  expect(changesOf(await world.up())).toEqual(['install app', 'run smoke']);
});

test('a change fails while its pods are not ready, and is applied again by the next up', async () => {
  const world = worldWith(onlyApp);
  world.platformRunner.render = () => [deployment(0)];
  expect((await world.up()).failures).toMatch(/^app: install failed: Deployment default\/app lacks pods/);

  world.platformRunner.render = () => [deployment(1)];
  const { exit, report } = await world.up();
  expect([exit, report.steps]).toMatchObject([0, [{ verb: 'update', reason: 'Release app is unfinished' }]]);
});

test('an unchanged add-on that is unhealthy is a warning for up, and drift for drift', async () => {
  const world = worldWith(onlyApp);
  world.platformRunner.render = () => [deployment(1)];
  await world.up();
  Object.assign(objectIn(world, 'Deployment', 'app'), { status: deployment(0).status });

  const outcome = await world.up();
  expect(outcome).toMatchObject({ exit: 0, findings: expect.stringContaining('app: Deployment default/app lacks') });
  expect(healthOf(outcome)).toEqual({ app: 'unhealthy' });
  expect((await world.command('drift')).report.findings).toContainEqual(
    expect.objectContaining({ subject: 'app', layer: 'add-ons', repair: 'manual' }),
  );
});

test("what only Pulumi's refresh finds is reported: a change as a step, and a failure as an error", async () => {
  const world = await worldAfterUp({ charts: [chart('app'), chart('db')] });
  const [app, db] = ['app', 'db'].map((name) => `helm.sh/Release/default/${name}`);
  const apply = async ({ onChange }: { onChange: (id: string) => void }) => {
    onChange(app);
    return { inPlace: new Set([app]), failures: new Map([[db, 'cannot be read']]) };
  };
  world.platformRunner.withTools = (_controlPlane, work) => work({ apply } as never);
  world.loseState();

  const { exit, errors, report } = await world.up();
  expect(report.steps).toMatchObject([{ subject: 'app', reason: 'the cluster and the state differ', status: 'done' }]);
  expect([exit, errors]).toEqual([1, 'db: cannot be read']);
});

test('a release that a killed run left pending is marked as failed, so that Helm upgrades it', async () => {
  const world = await worldAfterUp(onlyApp);
  const record = 'sh.helm.release.v1.app.v1';
  Object.assign(objectIn(world, 'Secret', record).metadata.labels ?? {}, { status: 'pending-upgrade' });
  expect(changesOf(await world.up())).toEqual([`patch Secret ${record}`, 'install app']);
  expect(objectIn(world, 'Secret', record).metadata.labels?.status).toBe('failed');
});

test("edits inside a release are reverted before Pulumi runs, and those to Pulumi's own objects afterwards", async () => {
  const world = worldWith({ secrets: [SECRET], ...onlyApp });
  world.platformRunner.render = ({ name }) => (name === 'app' ? [configMap] : []);
  await world.up();
  Object.assign(objectIn(world, 'ConfigMap', 'app'), { data: { a: 'edited' } });
  Object.assign(objectIn(world, 'Secret', 'login'), { data: {} });
  configure(world, { secrets: [SECRET], charts: [chart('app'), chart('db')] });

  expect(changesOf(await world.up())).toEqual(['patch ConfigMap app', 'install db', 'patch Secret login']);
  expect(objectIn(world, 'ConfigMap', 'app').data).toEqual(configMap.data);
});

test("an edit that cannot be reverted fails its add-on's step", async () => {
  const world = await worldAfterUp({ secrets: [SECRET] });
  Object.assign(objectIn(world, 'Secret', 'login'), { data: {} });
  failAt(world, 'patch Secret login');
  expect((await world.up()).failures).toMatch(/^secrets: update failed: Secret login differs in data.*no luck/);
});

test("an add-on's own steps run around its change, and a prerequisite that never appears is only a warning", async () => {
  const world = worldWith(onlyApp);
  const order: string[] = [];
  world.afterAction = (action) => action === 'install app' && order.push(action);
  extendAddOns(world, {
    beforeApply: async () => void order.push('before'),
    afterChange: async () => void order.push('after'),
    prerequisite: { name: 'a CRD', check: () => Promise.reject(new Error('it is missing')) },
  });
  const { exit, findings } = await world.up();
  expect([exit, order]).toEqual([0, ['before', 'install app', 'after']]);
  expect(findings).toMatch(/^app: waited .* for a CRD: it is missing$/m);
});

test("a release's StorageClass is replaced only if an immutable field changes", async () => {
  const world = worldWith(onlyApp);
  world.platformRunner.render = ({ values }) => [
    { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'fast' }, provisioner: 'a', ...values },
  ];
  await world.up();
  configure(world, { charts: [chart('app', { allowVolumeExpansion: true })] });
  expect(changesOf(await world.up())).toEqual(['install app']);
  configure(world, { charts: [chart('app', { reclaimPolicy: 'Retain' })] });
  expect(changesOf(await world.up())).toEqual(['delete StorageClass fast', 'install app']);
});

test('a second default StorageClass is a warning', async () => {
  const world = await worldAfterUp(onlyApp);
  const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
  put(world, { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'mine', annotations } });
  expect((await world.up()).findings).toMatch(/^default-storage-class: is local-path, but .* on mine disagrees/m);
});

test('a newer pinned version is reported once, also in a run that has changes to make', async () => {
  const world = await worldAfterUp({ 'cert-manager': { version: 'v1.18.0' } });
  configure(world, { 'cert-manager': true, ...onlyApp });
  expect((await world.up()).findings.match(/keeps v1\.18\.0/g)).toHaveLength(1);
});

test("a release that this tool did not install is taken over only with the add-on's name as consent", async () => {
  const world = await worldAfterUp(onlyApp);
  Reflect.deleteProperty(world.store.contents.objects, '/api/v1/namespaces/kube-system/secrets/homelab-k8s-add-ons');
  expect(await world.up()).toMatchObject({
    exit: 3,
    actions: [],
    refusals: expect.stringMatching(/^app: would take over .* Release app\.\nconfirm: .*confirm: app$/),
  });
  expect(stepsOf(await world.up({ confirm: ['app'] }))).toEqual(['take-over app: done']);
});

test("an add-on's own refusal stops the run before any change", async () => {
  const world = worldWith({ longhorn: { 'data-path': '/mnt/ssd' } });
  const inLonghorn = (kind: string, name: string) => ({
    apiVersion: 'longhorn.io/v1beta2',
    kind,
    metadata: { name, namespace: 'longhorn-system' },
  });
  put(world, { ...inLonghorn('Setting', 'default-data-path'), value: '/var/lib/longhorn' });
  put(world, { ...inLonghorn('Node', 'cp1'), spec: { disks: { default: { path: '/var/lib/longhorn/' } } } });
  expect(await world.up()).toMatchObject({
    exit: 3,
    actions: [],
    refusals: expect.stringMatching(/^longhorn: data-path is \/mnt\/ssd, but the replicas of cp1 are in/),
  });
});

test.each([
  ['none', 0],
  ['flannel', 1],
] as const)('with cni: %s, up exits with %i while no node has a pod network', async (cni, exit) => {
  const world = new World(['cp1']);
  world.spec.cni = cni;
  const notReady = (answer: unknown) =>
    answer && JSON.parse(JSON.stringify(answer).replaceAll('"Ready","status":"True"', '"Ready","status":"False"'));
  world.extendApi = (api) => {
    const { get, find } = api;
    return Object.assign(api, {
      get: (path: string) => get(path).then(notReady),
      find: (path: string) => find(path).then(notReady),
    });
  };
  expect(await world.up()).toMatchObject({ exit, report: { nodes: [{ name: 'cp1', ready: false }] } });
});
