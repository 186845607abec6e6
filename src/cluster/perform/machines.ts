// Steps on a node's machine, and on what the machines share.
import { messageOf } from '../../system/errors.ts';
import { Hopeless } from '../../system/wait.ts';
import { awaitArrival } from '../machines/arrival.ts';
import type { Fleet } from '../machines/fleet.ts';
import type { Machine, MachineVerb } from '../machines/source.ts';
import type { NodeSpec } from '../spec.ts';
import { holdsData, isSeen } from '../surveyed.ts';
import { awaitHealthy } from './service.ts';
import { observeAgain, subjectOf, taskOf, type Errand } from './task.ts';

interface Done {
  readonly fleet: Fleet;
  /** As the settings list it, if they do. */
  readonly listed: NodeSpec | undefined;
  readonly machine: Machine | undefined;
  readonly key: string;
}

async function have(errand: Errand, verb: MachineVerb): Promise<Done> {
  const { fleet, spec } = errand;
  const key = subjectOf(errand)?.machine?.key;
  if (!fleet || key === undefined) throw new Error('it has no machine');
  const machine = await fleet.perform({ verb, key });
  return { fleet, key, machine, listed: spec.nodes.find((node) => node.machine === key) };
}

async function boot(errand: Errand, verb: MachineVerb): Promise<NodeSpec> {
  const { fleet, listed, machine } = await have(errand, verb);
  if (!listed || !machine) throw new Error('its machine has vanished');
  return awaitArrival(errand, fleet, listed, machine).catch((error: unknown) => {
    if (error instanceof Hopeless || errand.run.signal.aborted) throw error;
    const advice = `The console of ${machine.title} shows how far its system has booted.`;
    throw new Error(`${messageOf(error)}\n${advice}`, { cause: error });
  });
}

export async function create(errand: Errand): Promise<void> {
  await boot(errand, 'create');
}

export async function powerOn(errand: Errand): Promise<void> {
  await boot(errand, 'power-on');
}

export async function adjust(errand: Errand): Promise<void> {
  const { run, step, controlPlane } = errand;
  const node = subjectOf(errand);
  await have(errand, 'adjust');
  if (!node || !isSeen(node)) return;
  await controlPlane
    .handleOf(node)
    .fillDisk?.()
    .catch((error: unknown) => {
      run.progress.say(step.subject, `its file system grows only at its next boot: ${messageOf(error)}`);
    });
}

export async function resize(errand: Errand): Promise<void> {
  const task = taskOf(errand);
  const { address } = await boot(errand, 'resize');
  if (address !== task.node.spec.address) {
    throw new Error(`it has come back at ${address}. Reserve an address for it on the DHCP server.`);
  }
  const rebooted = await observeAgain(task);
  if (errand.survey.live && holdsData(task.node)) await awaitHealthy(rebooted, rebooted.node.facts.bootedAt);
}

export async function remove(errand: Errand): Promise<void> {
  const node = subjectOf(errand);
  if (node && isSeen(node)) errand.controlPlane.dismiss(node);
  const { fleet, listed, key } = await have(errand, 'delete');
  if (!listed) fleet.forget(key);
}

export async function provide({ fleet, step }: Errand): Promise<void> {
  await fleet?.workOnFacility('provide', step.subject);
}

export async function release({ fleet, step }: Errand): Promise<void> {
  await fleet?.workOnFacility('release', step.subject);
}
