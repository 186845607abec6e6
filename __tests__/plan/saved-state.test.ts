// What the engine saves in the state and when, and when it needs no lock at all.
import { describe, expect } from '@jest/globals';
import sshpk from 'sshpk';
import type { AddOn } from '../../src/cluster/platform/add-on.ts';
import { refuse } from '../../src/system/errors.ts';
import { only, per, test } from './distributions.ts';
import { expectMatchesSettings } from './expectations.ts';
import { VmWorld } from './model/hypervisor.ts';
import { putObject } from './model/objects.ts';
import { failing, listed, release, secretsNamed, TRIO, USUAL, World } from './world.ts';

const confirm = ['homelab'];
const SAVES = ['lock', 'save credentials', 'save cluster'];
const onTalos = only('talos', 'its nodes cannot be reached without the secrets');

/** A healthy cluster whose state is as a run leaves it. */
async function settled(world = World.healthy()) {
  expect(await world.up()).toMatchObject({ exit: 0 });
  return world;
}

function withAddOn(world: World, addOn: Partial<AddOn> = {}) {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'motd' }, data: { text: 'hello' } };
  const addOns = [{ name: 'motd', keys: ['motd'], stages: [[{ type: 'object', object } as const]], ...addOn }];
  world.platform = { ...world.platform, addOns, switches: new Map([['motd', true]]) };
  return world;
}

describe('a run that changes the nodes', () => {
  test('saves the secrets and host keys before its first action, and the cluster after its last', async () => {
    const world = new World();
    world.hostKeys = { '192.0.2.11:22': 'key' };
    const seen = new Set<string>();
    world.beforeAction = () => seen.add(JSON.stringify([world.state.calls, world.storedSecrets, world.record]));

    await world.up();
    const { secrets } = world.store.contents;
    expect([...seen]).toEqual([JSON.stringify([['read', 'lock', 'save credentials'], secrets, undefined])]);
    expect(world.state.saved).toMatchObject({
      hostKeys: world.hostKeys,
      record: { clusterId: 'cluster-1', nodes: USUAL.map((name) => ({ name })) },
      outputs: { endpoint: 'https://192.0.2.10:6443', 'cluster-id': 'cluster-1', kubeconfig: expect.any(String) },
    });
  });

  test('touches no node if the secrets cannot be saved', async () => {
    const world = new World();
    world.state.beforeCall = failing('save credentials', 'the disk is full');
    expect(await world.up()).toMatchObject({ exit: 1, actions: [], errors: 'up: the disk is full' });
  });

  test('saves nothing and touches no node after a refusal, a held lock or a failed download', async () => {
    const [preflightErrors, locked, offline] = [new World(), new World(), withAddOn(new World())];
    preflightErrors.hosts.w1.preflightErrors = ['no room'];
    locked.state.isLocked = true;
    offline.platformRunner.onDownload = () => failing('', 'no such chart')('');

    for (const [world, exit] of [
      [preflightErrors, 3],
      [locked, 3],
      [offline, 1],
    ] as const) {
      expect(await world.up()).toMatchObject({ exit, actions: [] });
      expect(world.state.calls).toEqual(['read', 'lock']);
    }
  });

  test('records the cluster and returns its credentials when a worker fails to join', async () => {
    const world = new World();
    world.beforeAction = failing('configure w2', 'no space left');
    const { exit, result } = await world.up();
    expect([exit, result.live?.record.clusterId]).toEqual([1, 'cluster-1']);
    expect(world.record?.nodes.map(({ name }) => name).sort()).toEqual([...TRIO, 'w1']);
  });

  test('returns the credentials even if the cluster cannot be saved, and the next run saves it', async () => {
    const world = new World();
    world.state.beforeCall = failing('save cluster', 'the disk is full');
    const { exit, errors, result } = await world.up();
    expect([exit, errors, result.live?.record.clusterId]).toEqual([1, 'up: the disk is full', 'cluster-1']);

    world.state.beforeCall = () => undefined;
    expect(await world.up()).toMatchObject({ exit: 0, actions: [] });
    expect(world.record?.clusterId).toBe('cluster-1');
  });

  test('keeps the record and the outputs when the API is down afterwards', async () => {
    const world = await settled();
    const before = world.state.saved;
    world.differ(['w1'], 'live');
    world.afterAction = () => TRIO.map((name) => (world.hosts[name].broken = 'api'));
    expect(await world.up()).toMatchObject({ exit: 1, errors: expect.stringContaining('there is no kubeconfig') });
    expect(world.state.saved).toEqual(before);
  });

  test('records the machines and frees both locks when it is cancelled', async () => {
    const world = VmWorld.running(TRIO);
    world.listVms(...TRIO, 'w1');
    const { exit, errors, report } = await world.up({ cancelAfter: 'configure w1' });
    expect([exit, errors, report.changed]).toEqual([1, 'up: cancelled by SIGINT', true]);
    expect(Object.keys(world.state.saved.machines)).toEqual([...TRIO, 'w1']);
    expect([world.state.isLocked, world.store.lease]).toEqual([false, undefined]);
    expect(await world.up()).toMatchObject({ exit: 0 });
  });

  test('holds the Lease until the add-ons are applied', async () => {
    const world = withAddOn(await settled());
    world.differ(['w1']);
    const withoutLease: string[] = [];
    world.beforeAction = (action) => world.store.lease ?? withoutLease.push(action);
    expect((await world.up()).actions).toContain('apply ConfigMap motd');
    expect([withoutLease, world.store.lease]).toEqual([[], undefined]);
  });

  test('surveys again under the lock if another run has changed the state meanwhile', async () => {
    const world = new World();
    world.state.beforeCall = (call) => call === 'lock' && (world.storedSecrets = secretsNamed('theirs'));
    await world.up();
    expect(world.store.contents.secrets).toEqual(secretsNamed('theirs'));
  });

  onTalos('saves and returns the talosconfig when the first node fails', async () => {
    const world = new World();
    world.beforeAction = failing('bootstrap', 'no space left');
    const { exit, result } = await world.up();
    const talosconfig = `the talosconfig of ${world.storedSecrets?.bundle}`;
    expect([exit, result.system?.talosconfig, world.state.saved.outputs.talosconfig]).toEqual([
      1,
      talosconfig,
      talosconfig,
    ]);
  });
});

describe('an `up` with nothing to do', () => {
  test('takes no lock, runs no Pulumi, and still returns credentials and reports health', async () => {
    const world = await settled(withAddOn(World.healthy()));
    const { exit, actions, report, result } = await world.up();
    expect([exit, actions, world.state.calls, world.platformRunner.calls]).toEqual([0, [], ['read'], []]);
    expect(result.live?.record.clusterId).toBe('cluster-1');
    expect(report).toMatchObject({ changed: false, addOns: [{ name: 'motd', health: 'healthy' }] });
  });

  test.each<[string, (world: World) => unknown]>([
    ['the record', (world) => (world.record = undefined)],
    ['a node', (world) => (world.record &&= { ...world.record, nodes: world.record.nodes.slice(1) })],
    ['a host key', (world) => (world.state.saved = { ...world.state.saved, hostKeys: {} })],
    ['the outputs', (world) => (world.state.saved = { ...world.state.saved, outputs: {} })],
    ['the secrets', (world) => ([world.givenSecrets, world.storedSecrets] = [world.storedSecrets, undefined])],
  ])('saves a state that lacks %s', async (_, damage) => {
    const world = await settled(Object.assign(World.healthy(), { hostKeys: { '192.0.2.11:22': 'key' } }));
    const whole = world.state.saved;
    damage(world);
    expect(await world.up()).toMatchObject({ exit: 0, actions: [] });
    expect([world.state.calls, world.state.saved]).toEqual([['read', ...SAVES], whole]);
  });

  test('saves a new endpoint, also when the health check fails', async () => {
    const world = await settled();
    world.unreachable = ['192.0.2.10'];
    const { exit, report } = await world.up();
    expect([exit, report.errors.map(({ subject }) => subject)]).toEqual([1, ['api-vip']]);
    expect(world.state.saved.outputs.endpoint).toBe('https://192.0.2.11:6443');
  });

  test('keeps the stored client certificate for a week, although each run may get a new one', async () => {
    const key = sshpk.generatePrivateKey('ecdsa');
    const world = World.healthy();
    const savesOnDay = async (day: number) => {
      const options = { lifetime: (365 + day) * 86_400 };
      world.adminCertificate = sshpk
        .createSelfSignedCertificate(sshpk.identityForUser('admin'), key, options)
        .toString('pem');
      expect(await world.up()).toMatchObject({ exit: 0 });
      return world.state.calls.includes('save cluster');
    };
    expect([await savesOnDay(0), await savesOnDay(6), await savesOnDay(8)]).toEqual([true, false, true]);
  });

  test('does not overwrite what another run has saved since the survey', async () => {
    const world = World.healthy();
    world.state.beforeCall = (call) => call === 'lock' && world.state.lose();
    await world.up();
    expect([world.state.calls, world.record]).toEqual([['read', 'lock'], undefined]);
  });

  test('fails for a node that does not answer', async () => {
    const world = await settled();
    world.powerOff('w1');
    expect(await world.up()).toMatchObject({ exit: 1, errors: expect.stringMatching(/^w1: does not answer[^\n]*$/) });
  });

  test('`unlock` breaks no lock if the state cannot be opened', async () => {
    const world = await settled();
    world.state.isLocked = true;
    world.state.read = async () => refuse('state-passphrase', 'does not open the state.');
    expect(await world.command('unlock')).toMatchObject({ exit: 3 });
    expect(world.state.isLocked).toBe(true);
  });

  test("is refused while another run holds the cluster's Lease, until `unlock`", async () => {
    const world = await settled();
    const renewTime = new Date(Date.now() + 60_000).toISOString();
    world.store.lease = { spec: { holderIdentity: 'elsewhere', leaseDurationSeconds: 45, renewTime } };
    world.state.isLocked = true;
    expect(await world.up()).toMatchObject({ exit: 3 });
    world.state.isLocked = false;
    expect(await world.up()).toMatchObject({ exit: 3, refusals: expect.stringContaining('Lease: elsewhere') });

    world.state.isLocked = true;
    await world.command('unlock');
    expect([world.state.isLocked, (await world.up()).exit]).toEqual([false, 0]);
  });

  test.each<[string, (world: World) => unknown, string]>([
    ['a changed label', (w) => w.list(...TRIO, listed('w1', { labels: { rack: 'attic' } }), 'w2'), 'label w1'],
    ['a wiped node', (w) => w.wipe('w2'), 'configure w2'],
    ['a new version', (w) => (w.spec.version = release('v1.35.2')), 'backup before-upgrade'],
    ['a changed add-on', (w) => withAddOn(w, { stages: [[{ type: 'hook', run: 'true' }]] }), 'run true'],
    [
      'an edited object',
      (w) => (w.store.contents.objects['/api/v1/namespaces/default/configmaps/motd'].data.text = ''),
      'patch ConfigMap motd',
    ],
    [
      'an add-on that is turned off',
      (w) => (w.platform = { ...w.platform, addOns: [], switches: new Map([['motd', false]]) }),
      'delete ConfigMap motd',
    ],
  ])('is not assumed after %s', async (_, change, action) => {
    const world = await settled(withAddOn(World.healthy()));
    change(world);
    expect(await world.up()).toMatchObject({ exit: 0, actions: expect.arrayContaining([action]) });
    expect(world.state.calls).toEqual(['read', ...SAVES]);
  });

  test('lets Pulumi take the add-ons over after the state was lost', async () => {
    const world = await settled(withAddOn(World.healthy()));
    world.loseState();
    await world.up();
    expect(world.platformRunner.calls).toEqual(['download', 'apply']);
  });

  test('powers a stopped machine on only under the lock', async () => {
    const world = (await settled(VmWorld.running())) as VmWorld;
    world.powerOff('w1');
    world.state.isLocked = true;
    expect(await world.up()).toMatchObject({ exit: 3, actions: [] });
    world.state.isLocked = false;
    expect(await world.up()).toMatchObject({ exit: 0, actions: expect.arrayContaining(['boot w1']) });
  });
});

describe('`destroy`', () => {
  test('removes the state last, and changes nothing when it is repeated', async () => {
    const world = await settled();
    const { report } = await world.command('destroy', { confirm });
    expect(world.state.calls).toEqual([...SAVES, 'remove']);
    expect([report.steps.at(-1), report.nodes]).toMatchObject([{ subject: 'state', verb: 'remove' }, []]);
    expect((await world.command('destroy')).report).toMatchObject({ exitCode: 0, changed: false, steps: [] });
  });

  test('keeps the record when a wipe fails', async () => {
    const world = await settled();
    world.beforeAction = failing('wipe w2', 'it is read-only');
    expect(await world.command('destroy', { confirm })).toMatchObject({ exit: 1 });
    expect([world.record?.clusterId, world.storedSecrets]).toEqual([
      'cluster-1',
      per({ k3s: undefined, talos: secretsNamed('live') }),
    ]);
  });

  onTalos('keeps the secrets until a node that was off has been wiped too', async () => {
    const world = await settled();
    world.powerOff('w2');
    for (let attempt = 0; attempt < 2; attempt++) {
      const { exit, findings } = await world.command('destroy', { confirm });
      expect([exit, findings]).toEqual([0, expect.stringContaining('state: is kept, as the only way into')]);
      expect([world.record, world.storedSecrets]).toEqual([undefined, secretsNamed('live')]);
    }
    world.powerOn('w2');
    expect(await world.command('destroy', { confirm })).toMatchObject({ exit: 0, actions: ['wipe w2'] });
    expect(world.storedSecrets).toBeUndefined();
  });
});

describe('`rebuild` of all nodes', () => {
  const CERTIFICATE = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'tls', namespace: 'web' },
    data: { a: 'b' },
  };
  const PATH = '/api/v1/namespaces/web/secrets/tls';

  async function withCertificate() {
    const world = withAddOn(World.healthy(['cp1', 'w1']), {
      preservedSecrets: async (api) => [await api.find(PATH)].filter(Boolean) as never,
    });
    putObject(world.store.contents, CERTIFICATE);
    return settled(world);
  }

  test('makes a cluster with new secrets at the old version, and accepts new host keys', async () => {
    const world = await settled();
    expect(await world.rebuild(['all'], { confirm })).toMatchObject({ exit: 0 });
    await expectMatchesSettings(world);
    expect([world.record?.clusterId, world.hosts.cp1.binary]).toEqual(['cluster-2', release()]);
    expect(world.storedSecrets).toEqual(world.store.contents.secrets);
    expect(world.storedSecrets).not.toEqual(secretsNamed('live'));
    expect(world.newKeysExpected).toEqual(expect.arrayContaining(world.listedHosts.map(({ address }) => address)));
  });

  test('founds nothing when a wipe fails, and keeps the secrets that reach the node', async () => {
    const world = await settled();
    world.beforeAction = failing('wipe w2', 'it is read-only');
    const { exit, actions } = await world.rebuild(['all'], { confirm });
    expect([exit, actions.at(-1)]).toEqual([1, 'wipe w1']);
    world.beforeAction = () => undefined;
    expect(await world.rebuild(['all'], { confirm })).toMatchObject({ exit: 0 });
  });

  test('wipes nothing if a chart cannot be downloaded, or if an installed add-on is missing from the settings', async () => {
    const world = await withCertificate();
    world.platformRunner.onDownload = () => failing('', 'no such chart')('');
    expect(await world.rebuild(['all'], { confirm })).toMatchObject({ exit: 1, actions: [] });
    world.platform = { ...world.platform, addOns: [], switches: new Map() };
    expect(await world.rebuild(['all'], { confirm })).toMatchObject({ exit: 3, actions: [] });
  });

  test('restores the preserved Secrets before the add-ons, and the next run drops them from the state', async () => {
    const world = await withCertificate();
    const { actions, findings } = await world.rebuild(['all'], { confirm });
    expect(actions.filter((action) => /tls|motd/.test(action))).toEqual(['create Secret tls', 'apply ConfigMap motd']);
    expect([world.store.contents.objects[PATH], findings]).toEqual([CERTIFICATE, expect.not.stringContaining('anew')]);
    await world.up();
    expect(world.state.saved.preservedSecrets).toEqual([]);
  });

  test('keeps the preserved Secrets wherever it is killed', async () => {
    const { actions } = await (await withCertificate()).rebuild(['all'], { confirm });
    for (const killAfter of actions) {
      const world = await withCertificate();
      await world.rebuild(['all'], { confirm, killAfter });
      expect({ killAfter, ...(await world.rebuild(['all'], { confirm })) }).toMatchObject({ killAfter, exit: 0 });
      expect(world.store.contents.objects[PATH]).toEqual(CERTIFICATE);
    }
  });

  test('records no cluster and applies no add-on until the preserved Secrets are restored', async () => {
    const world = await withCertificate();
    world.beforeAction = failing('create Secret tls', 'forbidden');
    const { exit, actions } = await world.rebuild(['all'], { confirm });
    expect([exit, actions.includes('apply ConfigMap motd'), world.record]).toEqual([1, false, undefined]);

    world.beforeAction = () => undefined;
    expect(await world.up()).toMatchObject({ exit: 0 });
    expect(world.store.contents.objects[PATH]).toEqual(CERTIFICATE);
  });

  test('warns only if the Secrets to preserve cannot be read', async () => {
    const [without, broken] = [await withCertificate(), await withCertificate()];
    Reflect.deleteProperty(without.store.contents.objects, PATH);
    expect((await without.rebuild(['all'], { confirm })).findings).not.toContain('certificates');
    broken.wipe('cp1');
    expect((await broken.rebuild(['all'], { confirm })).findings).toContain('certificates: cannot be read');
  });
});
