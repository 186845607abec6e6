import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, type Problem } from '../../system/errors.ts';

interface NewFile {
  readonly path: string;
  readonly content: string;
}

/** A symbolic link counts as existing, even if its target does not. */
export function existingPaths(folder: string, paths: readonly string[]): Problem[] {
  return paths.flatMap((subject) => {
    try {
      const exists = lstatSync(join(folder, subject), { throwIfNoEntry: false });
      return exists ? [{ subject, message: 'exists, and init overwrites nothing' }] : [];
    } catch (error) {
      return [{ subject, message: `cannot be written: ${messageOf(error)}` }];
    }
  });
}

/** Writes all of the files or none. */
export function writeNewFiles(folder: string, files: readonly NewFile[]): void {
  const made: string[] = [];
  try {
    for (const { path, content } of files) {
      const target = join(folder, path);
      const newFolder = mkdirSync(dirname(target), { recursive: true });
      if (newFolder) made.push(newFolder);
      writeFileSync(target, content, { flag: 'wx' });
      made.push(target);
    }
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}
