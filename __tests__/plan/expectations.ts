import { expect } from '@jest/globals';
import { TalosHost } from './model/talos/host.ts';
import type { World } from './world.ts';

/** No rule was broken, the modelled cluster matches the settings, and `up` plans nothing. */
export async function expectMatchesSettings(world: World) {
  const { spec, listedHosts, store, engine, violations } = world;
  expect(violations).toEqual([]);

  const sorted = (addresses: string[]) => addresses.toSorted();
  const ready = Object.values(store.contents.nodes).filter(({ status }) => status.conditions[0].status === 'True');
  expect(sorted(ready.map(({ status }) => status.addresses[0].address))).toEqual(
    sorted(spec.nodes.map(({ address }) => address)),
  );
  const controlPlanes = spec.nodes.filter(({ role }) => role === 'control-plane');
  expect(sorted(store.members.map(({ address }) => address))).toEqual(
    sorted(controlPlanes.map(({ address }) => address)),
  );
  expect(engine.voters(store).up).toHaveLength(controlPlanes.length);
  for (const { service, enabled } of listedHosts) {
    expect([service?.version, enabled]).toEqual([spec.version ?? listedHosts[0].service?.version, true]);
  }
  for (const host of listedHosts.filter((one) => one instanceof TalosHost)) {
    expect([host.system, host.staged, host.files?.drift]).toEqual([world.systemVersion ?? host.system, undefined, []]);
  }
  expect(await world.plan()).toMatchObject({ stages: [], refusals: '', errors: '' });
}

/** Kills `command` after each of its actions in turn, each time in a fresh world, and runs it again. */
export async function killedAnywhere(
  arrange: () => World | Promise<World>,
  command: (world: World, killAfter?: number) => ReturnType<World['up']>,
  check: (world: World) => unknown = expectMatchesSettings,
) {
  const { actions, exit } = await command(await arrange());
  expect([exit, actions.length > 0]).toEqual([0, true]);
  for (const [index, killedAfter] of actions.entries()) {
    const world = await arrange();
    await command(world, index + 1);
    expect({ killedAfter, ...(await command(world)) }).toMatchObject({
      killedAfter,
      refusals: '',
      failures: '',
      exit: 0,
    });
    await check(world);
  }
}
