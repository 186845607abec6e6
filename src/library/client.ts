// Runs a command in a child process. Pulumi's SDK installs process-wide handlers and keeps global state, which must not
// reach the caller's program.
import { fork } from 'node:child_process';
import { on, once } from 'node:events';
import type { Event } from '../engine/events.ts';
import { EXIT } from '../report/report.ts';
import type { CommandName } from '../settings/schema.ts';
import { launcherPath } from '../system/child-process.ts';
import type { CommandResult, WorkerOptions, WorkerResult } from './types.ts';

/** A command failed (`result.report.exitCode` is 1), or was refused before its first change (3). */
export class CommandError extends Error {
  override readonly name = 'CommandError';
  // Private, so that printing the error does not print the credentials.
  readonly #result: CommandResult;

  constructor(result: CommandResult) {
    super(result.report.errors.map(({ subject, message }) => `${subject}: ${message}`).join('\n'));
    this.#result = result;
  }

  /** The report, and the credentials if the command got far enough to have them. */
  get result(): CommandResult {
    return this.#result;
  }
}

export async function runInWorker(command: CommandName, options: WorkerOptions = {}): Promise<WorkerResult> {
  const { cwd, env, signal, onEvent, ...rest } = options;
  // An option that cannot be sent must throw here. Otherwise the worker would read `cancel` as its request.
  const request = structuredClone({ ...rest, command });
  signal?.throwIfAborted();
  const worker = fork(launcherPath('library-worker'), {
    cwd,
    env,
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  await once(worker, 'spawn');
  const exited = new Promise<unknown>((resolve) => worker.once('exit', (code, name) => resolve(name ?? code)));
  // Sending fails only if the worker has ended, which is reported below.
  const send = (message: object | string): boolean => worker.send(message, () => undefined);
  const cancel = (): boolean => send('cancel');

  try {
    send(request);
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    const messages = on(worker, 'message', { close: ['disconnect'] }) as AsyncIterable<[Event | WorkerResult]>;
    for await (const [message] of messages) {
      if ('type' in message) onEvent?.(message);
      else if (message.report.exitCode === EXIT.done || message.report.exitCode === EXIT.drift) return message;
      else throw new CommandError(message);
    }
    throw new Error(`${command}: the worker process ended without a result (${String(await exited)})`);
  } finally {
    signal?.removeEventListener('abort', cancel);
    // The worker is still running if the listener has thrown.
    cancel();
    await exited;
  }
}
