// Loads the settings, runs one command and makes its report. The action, the command line and the library all call this.
import { setMaxListeners } from 'node:events';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Event } from '../engine/events.ts';
import type { Result } from '../engine/session.ts';
import { Pulumi } from '../pulumi/workspace.ts';
import { reportFrom, type Report } from '../report/report.ts';
import { withoutSecrets } from '../report/redact.ts';
import { derive } from '../settings/derive.ts';
import { collectSettings, type CollectedSettings, type Invocation } from '../settings/collect.ts';
import { loadSettings } from '../settings/load.ts';
import { isOffline, type CommandName, type Settings } from '../settings/schema.ts';
import { Downloads, type RemoteCache } from '../system/downloads/downloads.ts';
import { messageOf, Refusal, type Problem } from '../system/errors.ts';
import { Progress } from '../system/progress.ts';
import { Redactor } from '../system/redaction.ts';
import type { Run } from '../system/run.ts';
import { backup } from './backup.ts';
import type { Configuration, Request } from './configuration.ts';
import { destroy } from './destroy.ts';
import { drift } from './drift.ts';
import { kubeconfig } from './kubeconfig.ts';
import { preview } from './preview.ts';
import { rebuild } from './rebuild.ts';
import { render } from './render.ts';
import { restore } from './restore.ts';
import { openSession, type CommandSession } from './session.ts';
import { readStackOutputs, unreadStackOutputs } from './stack-outputs.ts';
import { unlock } from './unlock.ts';
import { up } from './up.ts';
import { validate } from './validate.ts';

const COMMANDS: Record<CommandName, (session: CommandSession, request: Request) => Result | Promise<Result>> = {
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
  // The command line opens the shell, with the credentials that this returns.
  shell: kubeconfig,
  unlock,
};

/** Whatever runs a command: the action, the command line or the library. */
export interface Caller {
  readonly invocation: Invocation;
  /** Cancels the command, which then stops in order. */
  readonly signal?: AbortSignal;
  readonly debug?: boolean;
  readonly wantsKubeconfig?: boolean;
  readonly remoteCache?: RemoteCache | undefined;
  onEvent?(event: Event): void;
  /** Is called with what was given, valid or not, and again once the settings have loaded. */
  onSettings?(collected: CollectedSettings, settings?: Settings): void;
  /** Gives the user the result's credentials. It is called only if there are any, also after a failure. */
  publish?(result: Result, configuration: Configuration): Promise<void>;
  /** Runs in place of the command, which it may call with a changed session. */
  around?(session: CommandSession, command: (session: CommandSession) => Promise<Result>): Promise<Result>;
}

export async function runCommand(caller: Caller): Promise<Report> {
  const redactor = new Redactor();
  const events: Event[] = [];
  const emit = (event: Event): void => {
    events.push(event);
    caller.onEvent?.(withoutSecrets(event, redactor));
  };
  const progress = new Progress(emit, redactor);
  const signal = AbortSignal.any(caller.signal ? [caller.signal] : []);
  setMaxListeners(0, signal);

  const collected = collectSettings(caller.invocation, redactor);
  const { command = 'unknown' } = collected;
  emit({ type: 'findings', findings: collected.findings });
  caller.onSettings?.(collected);

  let settings: Settings | undefined;
  let wasRefused = false;
  const fail = (error: unknown): void => {
    const cause: unknown = signal.aborted ? signal.reason : error;
    // With valid settings, a refusal in `drift` means that the check could not be made, which exits with 1 and not 3.
    wasRefused = cause instanceof Refusal && !(command === 'drift' && settings);
    emit({ type: 'errors', errors: problemsIn(cause, command, caller.debug) });
  };
  try {
    settings = loadSettings(collected, new Map(), redactor);
    const configuration = await configure(caller, collected, settings, { progress, redactor, signal }, emit);
    const result = await runInSession(caller, configuration);
    if (result.failure !== undefined || signal.aborted) fail(result.failure);
    if ((result.live ?? result.system) && !signal.aborted) {
      await caller.publish?.(result, configuration).catch((error: unknown) => {
        emit({ type: 'errors', errors: problemsIn(error, 'credentials', caller.debug) });
      });
    }
  } catch (error) {
    fail(error);
  }
  progress.finish();

  const failsOnDrift = settings?.['fail-on-drift'] === true;
  // Redacted again, since a secret may have become known after the event that quotes it.
  const redacted = events.map((event) => withoutSecrets(event, redactor));
  return reportFrom(redacted, { command, cluster: settings?.['cluster-name'], wasRefused, failsOnDrift });
}

async function configure(
  caller: Caller,
  collected: CollectedSettings,
  offlineSettings: Settings,
  shared: Omit<Run, 'timeoutMs'>,
  emit: Configuration['emit'],
): Promise<Configuration> {
  const { command = 'up', nodes, snapshot, folder, loginVariables } = collected;
  const { invocation, remoteCache, wantsKubeconfig = false } = caller;
  const { environment } = invocation;
  const toolsFor = ({ timeout, mirror }: Settings): Pick<Configuration, 'run' | 'downloads' | 'pulumi'> => {
    const run = { ...shared, timeoutMs: timeout };
    const downloads = new Downloads(run, { folder: toolCache(environment), mirror, remoteCache });
    return { run, downloads, pulumi: new Pulumi(run, downloads) };
  };

  let settings = offlineSettings;
  if (isOffline(command)) emit({ type: 'findings', findings: unreadStackOutputs(collected) });
  else settings = await readStackOutputs(collected, settings, toolsFor(settings));
  caller.onSettings?.(collected, settings);

  const { findings, ...derived } = derive(settings, collected.confirm);
  emit({ type: 'findings', findings });
  const request = { command, nodes, snapshot, folder: invocation.folder, wantsKubeconfig };
  return { ...derived, ...toolsFor(settings), settings, request, environment, folder, loginVariables, emit };
}

async function runInSession(caller: Caller, configuration: Configuration): Promise<Result> {
  const { request, pulumi } = configuration;
  const session = openSession(configuration);
  const command = async (given: CommandSession): Promise<Result> => COMMANDS[request.command ?? 'up'](given, request);
  try {
    return await (caller.around?.(session, command) ?? command(session));
  } finally {
    session.close();
    await pulumi.close();
  }
}

function toolCache({ RUNNER_TOOL_CACHE, XDG_CACHE_HOME }: NodeJS.ProcessEnv): string {
  return join([RUNNER_TOOL_CACHE, XDG_CACHE_HOME].find(Boolean) ?? join(homedir(), '.cache'), 'homelab-k8s');
}

function problemsIn(error: unknown, subject: string, debug = false): readonly Problem[] {
  if (error instanceof Refusal) return error.problems;
  return [{ subject, message: (debug && error instanceof Error ? error.stack : undefined) ?? messageOf(error) }];
}
