import { messageOf } from '../system/errors.ts';
import { andList } from '../system/text.ts';
import { TemporaryRefusal, retryWhileRefused } from '../system/wait.ts';
import { hasDied, removeNotes, withLockNotes } from './lock-notes.ts';
import type { StackRef } from './pulumi.ts';
import { removeEmptyLocks } from './state-file.ts';

const LOCKED = /the stack is currently locked by|Another update is currently in progress/;
const HOLDER = /created by (?<user>.*)@(?<host>[^@\s]+) \(pid (?<pid>\d+)\) at (?<since>\S+)/g;

/** Runs a Pulumi operation once the stack's lock is free. The lock of a process that has died is cleared. */
export async function whenUnlocked<T>(stack: StackRef, operation: () => Promise<T>): Promise<T> {
  const { run, workspace, name } = stack;
  await removeEmptyLocks(workspace, name);
  const attempt = async (mayClear: boolean): Promise<T> => {
    try {
      return await withLockNotes(workspace, operation);
    } catch (error) {
      if (!LOCKED.test(messageOf(error))) throw error;
      const holders = [...messageOf(error).matchAll(HOLDER)].map(
        ({ groups: { user, host = '', pid, since = '' } = {} }) => ({
          host,
          pid: Number(pid),
          since: new Date(since),
          text: `${user ?? ''}@${host} (pid ${pid ?? ''}) since ${since}`,
        }),
      );
      const named = andList([...new Set(holders.map(({ text }) => text))]) || 'another update';
      const dead = mayClear ? await Promise.all(holders.map((holder) => hasDied(run, workspace, holder))) : [];
      if (dead.length > 0 && dead.every(Boolean)) {
        run.progress.say('lock', `clearing the lock of ${named}, which has died`);
        // First, so that a second waiting run does not also clear the lock, which by then is this one's.
        await Promise.all(holders.map((holder) => removeNotes(workspace, holder)));
        await breakLock(stack);
        return attempt(false);
      }
      const message = `another run holds the state's lock: ${named}. Let it finish. If it is dead, run \`unlock\`.`;
      throw new TemporaryRefusal([{ subject: 'lock', message }]);
    }
  };
  return retryWhileRefused(run, () => attempt(true));
}

export async function breakLock({ workspace, name }: StackRef): Promise<void> {
  await workspace.exec('cancel', '--yes', '--stack', name);
}

/** Deletes the stack's state, but none of its resources. */
export async function removeStack(stack: StackRef): Promise<void> {
  await whenUnlocked(stack, () => stack.workspace.exec('stack', 'rm', '--force', '--yes', '--stack', stack.name));
}
