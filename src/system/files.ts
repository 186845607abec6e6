import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** Lets `make` build a file or folder under another name, so that `path` is never seen half-made. */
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
