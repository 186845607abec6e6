// How each verb of the plan is carried out.
import type { ClusterVerb, NodeVerb } from '../../cluster/plan/step.ts';
import { hookId } from '../../cluster/spec.ts';
import { waitFor } from '../../system/wait.ts';
import { backup } from './backup.ts';
import { nodeContextOf, type NodeContext, type StepContext } from './context.ts';
import { drain, undrain } from './drain.ts';
import { found, join, label, migrate } from './join.ts';
import { adjust, boot, deleteMachine, resize } from './machines.ts';
import { expel, forget, retire, setAside, stop, wipe } from './remove.ts';
import { restore } from './restore.ts';
import { adopt, awaitAndConfigure, recover, restart, start, upgrade, wake } from './service.ts';

const CLUSTER_STEPS: Readonly<Record<ClusterVerb, (context: StepContext) => Promise<unknown>>> = {
  backup,
  drain,
  uncordon: undrain,
  forget,
  expel,
  refresh,
  create: (context) => boot(context, 'create'),
  'power-on': (context) => boot(context, 'power-on'),
  adjust,
  resize,
  delete: deleteMachine,
  provide: async ({ machineManager, step }) => machineManager?.changeInfrastructure('provide', step.subject),
  release: async ({ machineManager, step }) => machineManager?.changeInfrastructure('release', step.subject),
};

const NODE_STEPS: Readonly<Record<NodeVerb, (context: NodeContext) => Promise<void>>> = {
  prepare: async ({ handle, assignment }) => handle.prepare?.(assignment),
  'run-hook': runHook,
  install: async ({ handle, assignment }) => handle.deliver?.(assignment),
  update: ({ handle, assignment }) => handle.configure(assignment),
  mark: () => Promise.resolve(),
  found,
  join,
  label,
  migrate,
  start,
  wake,
  await: awaitAndConfigure,
  restart,
  reboot: restart,
  recover,
  upgrade,
  adopt,
  retire,
  wipe,
  stop,
  'set-aside': setAside,
  restore,
};

const isClusterVerb = (verb: string): verb is ClusterVerb => verb in CLUSTER_STEPS;

export async function perform(context: StepContext): Promise<void> {
  const { step } = context;
  if (isClusterVerb(step.verb)) await CLUSTER_STEPS[step.verb](context);
  else await NODE_STEPS[step.verb](nodeContextOf(context));
  // The context is built again, since the step may have replaced the node's handle.
  if (step.mark) await nodeContextOf(context).handle.mark(step.mark);
}

async function refresh({ run, step, controlPlane }: StepContext): Promise<void> {
  await waitFor(run, step.subject, 'its own workloads to be updated', async () =>
    (await controlPlane.serving()).builtIns?.refresh(),
  );
}

async function runHook({ spec, step, handle }: NodeContext): Promise<void> {
  const hook = spec.hooks.find((candidate) => hookId(candidate) === step.hook);
  if (hook) await handle.runHook?.(hook);
}
