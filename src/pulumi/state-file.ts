// Protects a state in a folder from a full disk. Pulumi writes a new file and renames it over the old one, but its
// storage library renames it even when the write has failed. Pulumi's next save then copies that file over its own .bak.
import { randomUUID } from 'node:crypto';
import { readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { refuse } from '../system/errors.ts';
import { filesIn, ignoreMissing, makeAtomically } from '../system/files.ts';
import { quote } from '../system/shell.ts';
import type { StackRef } from './workspace.ts';

/** One stack's file. Other backends write atomically, and with them this class does nothing. */
export class StateFile {
  private readonly path: string | undefined;
  private readonly copy: string;

  constructor({ workspace: { stateFolder, project }, name }: Omit<StackRef, 'run'>) {
    this.path = stateFolder && join(stateFolder, '.pulumi', 'stacks', project, `${name}.json`);
    this.copy = `${this.path ?? ''}.${randomUUID()}.copy`;
  }

  /** Runs an operation that writes the state. If that leaves the file truncated, the last copy replaces it. */
  async protect<T>(operation: () => Promise<T>): Promise<T> {
    if (!this.path) return operation();
    await this.keepCopy();
    try {
      return await operation();
    } finally {
      // Renaming needs no free space.
      if (isTruncated(await textOf(this.path))) await rename(this.copy, this.path).catch(ignoreMissing);
      await rm(this.copy, { force: true });
    }
  }

  /** Makes the current state the one to fall back to. */
  async keepCopy(): Promise<void> {
    const text = await this.readComplete();
    if (text !== undefined) await makeAtomically(this.copy, (draft) => writeFile(draft, text));
  }

  /** Refuses a truncated file, and says how to get the state back. */
  async readComplete(): Promise<string | undefined> {
    if (!this.path) return undefined;
    const text = await textOf(this.path);
    if (!isTruncated(text)) return text;
    const copy = await newestCompleteCopy(this.path);
    const advice = copy
      ? `put the newest whole copy in its place with \`cp ${quote(copy)} ${quote(this.path)}\``
      : 'put your own copy in its place, since no whole one is left beside it. Without one, move it away, which is the same as losing the state';
    refuse('state', `${this.path} is cut short, as happens when its disk is full. Make room, and ${advice}.`);
  }
}

/** Looks at Pulumi's .bak, its backups of finished updates, and the copies that killed runs have left. */
async function newestCompleteCopy(path: string): Promise<string | undefined> {
  const project = dirname(path);
  const backups = join(project, '..', '..', 'backups', basename(project), basename(path, '.json'));
  const candidates = [
    ...(await filesIn(project)).filter((file) => file.startsWith(`${path}.`) && /\.(bak|copy)$/.test(file)),
    ...(await filesIn(backups)).filter((file) => file.endsWith('.json')),
  ];
  const dated = await Promise.all(candidates.map(async (file) => ({ file, time: (await stat(file)).mtimeMs })));
  for (const { file } of dated.sort((a, b) => b.time - a.time)) {
    if (!isTruncated(await textOf(file))) return file;
  }
  return undefined;
}

/** On a full disk Pulumi leaves an empty lock file, which then fails every operation on the stack. */
export async function removeEmptyLocks({ workspace: { stateFolder, project }, name }: StackRef): Promise<void> {
  if (stateFolder === undefined) return;
  for (const file of await filesIn(join(stateFolder, '.pulumi', 'locks', 'organization', project, name))) {
    if ((await textOf(file)) === '') await rm(file, { force: true });
  }
}

function isTruncated(text = '{}'): boolean {
  try {
    JSON.parse(text);
    return false;
  } catch {
    return true;
  }
}

function textOf(path: string): Promise<string | undefined> {
  return readFile(path, 'utf8').catch(ignoreMissing);
}
