// The child process in which the library runs a command. Its first message is the request, and a second cancels it.
import { on } from 'node:events';
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import { runCommand } from '../commands/run-command.ts';
import type { Event } from '../engine/events.ts';
import type { Invocation } from '../settings/collect.ts';
import { cancellableBySignals } from '../system/signals.ts';
import { resolveAddOns, withoutAddOns } from './add-ons.ts';
import type { WorkerRequest, WorkerResult } from './types.ts';

/** Resolves to the exit code. */
export async function serveWorker(): Promise<number> {
  const messages = on(process, 'message', { close: ['disconnect'] });
  const [request] = (await messages.next()).value as [WorkerRequest];
  const cancelled = new AbortController();
  // This also resolves when the caller's process has ended.
  void messages.next().then(() => cancelled.abort(new Error('cancelled by the caller')));

  const result = await cancellableBySignals((signal) => run(request, AbortSignal.any([signal, cancelled.signal])));
  await send(result);
  return result.report.exitCode;
}

async function run(request: WorkerRequest, signal: AbortSignal): Promise<WorkerResult> {
  let extras: Omit<WorkerResult, 'report'> = {};
  const report = await runCommand({
    invocation: invocationOf(request),
    signal,
    onEvent: (event) => void send(event),
    async around(session, command) {
      if (!request.resolveAddOns) return command(request.skipAddOns ? withoutAddOns(session) : session);
      extras = { resolved: await resolveAddOns(session, request.resolveAddOns === 'prepare') };
      return {};
    },
    publish({ live, system }) {
      extras = { kubeconfig: live && formatKubeconfig(live.access), talosconfig: system?.talosconfig };
      return Promise.resolve();
    },
  });
  return { report, ...extras };
}

function invocationOf({ command, config, confirm, nodes, snapshot, settings }: WorkerRequest): Invocation {
  const inputs = Object.entries({ command, config, confirm, nodes, snapshot }).map(([name, value = '']) => ({
    name,
    label: name,
    text: typeof value === 'string' ? value : JSON.stringify(value),
  }));
  return { inputs, settings: { ...settings }, problems: [], environment: process.env, folder: process.cwd() };
}

/** Never rejects: the command must still stop cleanly when the caller is gone. */
function send(message: Event | WorkerResult): Promise<unknown> {
  return new Promise((sent) => process.send?.(message, sent));
}
