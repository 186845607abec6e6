// Steps on a node's machine, and on what the machines share.
import { messageOf } from '../../system/errors.ts';
import { PermanentError } from '../../system/wait.ts';
import { awaitArrival } from '../machines/arrival.ts';
import type { MachineManager } from '../machines/manager.ts';
import type { Machine, MachineVerb } from '../machines/source.ts';
import type { NodeSpec } from '../spec.ts';
import { holdsData, isSeen } from '../surveyed.ts';
import { awaitHealthy } from './service.ts';
import { observeAgain, subjectOf, nodeContextOf, type StepContext } from './context.ts';

interface Done {
  readonly machineManager: MachineManager;
  /** As the settings list it, if they do. */
  readonly listed: NodeSpec | undefined;
  readonly machine: Machine | undefined;
  readonly key: string;
}

async function have(context: StepContext, verb: MachineVerb): Promise<Done> {
  const { machineManager, spec } = context;
  const key = subjectOf(context)?.machine?.key;
  if (!machineManager || key === undefined) throw new Error('it has no machine');
  const machine = await machineManager.perform({ verb, key });
  return { machineManager, key, machine, listed: spec.nodes.find((node) => node.machine === key) };
}

async function boot(context: StepContext, verb: MachineVerb): Promise<NodeSpec> {
  const { machineManager, listed, machine } = await have(context, verb);
  if (!listed || !machine) throw new Error('its machine has vanished');
  return awaitArrival(context, machineManager, listed, machine).catch((error: unknown) => {
    if (error instanceof PermanentError || context.run.signal.aborted) throw error;
    const advice = `The console of ${machine.title} shows how far its system has booted.`;
    throw new Error(`${messageOf(error)}\n${advice}`, { cause: error });
  });
}

export async function create(context: StepContext): Promise<void> {
  await boot(context, 'create');
}

export async function powerOn(context: StepContext): Promise<void> {
  await boot(context, 'power-on');
}

export async function adjust(context: StepContext): Promise<void> {
  const { run, step, controlPlane } = context;
  const node = subjectOf(context);
  await have(context, 'adjust');
  if (!node || !isSeen(node)) return;
  await controlPlane
    .handleOf(node)
    .fillDisk?.()
    .catch((error: unknown) => {
      run.progress.say(step.subject, `its file system grows only at its next boot: ${messageOf(error)}`);
    });
}

export async function resize(context: StepContext): Promise<void> {
  const nodeContext = nodeContextOf(context);
  const { address } = await boot(context, 'resize');
  if (address !== nodeContext.node.spec.address) {
    throw new Error(`it has come back at ${address}. Reserve an address for it on the DHCP server.`);
  }
  const rebooted = await observeAgain(nodeContext);
  if (context.survey.live && holdsData(nodeContext.node)) await awaitHealthy(rebooted, rebooted.node.facts.bootedAt);
}

export async function remove(context: StepContext): Promise<void> {
  const node = subjectOf(context);
  if (node && isSeen(node)) context.controlPlane.dismiss(node);
  const { machineManager, listed, key } = await have(context, 'delete');
  if (!listed) machineManager.forget(key);
}

export async function provide({ machineManager, step }: StepContext): Promise<void> {
  await machineManager?.changeInfrastructure('provide', step.subject);
}

export async function release({ machineManager, step }: StepContext): Promise<void> {
  await machineManager?.changeInfrastructure('release', step.subject);
}
