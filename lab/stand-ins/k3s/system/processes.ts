import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { log } from './log.ts';

export const runtimeFolder = '/opt/lab/runtime';

const components = new Set<ChildProcess>();
let exiting = false;

// Only the main process may notify systemd, and tokens are no business of the components.
const environment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => name !== 'NOTIFY_SOCKET' && !name.startsWith('K3S_')),
);

/** Returns the standard output; a failure carries the standard error. */
export function run([program, ...args]: [string, ...string[]], input = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { env: environment }, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim() || error.message));
      else resolve(stdout);
    });
    // A program that exits without reading its input reports that through its status.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** Turns defaults and k3s's `name=value` extras into flags; an extra replaces a default, and `name+=` adds to it. */
export function toFlags(defaults: Record<string, string | number | boolean | undefined>, extras: string[]): string[] {
  const given = extras.map((extra) => {
    const [, name = '', adds, value = 'true'] = /^-*([^=]*?)(?:(\+)?=(.*))?$/s.exec(extra) ?? [];
    return { name, value, replaces: !adds };
  });
  const kept = Object.entries(defaults)
    .filter(([name, value]) => value !== undefined && !given.some((extra) => extra.replaces && extra.name === name))
    .map(([name, value]) => ({ name, value: String(value) }));
  return [...kept, ...given].map(({ name, value }) => `--${name}=${value}`);
}

interface ComponentOptions {
  env?: Record<string, string>;
  onLine?: (line: string) => void;
}

/** Starts what k3s runs inside itself: it dies with the service, and the service with it. */
export function startComponent(program: string, args: string[], { env, onLine }: ComponentOptions = {}): void {
  if (exiting) return;
  const name = basename(program);
  log('info', `Running ${name} ${args.join(' ')}`);
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', program, ...args], {
    env: { ...environment, ...env },
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  let lastLine = '';
  createInterface(child.stderr).on('line', (line) => {
    console.error(line);
    lastLine = line.trim() || lastLine;
    onLine?.(line);
  });
  components.add(child);
  child.on('close', (status, signal) => {
    components.delete(child);
    void exit(1, `${name} exited (${signal ?? String(status)}): ${lastLine}`);
  });
}

export async function exit(status: number, reason?: string): Promise<void> {
  if (exiting) return;
  exiting = true;
  const ended = Promise.all([...components].map((child) => once(child, 'close')));
  // A moment for etcd to hand over its leadership; k3s does not wait for the API server's watches either.
  for (const child of components) child.kill('SIGTERM');
  await Promise.race([ended, sleep(1500)]);
  for (const child of components) child.kill('SIGKILL');
  await Promise.race([ended, sleep(1500)]);
  if (reason) log('fatal', reason);
  process.exit(status);
}

export async function notifyReady(): Promise<void> {
  log('info', 'k3s is up and running');
  const socket = process.env.NOTIFY_SOCKET;
  // Node has no datagram Unix sockets. As root, systemd-notify speaks in the name of the process given.
  if (socket && !exiting) {
    await run(['env', `NOTIFY_SOCKET=${socket}`, 'systemd-notify', '--ready', `--pid=${process.pid}`]);
  }
}
