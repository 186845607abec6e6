import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '../shared/log.ts';
import { environment, run } from '../shared/programs.ts';

const components = new Map<ChildProcess, ComponentOptions>();
let exiting = false;

interface ComponentOptions {
  env?: Record<string, string>;
  onLine?: (line: string) => void;
  /** The component gets time to shut down cleanly after the others have ended. */
  endsLast?: boolean;
}

/** Starts a program that real k3s embeds. When either the program or the service exits, so does the other. */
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
  // Node has no datagram Unix sockets. As root, systemd-notify can send the message on behalf of another process.
  if (socket && !exiting) {
    await run(['env', `NOTIFY_SOCKET=${socket}`, 'systemd-notify', '--ready', `--pid=${process.pid}`]);
  }
}
