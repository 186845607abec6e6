import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { log } from './log.ts';

export const runtimeFolder = '/opt/lab/runtime';

const components = new Map<ChildProcess, ComponentOptions>();
let exiting = false;

const environment = {
  // The lab has more memory than processor time, and many Go programs that compete for it.
  GOGC: '400',
  GOMAXPROCS: '1',
  // Only the main process may notify systemd, and tokens are no business of the components.
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => name !== 'NOTIFY_SOCKET' && !name.startsWith('K3S_')),
  ),
};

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
  /** Gets time to end in good order, once the others are gone. */
  endsLast?: boolean;
}

/** Starts what k3s runs inside itself: it dies with the service, and the service with it. */
export function startComponent(program: string, args: string[], options: ComponentOptions = {}): void {
  const { env, onLine } = options;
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
  components.set(child, options);
  child.on('close', (status, signal) => {
    components.delete(child);
    void exit(1, `${name} exited (${signal ?? String(status)}): ${lastLine}`);
  });
}

export async function exit(status: number, reason?: string): Promise<void> {
  if (exiting) return;
  exiting = true;
  const ended = Promise.all([...components.keys()].map((child) => once(child, 'close')));
  const signal = async (name: NodeJS.Signals, pause: number, sparesLast = false): Promise<void> => {
    for (const [child, { endsLast }] of components) if (!(sparesLast && endsLast)) child.kill(name);
    await Promise.race([ended, sleep(pause)]);
  };
  // k3s does not wait for the API server's watches either. etcd gets a moment to hand over its leadership.
  await signal('SIGTERM', 250);
  await signal('SIGKILL', 400, true);
  await signal('SIGKILL', 1500);
  if (reason) log(status === 0 ? 'info' : 'fatal', reason);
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
