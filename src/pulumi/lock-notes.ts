// Pulumi's lock names only a host and a PID, which cloned VMs and containers may share, and it never expires. So each
// Pulumi process that may take the lock gets a note: an empty file whose name adds the PID's scope, and whose
// modification time is a heartbeat.
import type { ChildProcess } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { open, readdir, rm, utimes } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { watchProcesses } from '../system/child-process.ts';
import { hasExited, PID_SCOPE } from '../system/process-identity.ts';
import type { Run } from '../system/run.ts';
import { pause } from '../system/wait.ts';
import type { Workspace } from './pulumi.ts';

const HEARTBEAT_MS = 2000;
const DEAD_AFTER_MS = 30_000;
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export interface LockHolder {
  readonly host: string;
  readonly pid: number;
  readonly since: Date;
}

/** Beside a state in a folder, where every runner that shares it sees them. Otherwise they are this runner's alone. */
function notesFolder(workspace: Workspace): string {
  return join(workspace.stateFolder ?? join(homedir(), '.homelab-k8s'), 'lock-notes');
}

const prefixOf = (host: string, pid: number): string => `${encodeURIComponent(host)}@${pid}@`;

/** Keeps a note for each Pulumi process that `operation` starts. */
export function withLockNotes<T>(workspace: Workspace, operation: () => Promise<T>): Promise<T> {
  const onStart = (child: ChildProcess): void =>
    keepNote(join(notesFolder(workspace), prefixOf(hostname(), Number(child.pid)) + PID_SCOPE), child);
  return watchProcesses(workspace.cli, onStart, operation);
}

function keepNote(path: string, child: ChildProcess): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, '');
  } catch {
    // A home folder may be read-only. A lock without a note is still respected.
    return;
  }
  const beat = (): void => void utimes(path, new Date(), new Date()).catch(() => undefined);
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  child.once('exit', (_code, signal) => {
    clearInterval(heartbeat);
    // A process that was killed has left its lock, which the next run judges by this note.
    if (signal === null) rmSync(path, { force: true });
  });
}

async function notesOf(workspace: Workspace, { host, pid }: LockHolder): Promise<string[]> {
  const folder = notesFolder(workspace);
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => name.startsWith(prefixOf(host, pid))).map((name) => join(folder, name));
}

export async function hasDied(run: Run, workspace: Workspace, holder: LockHolder): Promise<boolean> {
  const notes = await notesOf(workspace, holder);
  if (notes.length === 0) {
    // In a folder, only an earlier release or the user's own Pulumi locks without a note. In any other backend, so does
    // a live runner with the same host name.
    const mayBeLive = !workspace.stateFolder && Date.now() - holder.since.getTime() < ABANDONED_AFTER_MS;
    return !mayBeLive && holder.host === hostname() && hasExited(holder.pid);
  }
  const verdicts = notes.map(async (note) =>
    note.endsWith(PID_SCOPE) ? hasExited(holder.pid) : hasStopped(run, note),
  );
  return (await Promise.all(verdicts)).every(Boolean);
}

/** Watches the heartbeat for a while, so that no two machines' clocks are compared. */
async function hasStopped(run: Run, note: string): Promise<boolean> {
  const first = await lastBeat(note);
  if (first === undefined) return false;
  for (let waitedMs = 0; waitedMs < DEAD_AFTER_MS; waitedMs += HEARTBEAT_MS) {
    await pause(run, HEARTBEAT_MS);
    if ((await lastBeat(note)) !== first) return false;
  }
  return true;
}

/** Opens the file, since NFS answers a plain stat from its cache. */
async function lastBeat(note: string): Promise<number | undefined> {
  const file = await open(note).catch(() => undefined);
  try {
    return (await file?.stat())?.mtimeMs;
  } finally {
    await file?.close();
  }
}

export async function removeNotes(workspace: Workspace, holder: LockHolder): Promise<void> {
  await Promise.all((await notesOf(workspace, holder)).map((note) => rm(note, { force: true })));
}
