import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const running = new Set<number>();
let stopped = false;

export function kill(id: number): void {
  try {
    process.kill(id, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Ends every program that `run` started, with its children, and prevents new ones from starting. */
export function stopPrograms(): void {
  stopped = true;
  for (const group of running) kill(-group);
}

export function throwIfStopped(): void {
  if (stopped) throw new Error('interrupted');
}

interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
}

/** Returns what the program printed; a failure carries the end of its output. */
export async function run([program, ...args]: [string, ...string[]], options: RunOptions = {}): Promise<string> {
  throwIfStopped();
  const child = spawn(program, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let stdout = '';
  let everything = '';
  child.stdout.on('data', (chunk: Buffer) => (stdout += chunk.toString()));
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => (everything += chunk.toString()));
  }
  if (child.pid) running.add(child.pid);
  const [status] = (await once(child, 'close')) as [number | null];
  if (child.pid) running.delete(child.pid);
  throwIfStopped();
  if (status !== 0) throw new Error(`${[program, ...args].join(' ')} failed:\n${lastLines(everything)}`);
  return stdout;
}

export function lastLines(text: string): string {
  return text.trimEnd().split('\n').slice(-20).join('\n');
}

/** Starts a program that outlives this one, and returns its process ID. */
export function startDaemon([program, ...args]: [string, ...string[]], logFile: string): number {
  throwIfStopped();
  const log = openSync(logFile, 'a');
  const env = { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' };
  const child = spawn(program, args, { cwd: '/', env, stdio: ['ignore', log, log], detached: true });
  closeSync(log);
  child.unref();
  if (!child.pid) throw new Error(`cannot start ${program}`);
  return child.pid;
}

export async function waitUntil(
  done: () => boolean | Promise<boolean>,
  failure: () => string,
  pause = 50,
): Promise<void> {
  const deadline = Date.now() + 60_000;
  while (!(await done())) {
    if (Date.now() > deadline) throw new Error(failure());
    await sleep(pause);
  }
}
