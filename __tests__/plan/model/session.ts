// Runs the product's commands on a session whose ports lead into the model.
import type { Goal } from '../../../src/cluster/goal.ts';
import { storeBackup } from '../../../src/commands/backup-store.ts';
import { backup } from '../../../src/commands/backup.ts';
import { destroy } from '../../../src/commands/destroy.ts';
import { drift } from '../../../src/commands/drift.ts';
import { kubeconfig } from '../../../src/commands/kubeconfig.ts';
import { preview } from '../../../src/commands/preview.ts';
import { rebuild, wipeAll } from '../../../src/commands/rebuild.ts';
import { restore } from '../../../src/commands/restore.ts';
import type { CommandSession } from '../../../src/commands/session.ts';
import { unlock } from '../../../src/commands/unlock.ts';
import { up } from '../../../src/commands/up.ts';
import { connect } from '../../../src/engine/inspect.ts';
import { UP } from '../../../src/engine/operation.ts';
import type { Connection, Result } from '../../../src/engine/session.ts';
import type { State } from '../../../src/engine/state.ts';
import { surveyCluster } from '../../../src/engine/survey.ts';
import { reportFrom } from '../../../src/report/report.ts';
import { messageOf, Refusal, type Problem } from '../../../src/system/errors.ts';
import type { World } from '../world.ts';
import { Process, type Interruptions } from './process.ts';
import { inVirtualTime } from './virtual-time.ts';

const commands = { up, rebuild, wipeAll, destroy, restore, preview, drift, backup, kubeconfig, unlock };

export type CommandName = keyof typeof commands;

export interface Options extends Interruptions {
  confirm?: string[];
  nodes?: readonly string[];
  snapshot?: string;
  wantsKubeconfig?: boolean;
  /** What happens between the first plan and the one under the Lease. */
  meanwhile?: () => unknown;
}

export const linesOf = (list: readonly Problem[]) =>
  list.map(({ subject, message }) => `${subject}: ${message}`).join('\n');

export async function runCommand(world: World, command: CommandName, options: Options) {
  const { confirm = [], nodes = [], snapshot, wantsKubeconfig = false, meanwhile } = options;
  const { beforeCall } = world.state;
  const process = (world.process = new Process(options));
  const request = { command, nodes, snapshot, wantsKubeconfig, folder: '/' };
  world.spec.confirm = confirm;
  world.state.calls = [];
  world.platformRunner.calls = [];
  world.safety.goal = command === 'wipeAll' || nodes.includes('all') ? 'clear' : (command as Goal['kind']);
  world.state.beforeCall = (call) => [beforeCall(call), call === 'save credentials' && meanwhile?.()];

  const result: Result = await inVirtualTime(
    () => world.engine.settle(),
    () => commands[command](sessionOf(world, request), request as never).catch((failure: unknown) => ({ failure })),
  );
  world.engine.settle();
  world.safety.goal = undefined;
  world.state.beforeCall = beforeCall;
  world.process = new Process();
  return outcomeOf(world, command, process, result);
}

/** The report's errors are sorted into three texts: a Refusal's, those of failed steps, and all others. */
function outcomeOf({ spec, settings }: World, command: string, process: Process, result: Result) {
  const { run, events, actions, isKilled } = process;
  const failure: unknown = result.failure !== undefined && run.signal.aborted ? run.signal.reason : result.failure;
  if (/^(Type|Reference|Range)Error$/.test((failure as Error | undefined)?.name ?? '')) throw failure;
  const refusals = failure instanceof Refusal ? failure.problems : undefined;
  if (failure) {
    process.emit({ type: 'errors', errors: refusals ?? [{ subject: command, message: messageOf(failure) }] });
  }
  run.progress.finish();

  const wasRefused = refusals !== undefined && command !== 'drift';
  const failsOnDrift = settings['fail-on-drift'] === true;
  const report = reportFrom(events, { command, cluster: spec.name, wasRefused, failsOnDrift });
  const ofSteps = report.errors.filter(({ message }) => /^\S+ failed: /.test(message));
  return {
    exit: isKilled ? ('killed' as const) : report.exitCode,
    actions,
    refusals: linesOf(refusals ?? []),
    failures: linesOf(ofSteps),
    errors: linesOf(report.errors.filter((error) => !ofSteps.includes(error) && !refusals?.includes(error))),
    findings: linesOf(report.findings),
    report,
    events,
    result,
  };
}

/** Surveys and plans, as the first phase of a command with this goal would. */
export async function assess(world: World, goal: Goal) {
  return surveyCluster(await connect(sessionOf(world), world.state.saved, { ...UP, goal }));
}

function sessionOf(world: World, request = {}) {
  const { spec, settings, guards, platformRunner, backupStore: backups, state: store } = world;
  const { run, emit } = world.process;
  const session = {
    spec,
    settings,
    request,
    platform: { ...world.platform, confirm: spec.confirm },
    guards,
    run,
    emit,
    store,
    platformRunner,
    backups,
    storeBackup: (backup, trigger) => storeBackup(session, session.backups, backup, trigger),
    connect: (state) => connectionTo(world, state),
  } as Partial<CommandSession> as CommandSession;
  return session;
}

async function connectionTo(world: World, state: State): Promise<Connection> {
  const distribution = world.model.distributionOf(world);
  await distribution.unlock?.(state.secrets);
  return {
    distribution,
    machineManager: world.machineManagerWith?.(state.machines),
    hostKeys: {
      get pins() {
        return { ...state.hostKeys, ...world.hostKeys };
      },
      expectNewKey: ({ address }) => void world.newKeysExpected.push(address),
    },
    hasKnownSecrets: (state.secrets?.bundle ?? world.givenSecrets) !== undefined,
    async assertApiAt(host) {
      if (world.unreachable.includes(host)) throw new Error('no route to host');
    },
    route: () => undefined,
  };
}
