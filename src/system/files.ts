import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, statfs, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { hasCode } from './errors.ts';

/** Whether `path` is `folder` or lies in it, judged by the paths alone. */
export function isWithin(folder: string, path: string): boolean {
  return relative(folder, path).split(sep)[0] !== '..';
}

/** `make` builds the file or folder under a temporary name, so that `path` is never seen incomplete. */
export async function makeAtomically(path: string, make: (draft: string) => Promise<unknown>): Promise<void> {
  const draft = `${path}.${randomUUID()}.draft`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await make(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Writes a file that only its owner can read, whatever the mode of the file it replaces. */
export async function writePrivateFile(path: string, text: string): Promise<void> {
  await makeAtomically(path, (draft) => writeFile(draft, text, { mode: 0o600 }));
}

export async function makeLink(target: string, path: string): Promise<void> {
  await makeAtomically(path, (draft) => symlink(target, draft));
}

/** The paths of a folder's entries. A folder that does not exist has none. */
export async function filesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(ignoreMissing))?.map((name) => join(folder, name)) ?? [];
}

export function ignoreMissing(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
  return undefined;
}

/** Linux's numbers for NFS, CIFS, SMB2, Ceph and FUSE. */
const NETWORK_FILE_SYSTEMS = [0x6969, 0xff534d42, 0xfe534d42, 0x00c36400, 0x65735546];

/** False for a folder that does not exist. */
export function isOnLocalDisk(folder: string): Promise<boolean> {
  return statfs(folder).then(
    ({ type }) => !NETWORK_FILE_SYSTEMS.includes(type),
    () => false,
  );
}
