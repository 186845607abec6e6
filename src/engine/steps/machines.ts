// Steps on a node's virtual machine.
import type { MachineManager } from '../../cluster/machines/manager.ts';
import type { MachineVerb } from '../../cluster/machines/source.ts';
import type { NodeSpec } from '../../cluster/spec.ts';
import { holdsData, isSeen } from '../../cluster/survey-queries.ts';
import { messageOf } from '../../system/errors.ts';
import { PermanentError } from '../../system/wait.ts';
import { awaitBoot } from '../machine-boot.ts';
import { nodeContextOf, observeAgain, subjectOf, type StepContext } from './context.ts';
import { awaitHealthy } from './service.ts';

/** `listed` is the machine's node as the settings list it, if they do. */
function machineOf(context: StepContext): { manager: MachineManager; key: string; listed: NodeSpec | undefined } {
  const { machineManager: manager, spec } = context;
  const key = subjectOf(context)?.machine?.key;
  if (!manager || key === undefined) throw new Error('it has no machine');
  return { manager, key, listed: spec.nodes.find(({ machine }) => machine === key) };
}

/** For a verb that leaves the machine on. Resolves to the node at the address where it then answers. */
export async function boot(context: StepContext, verb: MachineVerb): Promise<NodeSpec> {
  const { manager, key, listed } = machineOf(context);
  const machine = await manager.perform({ verb, key });
  if (!listed || !machine) throw new Error('its machine no longer exists');
  return awaitBoot(context, manager, listed, machine).catch((error: unknown) => {
    if (error instanceof PermanentError || context.run.signal.aborted) throw error;
    const advice = `The console of ${machine.title} shows how far its system has booted.`;
    throw new Error(`${messageOf(error)}\n${advice}`, { cause: error });
  });
}

export async function adjust(context: StepContext): Promise<void> {
  const { manager, key } = machineOf(context);
  await manager.perform({ verb: 'adjust', key });
  const node = subjectOf(context);
  if (!node || !isSeen(node)) return;
  const handle = context.controlPlane.handleOf(node);
  await handle.fillDisk?.().catch((error: unknown) => {
    context.run.progress.say(node.name, `its file system grows only at its next boot: ${messageOf(error)}`);
  });
}

export async function resize(context: StepContext): Promise<void> {
  const before = nodeContextOf(context);
  const { address } = await boot(context, 'resize');
  if (address !== before.node.spec.address) {
    throw new Error(`it has come back at ${address}. Reserve an address for it on the DHCP server.`);
  }
  const rebooted = await observeAgain(before);
  if (context.survey.live && holdsData(before.node)) await awaitHealthy(rebooted, rebooted.node.facts.bootedAt);
}

export async function deleteMachine(context: StepContext): Promise<void> {
  const node = subjectOf(context);
  if (node && isSeen(node)) context.controlPlane.dismiss(node);
  const { manager, key, listed } = machineOf(context);
  await manager.perform({ verb: 'delete', key });
  if (!listed) manager.forget(key);
}
