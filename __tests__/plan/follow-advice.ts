// Simulates a user who knows only what the messages say, and follows their advice.
import type { Goal } from '../../src/cluster/goal.ts';
import type { Host } from './model/host.ts';
import { listed, NAMES, release, type Name, type World } from './world.ts';

const MOST_RUNS = 6;
const MOST_ADVICE = 12;
const ADVICE = /etcd has no leader|join afresh: `rebuild`|Bring it back|the member at \S+ cannot be asked/;

/** The names that a plan or a run asks to have confirmed. */
export function askedConsent({ refusals = '', errors = '', failures = '' }) {
  const messages = [refusals, errors, failures].join('\n');
  return [...messages.matchAll(/give confirm: (\S+)/g)].flatMap(([, value]) => value.split(','));
}

/** Repeats a command with each consent that it asks for, until it succeeds or gets no further. */
export async function repeatWithConsent(world: World, goal: Goal) {
  let confirm: string[] = [];
  let failedRuns = 0;
  for (let runs = 1; runs <= MOST_RUNS; runs++) {
    const outcome = await world.pursue(goal, { confirm });
    const asked = askedConsent(outcome);
    if (askedConsent({ refusals: outcome.refusals }).length > 0 && outcome.actions.length === 0) {
      const { refusals } = await world.plan(asked, goal);
      if (refusals) throw new Error(`confirm: ${asked.join()} does not get past\n${refusals}`);
    }
    // A failure says to run again, which is worth one try.
    const isOver = outcome.failures ? ++failedRuns > 1 : goal.kind !== 'up' || outcome.actions.length === 0;
    if (isOver && asked.every((name) => confirm.includes(name))) return outcome;
    confirm = [...confirm, ...asked];
  }
  throw new Error(`${goal.kind} does not come to an end`);
}

/** Follows the advice of each outcome, and resolves to the first outcome that gives none. */
export async function recover(world: World) {
  let goal: Goal = { kind: 'up' };
  for (let advice = 0; ; advice++) {
    const outcome = await repeatWithConsent(world, goal);
    const message = outcome.refusals || `${outcome.failures}\n${outcome.errors}`;
    // Talos acts by itself, and shows too little for the plan to be sure, so advice may come with a failure.
    const isStuck = outcome.failures !== '' && !(world.distribution === 'talos' && ADVICE.test(message));
    if ((outcome.exit === 0 && goal.kind === 'up') || isStuck || advice === MOST_ADVICE) return outcome;
    const isDone: boolean = goal.kind !== 'up' && !outcome.refusals && !outcome.failures;
    const next: Goal | undefined = isDone ? { kind: 'up' } : follow(world, message, goal);
    if (!next) return outcome;
    goal = next;
  }
}

function follow(world: World, message: string, goal: Goal): Goal | undefined {
  const named = (advice: RegExp) => advice.exec(message)?.[1];
  if (/Bring (it|one|the missing control planes) back|Run again once/.test(message)) {
    const wereOff = world.allHosts.some(({ powered }) => !powered);
    world.powerOn(...NAMES);
    if (wereOff) return goal;
  }

  const version = named(/Upgrade to the newest (v\d+\.\d+) first/) ?? named(/Ask for (v\d+\.\d+)\S+ or later/);
  if (version) {
    world.spec.version = release(`${version}.99`);
    return goal;
  }

  const lockedOut = world.listedHosts.filter(
    ({ files }) => files && files.secrets.bundle !== world.storedSecrets?.bundle,
  );
  if (message.includes('reset it with its own talosconfig')) {
    world.wipe(...lockedOut.map(({ name }) => name as Name));
    return goal;
  }

  const unlisted = [...message.matchAll(/^(\S+): .* List it until the cluster is restored/gm)].map(([, name]) => name);
  const isToList = message.includes('Add a third control plane')
    ? (host: Host) => host === world.allHosts.find((one) => !world.listedHosts.includes(one) && !one.files)
    : ({ files, address }: Host) =>
        unlisted.includes(files?.name ?? '') || address === named(/the member at (\S+) cannot be asked/);
  const added = world.allHosts.filter((host) => isToList(host) && !world.listedHosts.includes(host));
  world.list(
    ...world.spec.nodes,
    ...added.map(({ name, address }) => listed(name as Name, { address, role: 'control-plane' })),
  );
  if (added.length > 0) return goal;

  const recast = [...message.matchAll(/^(\S+): is the (\S+) (\S+)\. List it as that/gm)];
  for (const [, , role, name] of recast) {
    const host = world.listedHosts.find(({ files }) => files?.name === name);
    const relisted = { name, role: role as 'worker' };
    world.list(...world.spec.nodes.map((node) => (node.address === host?.address ? { ...node, ...relisted } : node)));
  }
  if (recast.length > 0) return goal;

  const survivor = named(/own data, name one of: ([^\s,]+)/);
  if (survivor) return world.restoring(survivor);
  if (/Name a control plane that does|^snapshot: there is no/.test(message)) return { kind: 'clear' };
  const source = named(/a restore from (\S+) was left unfinished/) ?? named(/`restore` with `snapshot: (\S+)`/);
  if (source) return world.restoring(source === 'monday' ? (world.lastRestored ?? source) : source);
  const toRebuild = [...message.matchAll(/`rebuild` with `nodes: (?!all)(\S+)`/g)].map(([, names]) => names);
  const nodes = toRebuild.join() || named(/ and \(([^)]+)\) share .* Decide which side/);
  if (nodes) return { kind: 'rebuild', nodes: nodes.split(/, ?/) };
  const others = named(/ and \(([^)]+)\) disagree .* `rebuild` it/);
  if (others) return { kind: 'rebuild', nodes: others.split(', ') };
  return message.includes('`nodes: all`') ? { kind: 'clear' } : undefined;
}
