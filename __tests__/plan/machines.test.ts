// Clusters on machines that the tool makes.
import { describe, expect } from '@jest/globals';
import { test } from './distributions.ts';
import { expectMatchesSettings, killedAnywhere } from './expectations.ts';
import { VmWorld } from './model/hypervisor.ts';
import { failing, TRIO, USUAL, type Name, type World } from './world.ts';

const [DESTROY, CLEAR] = [{ kind: 'destroy' }, { kind: 'clear' }] as const;
const rebuild = (...nodes: string[]) => ({ kind: 'rebuild', nodes }) as const;
const only = (verbs: string, actions: string[]) => actions.filter((action) => new RegExp(`^(${verbs}) `).test(action));
const refusal = (text: RegExp) => ({ exit: 3, actions: [], refusals: expect.stringMatching(text) });

function running(change: (world: VmWorld) => unknown = () => undefined) {
  const world = VmWorld.running();
  change(world);
  return world;
}

async function expectVmsMatchSettings(world: World) {
  const { vms, spec } = world as VmWorld;
  await expectMatchesSettings(world);
  expect([...vms.keys()].sort()).toEqual(spec.nodes.map(({ name }) => name).sort());
}

describe('making', () => {
  test('all machines are made together, before the cluster is founded', async () => {
    const world = VmWorld.empty();
    expect((await world.plan()).stages).toEqual([USUAL.map((name) => `create ${name}`).join(' + ')]);
    expect((await world.up()).exit).toBe(0);
    await expectVmsMatchSettings(world);
  });

  test('a worker that cannot be made does not keep the others from their cluster', async () => {
    const world = VmWorld.empty();
    world.beforeAction = failing('create w1', 'no space left');
    expect(await world.up()).toMatchObject({
      exit: 1,
      failures: expect.stringMatching(/^w1: create failed: no space/),
    });
    expect(Object.keys(world.store.contents.nodes).sort()).toEqual([...TRIO, 'w2']);
  });

  test('no cluster is founded without a control plane that could not be made', async () => {
    const world = VmWorld.empty();
    world.beforeAction = failing('create cp2', 'no space left');
    expect((await world.up()).refusals).toMatch(/^cp2: .*no space left/);
    expect(world.engine.stores()).toEqual([]);
  });

  test.each<[string, RegExp, (world: VmWorld) => unknown]>([
    ['every control plane was deleted', /second cluster is never founded/, (world) => world.deleteVms(...TRIO)],
    ['two control planes were deleted', /lost its quorum/, (world) => world.deleteVms('cp1', 'cp2')],
    ['a disk would shrink', /^w2: its size differs/, (world) => world.differInVm(['w2'], 'impossible')],
    ['the address is taken', /^w1: .*some machine answers/, (world) => world.squatted.push('w1')],
  ])('nothing is made when %s', async (_, text, change) => {
    const world = running(change);
    world.deleteVms('w1');
    expect(await world.up()).toMatchObject(refusal(text));
  });

  test('stopped control planes are powered on before anything is concluded, even without state', async () => {
    const world = running((it) => it.powerOff(...TRIO));
    world.loseState();
    expect((await world.plan()).stages).toEqual(['power-on cp1 + power-on cp2 + power-on cp3']);
    await world.up();
    await expectVmsMatchSettings(world);
    expect(world.record?.clusterId).toBe('cluster-1');
  });
});

describe('changing', () => {
  test.each<[string, RegExp, (world: VmWorld) => unknown]>([
    ['that its own disk would shrink', /^w1: its size differs/, (world) => world.differInVm(['w1'], 'impossible')],
    [
      "that another's address is taken",
      /^w2: .*some machine answers/,
      (world) => [world.deleteVms('w2'), world.squatted.push('w2')],
    ],
  ])('a stopped VM does not hide %s', async (_, text, change) => {
    const world = running(change);
    world.powerOff('w1');
    expect(await world.up()).toMatchObject({ ...refusal(text), actions: ['boot w1'] });
  });

  test('a disk grows without a drain', async () => {
    const world = running((it) => it.differInVm(['cp1', 'w1'], 'live'));
    expect((await world.up()).actions).toEqual(['adjust cp1', 'adjust w1']);
  });

  test('control planes are resized one at a time, drained', async () => {
    const world = running((it) => it.differInVm(TRIO, 'reboot'));
    expect((await world.up()).actions).toEqual(
      TRIO.flatMap((name) => ['cordon', 'shut-down', 'boot', 'uncordon'].map((verb) => `${verb} ${name}`)),
    );
    await expectVmsMatchSettings(world);
  });

  test('while one control plane is down, no other is resized', async () => {
    const world = running((it) => it.differInVm(USUAL, 'reboot'));
    world.powerOff('cp3');
    world.beforeAction = failing('boot cp3', 'no memory left');
    const { actions, errors } = await world.up();
    expect(only('shut-down', actions).filter((action) => action.includes('cp'))).toEqual([]);
    expect(errors).toMatch(/cp1: resize .* is put off/);
  });

  test('after a control plane that does not come back, no other is resized', async () => {
    const world = running((it) => it.differInVm(USUAL, 'reboot'));
    world.beforeAction = failing('boot cp1', 'no memory left');
    expect(only('shut-down', (await world.up()).actions)).toEqual(['shut-down cp1']);
  });

  test('a VM is deleted only with consent, and after its node has left', async () => {
    const world = running((it) => it.listVms(...TRIO, 'w1'));
    expect(await world.up()).toMatchObject(refusal(/the VM of w2, with its disks\n.*confirm: w2$/));
    expect((await world.up({ confirm: ['w2'] })).actions.slice(-2)).toEqual(['delete-node w2', 'delete w2']);
  });
});

describe('making afresh', () => {
  test('nodes are rebuilt on new VMs, each once and one at a time', async () => {
    const world = running();
    const { actions } = await world.pursue(rebuild('cp1', 'cp2'), { confirm: ['cp1', 'cp2'] });
    expect(only('delete|create', actions)).toEqual(['delete cp1', 'create cp1', 'delete cp2', 'create cp2']);
    await expectVmsMatchSettings(world);
  });

  test.each([
    [rebuild('cp1', 'w1'), ['cp1', 'w1']],
    [CLEAR, ['homelab']],
  ])('nothing is touched for %j while one of the new VMs could not be made', async (goal, confirm) => {
    const world = running((it) => it.unmakeable.set('w1', 'prepare'));
    expect(await world.pursue(goal, { confirm })).toMatchObject(refusal(/^w1: it could not be made anew/));
  });

  test('a rebuild that can be planned only once the API is back is checked then', async () => {
    const world = running((it) => it.unmakeable.set('w1', 'preflight'));
    for (const name of ['cp1', 'cp2', 'cp3'] as const) world.stop(name);
    const { refusals, actions } = await world.pursue(rebuild('w1'), { confirm: ['w1'] });
    expect([refusals, only('delete', actions)]).toEqual(['w1: it could not be made anew', []]);
  });

  test('a VM that does not answer can be rebuilt', async () => {
    const world = running((it) => it.stop('cp2'));
    world.hosts.cp2.absence = { kind: 'silent', cause: 'timed out' };
    expect((await world.pursue(rebuild('cp2'), { confirm: ['cp2'] })).exit).toBe(0);
    await expectVmsMatchSettings(world);
  });

  test('rebuilding all gives a new cluster on new VMs', async () => {
    const world = running();
    const { actions } = await world.pursue(CLEAR, { confirm: ['homelab'] });
    expect(actions).toEqual(['backup before-rebuild', ...USUAL.map((name) => `delete ${name}`)]);
    await world.up();
    await expectVmsMatchSettings(world);
    expect(world.record?.clusterId).toBe('cluster-2');
  });

  test('rebuilding all deletes nothing while a stranger has the address of a missing VM', async () => {
    const world = running((it) => it.deleteVms('cp1'));
    world.squatted.push('cp1');
    expect(await world.pursue(CLEAR, { confirm: ['homelab'] })).toMatchObject(refusal(/^cp1: .*some machine answers/));
  });

  test('a backup is restored onto VMs that were all deleted', async () => {
    const world = running();
    const backup = await world.backUp();
    world.deleteVms(...USUAL);
    expect(await world.pursue(world.restoring(backup), { confirm: ['homelab'] })).toMatchObject({ exit: 0 });
    await expectVmsMatchSettings(world);
    expect(world.record?.clusterId).toBe('cluster-1');
  });

  test("the cluster's name is no consent to destroy a VM that may be a namesake's", async () => {
    const world = running((it) => it.addVm('cp4'));
    expect(await world.pursue(DESTROY, { confirm: ['homelab'] })).toMatchObject(
      refusal(/cp4: it may belong to another cluster of the same name/),
    );
    await world.pursue(DESTROY, { confirm: ['homelab', 'cp4'] });
    expect(world.vms.size).toBe(0);
  });
});

test.each<[string, () => VmWorld, Name[]]>([
  ['making everything', () => VmWorld.empty([...TRIO, 'w1']), []],
  ['replacing a deleted control plane', () => running((world) => world.deleteVms('cp1')), []],
  ['resizing', () => running((world) => world.differInVm(['cp1', 'cp2', 'w1'], 'reboot')), []],
  ['swapping a control plane', () => running((world) => world.listVms('cp2', 'cp3', 'cp4', 'w1', 'w2')), ['cp1']],
])('a run that is killed anywhere while %s is finished by the next', async (_, arrange, confirm) => {
  await killedAnywhere(arrange, (world, killAfter) => world.up({ confirm, killAfter }), expectVmsMatchSettings);
});

describe('distribution: none', () => {
  test('makes machines, and installs nothing', async () => {
    const world = VmWorld.empty(['cp1', 'w1']);
    world.spec.bare = true;
    expect((await world.up()).actions.sort()).toEqual(['boot cp1', 'boot w1', 'create cp1', 'create w1']);
    expect((await world.up()).actions).toEqual([]);
    const { actions } = await world.pursue(rebuild('w1'), { confirm: ['w1'] });
    expect(actions).toEqual(['delete w1', 'create w1', 'boot w1']);
  });

  test('is refused for machines that hold the cluster', async () => {
    const world = running((it) => it.loseState());
    world.spec.bare = true;
    expect(await world.up()).toMatchObject(refusal(/^distribution: is none, but homelab is a cluster/));
  });
});
