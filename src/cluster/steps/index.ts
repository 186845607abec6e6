// How each verb of the plan is carried out.
import { messageOf } from '../../system/errors.ts';
import { waitFor } from '../../system/wait.ts';
import { takeBackup } from '../backup.ts';
import { WITHOUT_BACKUP } from '../confirm.ts';
import type { ClusterVerb, NodeVerb } from '../plan/step.ts';
import { hookId } from '../spec.ts';
import { drain, undrain } from './drain.ts';
import { found, join, label, migrate } from './joining.ts';
import { expel, forget, retire, setAside, stop, wipe } from './leaving.ts';
import { adjust, create, powerOn, provide, release, remove, resize } from './machines.ts';
import { recover } from './recover.ts';
import { restore } from './restore.ts';
import { adopt, awaitAndSettle, reboot, restart, start, upgrade, wake } from './service.ts';
import { nodeContextOf, type StepContext, type NodeContext } from './context.ts';

const throughApis: Readonly<Record<ClusterVerb, (context: StepContext) => Promise<void>>> = {
  backup: (context) => backup(context).catch((error: unknown) => offerToSkipBackup(context, error)),
  drain,
  uncordon: undrain,
  forget,
  expel,
  refresh,
  ...{ create, 'power-on': powerOn, adjust, resize, delete: remove, provide, release },
};

const onNode: Readonly<Record<NodeVerb, (nodeContext: NodeContext) => Promise<void>>> = {
  prepare: ({ handle, assignment }) => handle.prepare(assignment),
  'run-hook': runHook,
  install: ({ handle, assignment }) => handle.deliver(assignment),
  update: ({ handle, assignment }) => handle.configure(assignment),
  mark: () => Promise.resolve(),
  ...{ found, join, label, migrate },
  ...{ start, wake, await: awaitAndSettle, restart, reboot, recover, upgrade, adopt },
  ...{ retire, wipe, stop, 'set-aside': setAside, restore },
};

const isClusterVerb = (verb: string): verb is ClusterVerb => verb in throughApis;

export async function perform(context: StepContext): Promise<void> {
  const { step } = context;
  if (isClusterVerb(step.verb)) return throughApis[step.verb](context);

  await onNode[step.verb](nodeContextOf(context));
  // The step may have replaced the handle.
  if (step.mark) await nodeContextOf(context).handle.mark(step.mark);
}

async function backup(context: StepContext): Promise<void> {
  const { survey, controlPlane, step } = context;
  const taken = await takeBackup(context, survey, controlPlane);
  await context.storeBackup(taken, step.trigger ?? 'on-request').catch((error: unknown) => {
    const advice = 'If that place cannot be mended now, set backups.to to a folder for this run.';
    throw new Error(`it could not be stored: ${messageOf(error)}\n${advice}`, { cause: error });
  });
}

/** A broken cluster is the usual reason to wipe it, so a backup that keeps failing must not prevent that. */
function offerToSkipBackup({ goal }: StepContext, error: unknown): never {
  if (goal.kind !== 'destroy' && goal.kind !== 'clear') throw error;
  const offer = `Nothing was wiped. To go on without a backup, add ${WITHOUT_BACKUP} to confirm.`;
  throw new Error(`${messageOf(error)}\n${offer}`, { cause: error });
}

async function refresh({ run, step, controlPlane }: StepContext): Promise<void> {
  await waitFor(run, step.subject, 'its own workloads to be updated', async () =>
    (await controlPlane.serving()).builtIns?.refresh(),
  );
}

async function runHook({ spec, step, handle }: NodeContext): Promise<void> {
  const hook = spec.hooks.find((candidate) => hookId(candidate) === step.hook);
  if (hook) await handle.runHook(hook);
}
