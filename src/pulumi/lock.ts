// Waits for a stack's lock, and clears the lock of a process that has died. Pulumi's lock never expires, and names only
// a host and a PID, which cloned VMs and containers may share. So each Pulumi process also gets a heartbeat file, whose
// name adds the scope of its PID.
import type { ChildProcess } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { watchProcesses } from '../system/child-process.ts';
import { messageOf } from '../system/errors.ts';
import { filesIn } from '../system/files.ts';
import { hasHeartbeatStopped, keepHeartbeat } from '../system/heartbeat-file.ts';
import { hasExited, PID_SCOPE } from '../system/process-identity.ts';
import { unique } from '../system/collections.ts';
import { andList, DAY_MS } from '../system/text.ts';
import { retryWhileRefused, TemporaryRefusal } from '../system/wait.ts';
import type { StackRef } from './workspace.ts';
import { removeEmptyLocks } from './state-file.ts';

const LOCKED = /the stack is currently locked by|Another update is currently in progress/;
/** Another run has just created the stack, is writing its lock file, or has just removed it. */
const JUST_CHANGED = /stack '.*' already exists|(^|error: )unexpected end of JSON input|\/locks\/.*code=NotFound/;
const HOLDER = /created by (.*)@([^@\s]+) \(pid (\d+)\) at (\S+)/g;

interface Holder {
  readonly description: string;
  readonly host: string;
  readonly pid: number;
  readonly since: number;
  readonly heartbeats: readonly string[];
}

/** Repeats `operation` until the lock is free, for a minute at most. */
export async function whenUnlocked<T>(stack: StackRef, operation: () => Promise<T>): Promise<T> {
  const onStart = (child: ChildProcess): void =>
    keepHeartbeat(heartbeatPrefix(stack, hostname(), Number(child.pid)) + PID_SCOPE, child);
  const attempt = async (mayClear: boolean): Promise<T> => {
    try {
      return await watchProcesses(stack.workspace.cli, onStart, operation);
    } catch (error) {
      if (![LOCKED, JUST_CHANGED].some((pattern) => pattern.test(messageOf(error)))) throw error;
      const holders = await holdersIn(stack, messageOf(error));
      const names = andList(unique(holders.map(({ description }) => description))) || 'another update';
      const dead = mayClear ? await Promise.all(holders.map((holder) => hasDied(stack, holder))) : [];
      if (dead.length === 0 || dead.includes(false)) {
        const message = `another run holds the state's lock: ${names}. Let it finish. If it is dead, run \`unlock\`.`;
        throw new TemporaryRefusal([{ subject: 'lock', message }]);
      }
      stack.run.progress.say('lock', `clearing the lock of ${names}, which has died`);
      // The heartbeats go first. Otherwise a second waiting run might clear the lock that this run is about to take.
      await Promise.all(holders.flatMap(({ heartbeats }) => heartbeats.map((file) => rm(file, { force: true }))));
      await breakLock(stack);
      return attempt(false);
    }
  };
  await removeEmptyLocks(stack);
  return retryWhileRefused(stack.run, () => attempt(true));
}

export async function breakLock({ workspace, name }: StackRef): Promise<void> {
  await workspace.exec('cancel', '--yes', '--stack', name);
}

/** Deletes the stack's state, but none of its resources. */
export async function removeStack(stack: StackRef): Promise<void> {
  await whenUnlocked(stack, () => stack.workspace.exec('stack', 'rm', '--force', '--yes', '--stack', stack.name));
}

/** Every runner that shares a state folder sees the heartbeats in it. With other backends, only this runner does. */
function heartbeatFolder({ workspace }: StackRef): string {
  return join(workspace.stateFolder ?? join(homedir(), '.homelab-k8s'), 'lock-notes');
}

function heartbeatPrefix(stack: StackRef, host: string, pid: number): string {
  return join(heartbeatFolder(stack), `${encodeURIComponent(host)}@${pid}@`);
}

async function holdersIn(stack: StackRef, message: string): Promise<Holder[]> {
  const files = await filesIn(heartbeatFolder(stack)).catch(() => []);
  return [...message.matchAll(HOLDER)].map(([, user = '', host = '', pid = '', since = '']) => ({
    description: `${user}@${host} (pid ${pid}) since ${since}`,
    host,
    pid: Number(pid),
    since: Date.parse(since),
    heartbeats: files.filter((file) => file.startsWith(heartbeatPrefix(stack, host, Number(pid)))),
  }));
}

async function hasDied({ run, workspace }: StackRef, { host, pid, since, heartbeats }: Holder): Promise<boolean> {
  if (heartbeats.length === 0) {
    // In a folder, only an earlier release or the user's own Pulumi has no heartbeat. In any other backend, the holder
    // may be a live runner with the same host name.
    const mayBeAlive = !workspace.stateFolder && Date.now() - since < DAY_MS;
    return !mayBeAlive && host === hostname() && hasExited(pid);
  }
  const dead = heartbeats.map(async (file) =>
    file.endsWith(PID_SCOPE) ? hasExited(pid) : hasHeartbeatStopped(run, file),
  );
  return (await Promise.all(dead)).every(Boolean);
}
