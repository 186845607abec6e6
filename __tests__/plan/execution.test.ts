import { expect } from '@jest/globals';
import { only, per, test } from './distributions.ts';
import { establish, failing, restarting, USUAL, World } from './world.ts';

test('a control plane is not restarted when another has failed since the plan was made', async () => {
  const world = World.healthy();
  world.differ(['cp1', 'cp2']);
  world.afterAction = (action) => action === restarting('cp1').at(-1) && (world.hosts.cp3.broken = 'etcd');

  const { actions, failures } = await world.up();
  expect(actions).toEqual(restarting('cp1'));
  expect(failures).toMatch(
    /^cp[12]: restart failed: waited .* for the other control planes to be healthy: cp3: connection refused/,
  );
});

only('k3s', 'Talos is sent no release')(
  'a control plane is not restarted when another has failed while its release was being sent',
  async () => {
    const world = World.healthy();
    world.spec.version = 'v1.35.0+k3s1';
    world.afterAction = (action) => action === 'deliver cp1' && world.powerOff('cp3');

    const { actions, failures } = await world.up();
    expect(actions).not.toContain('restart cp1');
    expect(failures).toMatch(/^cp1: upgrade failed: waited .* for the other control planes to be healthy/);
  },
);

test('a control plane that does not come up gets its old files back, and no other node is touched', async () => {
  const world = World.healthy();
  world.differ(USUAL);
  world.hosts.cp1.crashes = ({ drift }) => drift.length === 0;

  const { actions, failures } = await world.up();
  expect(actions).toEqual([
    ...restarting('cp1'),
    ...per({ k3s: ['revert cp1', 'restart cp1'], talos: ['configure cp1'] }),
  ]);
  expect(failures).toMatch(
    /^cp1: restart failed: waited .* for its service[^]*the journal of cp1[^]*old configuration was put back/,
  );
});

test('a control plane that never turns healthy is named, and no other node is then restarted', async () => {
  const world = World.healthy();
  world.hosts.cp3.crashes = () => true;
  world.stop('cp3');
  world.differ(['cp1', 'w1']);

  const { exit, actions, failures } = await world.up();
  expect([exit, actions]).toEqual([1, per({ k3s: ['configure cp3', 'start cp3'], talos: [] })]);
  expect(failures).toMatch(/^cp3: start failed/);
  expect(failures).toMatch(per({ k3s: /give confirm: cp3$/m, talos: /`rebuild` with `nodes: cp3`/ }));
});

only('k3s', 'Talos cannot keep its volumes then')(
  'with consent, its etcd data is moved aside and it joins again, without being wiped',
  async () => {
    const world = World.healthy();
    const { etcd: damaged } = world.hosts.cp3;
    world.stop('cp3');
    world.hosts.cp3.crashes = () => world.hosts.cp3.etcd === damaged;

    const { exit, actions } = await world.up({ confirm: ['cp3'] });
    expect(actions.slice(0, 5)).toEqual([
      'backup before-removal',
      'hold cp3',
      'remove-member cp3',
      'stop cp3',
      'set-aside cp3',
    ]);
    expect(actions).not.toContain('wipe cp3');
    expect([exit, world.engine.votes(world.hosts.cp3)]).toEqual([0, true]);
  },
);

only('k3s', 'Talos runs no hooks')('when the founder fails a hook, no other node founds or joins', async () => {
  const world = new World();
  world.spec.hooks = [{ run: 'false', roles: ['control-plane'] }];
  world.beforeAction = failing('hook cp1', 'exit status 1');
  const { actions, failures } = await world.up();
  expect(actions.filter((action) => /configure|start/.test(action))).toEqual([]);
  expect(failures).toMatch(/^cp1: run-hook failed: exit status 1/);
});

test('the work is planned again under the lock, so a cluster that appeared meanwhile is not founded twice', async () => {
  const world = new World();
  expect(await world.up({ meanwhile: () => establish(world) })).toMatchObject({ actions: [] });
});
