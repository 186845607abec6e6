// Waiting for a machine that has just been started.
import { messageOf, Refusal } from '../../system/errors.ts';
import { withShortTimeout, PermanentError, waitFor } from '../../system/wait.ts';
import { infrastructureFor } from '../goal.ts';
import type { NodeSpec } from '../spec.ts';
import type { Cluster } from '../survey.ts';
import type { MachineManager } from './manager.ts';
import type { Machine } from './source.ts';

/** Resolves to the node at the address where it answers. */
export async function awaitArrival(
  { run, distribution }: Cluster,
  machineManager: MachineManager,
  node: NodeSpec,
  machine: Machine,
): Promise<NodeSpec> {
  const { key } = machine;
  const address =
    machine.address ??
    (node.leased
      ? await waitFor(run, key, 'its guest agent to tell its address', () => machineManager.leaseOf(key))
      : node.address);
  const located = machineManager.locate(node, { ...machine, address });

  // A system refuses logins for the first moments of its boot.
  let lockedOutSince: number | undefined;
  await waitFor(run, key, `${machine.title} to answer at ${address}`, async () => {
    const observation = await distribution.observe(located);
    if ('facts' in observation) {
      if (observation.facts.holds === 'unknown') throw new Error('it is still booting');
      return;
    }
    const { kind, cause } = observation.absence;
    if (kind === 'locked-out') lockedOutSince ??= Date.now();
    const isLasting = kind === 'new-key' || Date.now() - (lockedOutSince ?? Infinity) > withShortTimeout(run).timeoutMs;
    throw new (isLasting ? PermanentError : Error)(cause);
  });
  return located;
}

/** Powers the listed machines on, which is no change, and waits for those that are booting. One may fail. */
export async function wakeMachines(cluster: Cluster, machineManager: MachineManager): Promise<void> {
  const { run, spec, goal } = cluster;
  await machineManager.settle();
  const machines = await machineManager.survey();
  const isDoomed = ({ owned }: Machine): boolean => owned && (goal.kind === 'destroy' || goal.kind === 'clear');

  const sleepers = spec.nodes.flatMap((node) => {
    const machine = machines.get(node.machine ?? '');
    const isAwaited = machine && !node.away && !isDoomed(machine) && (machine.state === 'off' || machine.booting);
    return isAwaited ? [{ node, machine }] : [];
  });
  if (sleepers.length === 0) return;
  // The plan mends the way first, and wakes them afterwards.
  if ((await machineManager.surveyInfrastructure(infrastructureFor(goal)))?.needs.some(({ barsTheWay }) => barsTheWay))
    return;
  const obstacles = await machineManager.preflight(
    sleepers.flatMap(({ machine: { key, state } }) => (state === 'off' ? [{ verb: 'power-on', key } as const] : [])),
  );
  if (obstacles.length > 0) throw new Refusal(obstacles);

  const wake = async (node: NodeSpec, machine: Machine): Promise<void> => {
    const { key, title, state } = machine;
    if (state === 'off') {
      run.progress.say(key, `powering on ${title}`);
      await machineManager.perform({ verb: 'power-on', key });
    }
    await awaitArrival(
      state === 'off' ? cluster : { ...cluster, run: withShortTimeout(run) },
      machineManager,
      node,
      machine,
    );
  };
  await Promise.all(
    sleepers.map(({ node, machine }) =>
      wake(node, machine).catch((error: unknown) => {
        run.signal.throwIfAborted();
        run.progress.say(machine.key, messageOf(error));
      }),
    ),
  );
}
