// Random histories of a homelab: what happens to its machines, what its owner edits, and the runs in between.
import fc from 'fast-check';
import semver from 'semver';
import type { NodeSpec } from '../../src/cluster/spec.ts';
import { per } from './distributions.ts';
import { TALOS, TalosHost } from './model/talos/host.ts';
import { askedConsent } from './follow-advice.ts';
import { listed, NAMES, TRIO, USUAL, release, World, type Name } from './world.ts';

const host = fc.oneof(fc.constantFrom(...TRIO), fc.constantFrom(...NAMES));
const failure = fc.record({
  kind: fc.constantFrom('wipe', 'stop', 'powerOff', 'powerOn', 'unmountData', 'move', 'failBoot'),
  host,
});
const edit = fc.record({ kind: fc.constantFrom('add', 'remove', 'rename', 'recast'), host });
const clusterWide = fc.record({
  kind: fc.constantFrom('upgrade', 'reconfigure', 'patch', 'upgradeSystem', 'loseState'),
});
const run = fc.record({
  kind: fc.oneof({ arbitrary: fc.constant('up'), weight: 5 }, fc.constantFrom('rebuild', 'restore')),
  host,
  consents: fc.constantFrom(true, true, false),
  killAfter: fc.option(fc.integer({ min: 1, max: 24 }), { nil: undefined, freq: 3 }),
  /** A host that loses power in the middle of the run. */
  outage: fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, fc.tuple(host, fc.integer({ min: 1, max: 12 }))),
});

/** Sequences of events that would seldom occur by chance. */
const episode = fc.oneof(
  fc
    .tuple(host, run)
    .map(([host, run]) => [
      { kind: 'powerOff', host } as const,
      { kind: 'remove', host } as const,
      { ...run, kind: 'up', consents: true } as const,
      { kind: 'powerOn', host } as const,
    ]),
  fc
    .tuple(clusterWide, host, fc.integer({ min: 1, max: 8 }), run)
    .map(([change, host, after, run]) => [change, { ...run, kind: 'up', outage: [host, after] } as typeof run]),
);
const single = fc.oneof(failure, edit, clusterWide, { arbitrary: run, weight: 2 }).map((event) => [event]);

export const history = fc.record({
  nodes: fc.constantFrom<Name[]>(USUAL, ['cp1', 'w1'], ['cp1', 'cp2', 'w1'], TRIO, NAMES),
  founded: fc.oneof({ arbitrary: fc.constant(true), weight: 3 }, fc.constant(false)),
  events: fc
    .array(fc.oneof({ arbitrary: single, weight: 6 }, episode), { maxLength: 10, size: 'max' })
    .map((parts) => parts.flat()),
});

type Value<Arbitrary> = Arbitrary extends fc.Arbitrary<infer T> ? T : never;
export type History = Value<typeof history>;

export async function play({ nodes, founded, events }: History) {
  const world = founded ? World.healthy(nodes) : new World(nodes);
  if (!founded) world.spec.version = release();
  for (const event of events) {
    if ('consents' in event) await playRun(world, event);
    else if ('host' in event) playOnHost(world, event.kind, event.host);
    else if (event.kind === 'upgrade') {
      const from = world.spec.version ?? release();
      // No release of Talos that the product knows runs a later Kubernetes.
      const isLast = world.distribution === 'talos' && semver.minor(from) === 36;
      world.spec.version = release(`v${semver.inc(from, isLast ? 'patch' : 'minor')}`);
    } else if (event.kind === 'reconfigure') world.differ(NAMES);
    else if (event.kind === 'patch') world.differ(NAMES, per({ k3s: 'live', talos: 'reboot' }));
    else if (event.kind === 'upgradeSystem') {
      world.systemVersion = `v${semver.inc(world.systemVersion ?? TALOS, 'patch')}`;
    } else world.loseState();
  }
  return world;
}

function playOnHost(world: World, kind: Value<typeof failure | typeof edit>['kind'], name: Name) {
  const { address } = world.hosts[name];
  const entry = world.spec.nodes.find((node) => node.address === address);
  const relist = (...replacement: NodeSpec[]) => {
    const nodes = entry
      ? world.spec.nodes.flatMap((node) => (node === entry ? replacement : [node]))
      : [...world.spec.nodes, ...replacement];
    // The settings are refused without a control plane.
    if (nodes.some(({ role }) => role === 'control-plane')) world.list(...nodes);
  };
  switch (kind) {
    case 'add':
      return relist(entry ?? listed(name, { address }));
    case 'remove':
      return relist();
    case 'rename':
      return entry && relist({ ...entry, name: `${entry.name ?? name}x` });
    case 'recast':
      return entry && relist({ ...entry, role: entry.role === 'worker' ? 'control-plane' : 'worker' });
    case 'move':
      return world.move(
        name,
        address.replace(/\d+$/, (last) => String((Number(last) + 20) % 240)),
      );
    case 'failBoot':
      return failBoot(world, name);
    default:
      return world[kind](name);
  }
}

/** A Talos node reboots with a configuration that differs from the settings, and that it cannot boot with. */
export function failBoot(world: World, name: Name) {
  const host = world.hosts[name];
  if (!(host instanceof TalosHost)) return;
  host.failsToBoot = ({ drift }) => drift.some(({ effect }) => effect === 'reboot');
  world.differ([name], 'reboot');
  world.stop(name);
}

async function playRun(world: World, { kind, host, consents, killAfter, outage }: Value<typeof run>) {
  const { address, files } = world.hosts[host];
  const goal =
    kind === 'restore'
      ? world.restoring(world.backups.at(-1)?.backup ?? files?.name ?? host)
      : kind === 'rebuild'
        ? { kind, nodes: [address] }
        : { kind };
  const confirm = consents ? askedConsent(await world.plan([], goal)) : [];

  let actions = 0;
  world.afterAction = () => outage && ++actions === outage[1] && world.powerOff(outage[0]);
  await world.pursue(goal, { confirm, killAfter });
  world.afterAction = () => undefined;
}
