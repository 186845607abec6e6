// What the commands do with the things that a machine source reports: hosts, owners and shared infrastructure.
import { expect, test } from '@jest/globals';
import type { InfrastructureChange } from '../../src/cluster/machines/infrastructure.ts';
import type { MachineManager } from '../../src/cluster/machines/manager.ts';
import type { Machine } from '../../src/cluster/machines/source.ts';
import { VmWorld } from './model/hypervisor.ts';
import { USUAL } from './world.ts';

function adaptManager(world: VmWorld, adapt: (manager: MachineManager) => void) {
  const original = world.machineManagerWith.bind(world);
  world.machineManagerWith = (records) => {
    const manager = original(records);
    adapt(manager);
    return manager;
  };
  return world;
}

/** The source reports these fields for the machines with these keys. */
function reporting(world: VmWorld, fields: Record<string, Partial<Machine>>) {
  return adaptManager(world, (manager) => {
    const survey = manager.survey.bind(manager);
    manager.survey = async () => new Map([...(await survey())].map(([key, one]) => [key, { ...one, ...fields[key] }]));
  });
}

/** The source lacks its admin host until that is provided, and until then no node answers. */
function withoutAdminHost(world: VmWorld) {
  const missing: InfrastructureChange = {
    subject: 'admin-host',
    verb: 'provide',
    layer: 1,
    reasons: ['it is missing'],
    blocksAccess: true,
  };
  let due = [missing];
  for (const name of USUAL) world.hosts[name].absence = { kind: 'silent', cause: 'there is no route' };
  return adaptManager(world, (manager) => {
    manager.surveyInfrastructure = async () => ({ changes: due, refusals: [] });
    manager.changeInfrastructure = async () => {
      due = [];
      for (const name of USUAL) world.hosts[name].absence = undefined;
    };
  });
}

const stepsIn = ({ steps }: { steps: readonly { verb: string; subject: string }[] }) =>
  steps.map(({ verb, subject }) => `${verb} ${subject}`);

test('a warning names the control planes whose shared host would take the quorum with it', async () => {
  const world = reporting(VmWorld.running(), { cp1: { place: 'pve' }, cp3: { place: 'pve' } });
  expect((await world.up()).findings).toMatch(/cp1 and cp3 are on pve, so etcd loses its quorum/);
});

test('preview lists the machines and the nodes that up would make, and makes none', async () => {
  const world = VmWorld.empty();
  const { exit, report, actions } = await world.command('preview');
  expect({ exit, actions }).toEqual({ exit: 0, actions: [] });
  expect(stepsIn(report)).toEqual(expect.arrayContaining(['create cp1', 'create w2', 'found cp1', 'join w2']));
});

test('preview does not power on a stopped VM, and says that the rest of its plan is unknown', async () => {
  const world = VmWorld.running();
  world.powerOff('w1');
  const { report, actions } = await world.command('preview');
  expect(actions).toEqual([]);
  expect(report.steps[0]).toMatchObject({ verb: 'power-on', reason: expect.stringContaining('unknown until on') });
});

test('a deleted control plane is drift, and up puts a new VM in its place in the same cluster', async () => {
  const world = VmWorld.running();
  world.deleteVms('cp3');
  expect(await world.command('drift')).toMatchObject({
    report: { drift: true },
    findings: expect.stringMatching(/^cp3: its machine was deleted$/m),
  });
  const { exit, report } = await world.up();
  expect([exit, world.record?.clusterId]).toEqual([0, 'cluster-1']);
  expect(stepsIn(report)).toEqual(expect.arrayContaining(['create cp3', 'forget cp3', 'join cp3']));
});

test('a VM that something else has replaced rejoins, and destroy deletes no such VM', async () => {
  const world = reporting(VmWorld.running(), Object.fromEntries(USUAL.map((name) => [name, { owned: false }])));
  world.deleteVms('w2');
  world.addVm('w2');
  expect(stepsIn((await world.up()).report)).toEqual(expect.arrayContaining(['forget w2', 'join w2']));
  expect((await world.command('destroy', { confirm: ['homelab'] })).exit).toBe(0);
  expect(world.vms.size).toBe(USUAL.length);
});

test('destroy without consent names the VMs that it would delete', async () => {
  expect(await VmWorld.running().command('destroy')).toMatchObject({
    exit: 3,
    actions: [],
    refusals: expect.stringContaining('the VM of cp2, with its disks'),
  });
});

test('with distribution: none, a host that is down fails the run, after the other machines are made', async () => {
  const down: Record<string, Partial<Machine>> = { cp2: { state: 'unknown', cause: 'its host does not answer' } };
  const world = reporting(VmWorld.empty(['cp1', 'cp2']), down);
  world.spec.bare = true;
  expect(await world.up()).toMatchObject({
    exit: 1,
    errors: expect.stringMatching(/^cp2: .*its host does not answer/),
  });
  expect([...world.vms.keys()]).toEqual(['cp1']);

  delete down.cp2;
  world.loseState();
  expect(stepsIn((await world.up()).report)).toEqual(['create cp2']);
});

test('while the admin host is missing, drift reports only that, and up repairs only that', async () => {
  const world = withoutAdminHost(VmWorld.running());
  const { report } = await world.command('drift');
  expect(report.findings.filter(({ repair }) => repair)).toMatchObject([{ subject: 'admin-host', repair: 'up' }]);

  const repaired = await world.up();
  expect([repaired.exit, stepsIn(repaired.report), repaired.actions]).toEqual([0, ['provide admin-host'], []]);
});
