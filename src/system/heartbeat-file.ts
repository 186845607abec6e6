// A heartbeat is an empty file whose modification time keeps changing while a process runs. Other machines can see it
// in a shared folder.
import type { ChildProcess } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, stat, utimes } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Run } from './run.ts';
import { pause } from './wait.ts';

const INTERVAL_MS = 2000;
const DEAD_AFTER_MS = 30_000;

/** The file is removed when the process exits by itself, and stays if the process is killed. */
export function keepHeartbeat(path: string, child: ChildProcess): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, '');
  } catch {
    // A home folder may be read-only. The process then has no heartbeat, and is never taken for dead because of one.
    return;
  }
  const beat = (): void => void utimes(path, new Date(), new Date()).catch(() => undefined);
  const timer = setInterval(beat, INTERVAL_MS).unref();
  child.once('exit', (_code, signal) => {
    clearInterval(timer);
    if (signal === null) rmSync(path, { force: true });
  });
}

/** Watches the file for a while, because the clocks of two machines cannot be compared. */
export async function hasHeartbeatStopped(run: Run, path: string): Promise<boolean> {
  const first = await lastBeat(path);
  if (first === undefined) return false;
  for (let waitedMs = 0; waitedMs < DEAD_AFTER_MS; waitedMs += INTERVAL_MS) {
    await pause(run, INTERVAL_MS);
    if ((await lastBeat(path)) !== first) return false;
  }
  return true;
}

/** Opening the file first refreshes NFS's cache of its attributes. */
function lastBeat(path: string): Promise<number | undefined> {
  return readFile(path)
    .then(async () => (await stat(path)).mtimeMs)
    .catch(() => undefined);
}
