// The events of the commands, and the reports that are made from them.
import { expect } from '@jest/globals';
import { only, test } from './distributions.ts';
import { VmWorld } from './model/hypervisor.ts';
import { failing, secretsNamed, TRIO, USUAL, World } from './world.ts';

const confirm = ['homelab'];
const phasesOf = ({ report }: Awaited<ReturnType<World['up']>>) => report.phases.map(({ name }) => name).join(', ');

test('each command goes through its phases in order', async () => {
  const world = new World(['cp1', 'w1']);
  const reading = 'Read the state, Survey';
  expect(phasesOf(await world.command('preview'))).toBe(reading);
  expect(phasesOf(await world.up())).toBe(`${reading}, Lock the state, Download, Apply, Check health, Save the state`);
  expect(phasesOf(await world.up())).toBe(`${reading}, Check health`);
  expect(phasesOf(await world.command('drift'))).toBe(`${reading}, Compare`);
  expect(phasesOf(await world.command('backup'))).toBe(`${reading}, Back up`);
  expect(phasesOf(await world.restore('latest', { confirm }))).toBe(
    'Read the state, Find the snapshot, Lock the state, Survey, Download, Restore, Check health, Save the state',
  );
  expect(phasesOf(await world.command('destroy', { confirm }))).toBe(
    'Lock the state, Survey, Wipe, Save the state, Remove the state',
  );
});

test('`up` reports the steps that `preview` planned, with the nodes and the endpoint', async () => {
  const world = new World();
  const planned = (await world.command('preview')).report;
  const { report } = await world.up();
  const stepsOf = ({ steps }: typeof report) => steps.map(({ verb, subject }) => `${verb} ${subject}`).sort();
  expect(stepsOf(report)).toEqual(stepsOf(planned));
  expect([planned.changed, report.changed]).toEqual([false, true]);
  expect(report).toMatchObject({ exitCode: 0, endpoint: 'https://192.0.2.10:6443', clusterId: 'cluster-1' });
  expect(report.nodes.map(({ name, ready }) => `${name} ${ready}`).sort()).toEqual(USUAL.map((name) => `${name} true`));
});

test('every activity that starts also finishes, and a failed step has one error', async () => {
  const world = World.healthy();
  world.differ(['cp1', 'cp2']);
  world.beforeAction = failing('configure cp1', 'no space left');
  const { events, report } = await world.up();
  const idsOf = (wanted: string) => events.flatMap((event) => (event.type === wanted && 'id' in event ? event.id : []));
  expect(idsOf('activity-finished').sort()).toEqual(idsOf('activity-started').sort());
  expect(report).toMatchObject({
    exitCode: 1,
    steps: [
      { subject: 'cp1', status: 'failed' },
      { subject: 'cp2', status: 'skipped' },
    ],
    errors: [{ subject: 'cp1', message: expect.stringMatching(/^restart failed: no space left/) }],
  });
});

test('no event holds the secrets or the kubeconfig', async () => {
  const world = new World();
  const { events } = await world.up();
  const [secret] = Object.values(world.storedSecrets ?? {});
  expect(JSON.stringify(events)).not.toMatch(new RegExp(`${secret}|client-key|talosconfig`));
});

test('a refusal after a change exits with 1, since 3 promises that nothing changed', async () => {
  const world = VmWorld.empty();
  world.beforeAction = failing('create cp2', 'no space left');
  expect(await world.up()).toMatchObject({ exit: 1, refusals: expect.stringMatching(/^cp2: /) });
});

test('a machine that could not be created has one error, not also one for its silence', async () => {
  const world = VmWorld.empty();
  world.beforeAction = failing('create w1', 'no space left');
  expect((await world.up()).report.errors.map(({ subject }) => subject)).toEqual(['w1']);
});

test.each(['preview', 'drift', 'backup', 'kubeconfig'] as const)(
  '`%s` works while another run has the lock, and returns credentials when asked',
  async (command) => {
    const world = World.healthy();
    world.state.isLocked = true;
    const { exit, result } = await world.command(command, { wantsKubeconfig: true });
    expect([exit, world.state.calls, result.live?.record.clusterId]).toEqual([0, ['read'], 'cluster-1']);
    expect((await world.command(command)).result.live !== undefined).toBe(command === 'kubeconfig');
  },
);

test('`drift` exits with 2 only for fail-on-drift, and with 1 and no verdict if it cannot look', async () => {
  const world = World.healthy();
  world.differ(['w1']);
  expect((await world.command('drift')).report).toMatchObject({ exitCode: 0, drift: true });
  world.settings['fail-on-drift'] = true;
  expect((await world.command('drift')).report).toMatchObject({ exitCode: 2, drift: true });
  world.powerOff(...USUAL);
  expect((await world.command('drift')).report).toMatchObject({ exitCode: 1, drift: undefined });
});

only('talos', 'k3s has no system credentials')(
  '`kubeconfig` returns the talosconfig while Kubernetes is down',
  async () => {
    const world = World.healthy();
    for (const name of TRIO) world.hosts[name].broken = 'api';
    const { exit, result } = await world.command('kubeconfig');
    expect([exit, result.live, result.system?.secrets]).toEqual([1, undefined, secretsNamed('live').bundle]);
    expect(await new World().command('kubeconfig')).toMatchObject({
      exit: 3,
      result: expect.not.objectContaining({ system: expect.anything() }),
    });
  },
);
