// The one way into the engine, for the action and the command line alike.
import { setMaxListeners } from 'node:events';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { EXIT, type Report } from '../report/report.ts';
import { withoutSecrets } from '../report/shareable.ts';
import { derive } from '../settings/derive.ts';
import { gather, type Gathered, type Invocation } from '../settings/gather.ts';
import { loadSettings } from '../settings/load.ts';
import { isOffline, type CommandName, type Settings } from '../settings/schema.ts';
import { Pulumi } from '../pulumi/pulumi.ts';
import { Downloads, type RemoteCache } from '../system/downloads/downloads.ts';
import { messageOf, Refusal, type Problem } from '../system/errors.ts';
import { Progress, type Display } from '../system/progress.ts';
import { Redactor } from '../system/redaction.ts';
import type { Run } from '../system/run.ts';
import { backup } from './backup.ts';
import { Outcome, type Command, type Context } from './context.ts';
import { destroy } from './destroy.ts';
import { drift } from './drift.ts';
import { kubeconfig } from './kubeconfig.ts';
import { preview } from './preview.ts';
import { rebuild } from './rebuild.ts';
import { render } from './render.ts';
import { restore } from './restore.ts';
import { readStackOutputs, unreadStackOutputs } from './stack-outputs.ts';
import { unlock } from './unlock.ts';
import { up } from './up.ts';
import { validate } from './validate.ts';

const commands: Readonly<Record<CommandName, Command>> = {
  validate,
  render,
  preview,
  drift,
  up,
  backup,
  restore,
  rebuild,
  destroy,
  kubeconfig,
  // The command line opens the shell, with the credentials that this publishes.
  shell: kubeconfig,
  unlock,
};

export interface Front {
  readonly invocation: Invocation;
  readonly display: Display;
  readonly debug: boolean;
  readonly wantsKubeconfig: boolean;
  readonly remoteCache?: RemoteCache;
  /** Is shown what was given, valid or not, and again once all of it has loaded. */
  onSettings?(gathered: Gathered, settings?: Settings): void;
  /** Hands the user the credentials that the outcome holds, also after the command has failed. */
  publish(context: Context): Promise<void>;
}

export async function runCommand(front: Front): Promise<Report> {
  const redactor = new Redactor();
  const progress = new Progress(front.display, redactor);
  const outcome = new Outcome();
  const gathered = gather(front.invocation, redactor);
  const { command = 'unknown' } = gathered;
  outcome.findings.push(...gathered.findings);
  front.onSettings?.(gathered);

  let settings: Settings | undefined;
  let refused = false;
  const cancellation = cancelOnSignals();
  try {
    settings = loadSettings(gathered, new Map(), redactor);
    await perform(front, gathered, settings, outcome, { progress, redactor, signal: cancellation.signal });
  } catch (error) {
    const cause: unknown = cancellation.signal.aborted ? cancellation.signal.reason : error;
    // Once its settings have passed, all that can stop `drift` is that it could not look.
    refused = cause instanceof Refusal && !outcome.stepResults.changed && !(command === 'drift' && settings);
    outcome.errors.push(...problemsIn(cause, command, front.debug));
  } finally {
    cancellation.release();
    progress.finish();
  }

  const { stepResults, live, nodes, files } = outcome;
  const errors = [...stepResults.failures, ...outcome.errors, ...outcome.publishErrors];
  const drifted = outcome.drift && settings?.['fail-on-drift'];
  const report: Report = {
    format: 1,
    command,
    cluster: settings?.['cluster-name'],
    exitCode: refused ? EXIT.refused : errors.length > 0 ? EXIT.failed : drifted ? EXIT.drift : EXIT.done,
    changed: stepResults.changed,
    drift: outcome.drift,
    endpoint: live?.access.endpoint,
    clusterId: live?.record.clusterId,
    adminHost: outcome.adminHost,
    nodes,
    addOns: outcome.addOns,
    backups: outcome.backups,
    steps: [...outcome.planned, ...stepResults.steps],
    findings: [...new Map(outcome.findings.map((finding) => [JSON.stringify(finding), finding])).values()],
    errors,
    phases: progress.phases,
    files,
  };
  return withoutSecrets(report, redactor);
}

async function perform(
  front: Front,
  gathered: Gathered,
  offlineSettings: Settings,
  outcome: Outcome,
  shared: Omit<Run, 'timeoutMs'>,
): Promise<void> {
  const { command = 'up' } = gathered;
  const { environment } = front.invocation;
  const toolsFor = ({ timeout, mirror }: Settings): Pick<Context, 'run' | 'downloads' | 'pulumi'> => {
    const run = { ...shared, timeoutMs: timeout };
    const downloads = new Downloads(run, { folder: toolCache(environment), mirror, remoteCache: front.remoteCache });
    return { run, downloads, pulumi: new Pulumi(run, downloads) };
  };

  let settings = offlineSettings;
  if (isOffline(command)) outcome.findings.push(...unreadStackOutputs(gathered));
  else settings = await readStackOutputs(gathered, settings, toolsFor(settings));
  front.onSettings?.(gathered, settings);

  const { findings, ...derived } = derive(settings, gathered.confirm);
  outcome.findings.push(...findings);
  const context = {
    ...derived,
    ...toolsFor(settings),
    settings,
    environment,
    loginVariables: gathered.loginVariables,
    folder: gathered.folder,
    request: { command, nodes: gathered.nodes, snapshot: gathered.snapshot, folder: front.invocation.folder },
    outcome,
    wantsKubeconfig: front.wantsKubeconfig,
  };
  try {
    await commands[command](context);
  } finally {
    await context.pulumi.close();
    if ((outcome.live ?? outcome.system) && !shared.signal.aborted) {
      // Thrown from here, it would replace the command's own error.
      await front.publish(context).catch((error: unknown) => {
        outcome.publishErrors.push(...problemsIn(error, 'credentials', front.debug));
      });
    }
  }
}

function toolCache({ RUNNER_TOOL_CACHE, XDG_CACHE_HOME }: NodeJS.ProcessEnv): string {
  return join([RUNNER_TOOL_CACHE, XDG_CACHE_HOME].find(Boolean) ?? join(homedir(), '.cache'), 'homelab-k8s');
}

/**
 * The first signal lets the run stop in order and release its locks; the same signal again ends it at once. GitHub follows
 * SIGINT with SIGTERM, which must not cut short the saving of the state. The listener stays meanwhile, or that of
 * Pulumi's SDK would find itself alone and end the process.
 */
function cancelOnSignals(): { signal: AbortSignal; release: () => void } {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const release = (): void => void process.off('SIGINT', cancel).off('SIGTERM', cancel);
  const received = new Set<string>();
  const cancel = (name: string): void => {
    if (received.has(name)) process.exit(EXIT.failed);
    received.add(name);
    controller.abort(new Error(`cancelled by ${name}`));
  };
  process.on('SIGINT', cancel).on('SIGTERM', cancel);
  return { signal: controller.signal, release };
}

function problemsIn(error: unknown, subject: string, debug: boolean): readonly Problem[] {
  if (error instanceof Refusal) return error.problems;
  return [{ subject, message: (debug && error instanceof Error ? error.stack : undefined) ?? messageOf(error) }];
}
