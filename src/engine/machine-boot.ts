// Powers machines on, and waits for them to boot.
import { infrastructureFor } from '../cluster/goal.ts';
import type { MachineManager } from '../cluster/machines/manager.ts';
import type { Machine } from '../cluster/machines/source.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import { messageOf, Refusal } from '../system/errors.ts';
import { PermanentError, waitFor, withShortTimeout } from '../system/wait.ts';
import type { ConnectedSession } from './session.ts';

/** Resolves to the node at the address where it answers. */
export async function awaitBoot(
  { run, distribution }: ConnectedSession,
  machineManager: MachineManager,
  node: NodeSpec,
  machine: Machine,
): Promise<NodeSpec> {
  const { key } = machine;
  const address =
    machine.address ??
    (node.leased
      ? await waitFor(run, key, 'its guest agent to report its address', () => machineManager.source.leaseOf(key))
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
    const isPermanent =
      kind === 'new-key' || Date.now() - (lockedOutSince ?? Infinity) > withShortTimeout(run).timeoutMs;
    throw new (isPermanent ? PermanentError : Error)(cause);
  });
  return located;
}

/** Powers the listed machines on, which does not count as a change, and waits for them. A failure is only logged. */
export async function wakeMachines(session: ConnectedSession, machineManager: MachineManager): Promise<void> {
  const { run, spec } = session;
  const { goal } = session.operation;
  await machineManager.source.settle();
  const machines = await machineManager.survey();
  const isToBeDeleted = ({ owned }: Machine): boolean => owned && (goal.kind === 'destroy' || goal.kind === 'clear');

  const awaited = spec.nodes.flatMap((node) => {
    const machine = machines.get(node.machine ?? '');
    const isAwaited = machine && !node.away && !isToBeDeleted(machine) && (machine.state === 'off' || machine.booting);
    return isAwaited ? [{ node, machine }] : [];
  });
  if (awaited.length === 0) return;
  // If the network path to the machines is broken, the plan repairs that first and powers them on afterwards.
  const infrastructure = await machineManager.surveyInfrastructure(infrastructureFor(goal));
  if (infrastructure?.changes.some(({ blocksAccess }) => blocksAccess)) return;
  const obstacles = await machineManager.preflight(
    awaited.flatMap(({ machine: { key, state } }) => (state === 'off' ? [{ verb: 'power-on', key } as const] : [])),
  );
  if (obstacles.length > 0) throw new Refusal(obstacles);

  const wakes = awaited.map(async ({ node, machine }) => {
    const { key, title, state } = machine;
    try {
      if (state === 'off') {
        run.progress.say(key, `powering on ${title}`);
        await machineManager.perform({ verb: 'power-on', key });
      }
      const waiting = state === 'off' ? session : { ...session, run: withShortTimeout(run) };
      await awaitBoot(waiting, machineManager, node, machine);
    } catch (error) {
      run.signal.throwIfAborted();
      run.progress.say(key, messageOf(error));
    }
  });
  await Promise.all(wakes);
}
