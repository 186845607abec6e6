// Where backups are kept: a folder or an S3 bucket.
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../system/errors.ts';
import { makeAtomically } from '../system/files.ts';
import type { Run } from '../system/run.ts';
import { Bucket, type S3Place } from '../system/s3.ts';

/** Keys are paths within it. */
export interface Shelf {
  locate(key: string): string;
  list(folder: string): Promise<string[]>;
  get(key: string): Promise<Buffer>;
  put(key: string, content: Buffer): Promise<void>;
  delete(key: string): Promise<void>;
}

export function folderShelf(root: string): Shelf {
  return {
    locate: (key) => join(root, key),
    list: (folder) =>
      readdir(join(root, folder)).catch((error: unknown) => {
        if (!hasCode(error, 'ENOENT')) throw error;
        return [];
      }),
    get: (key) => readFile(join(root, key)),
    async put(key, content) {
      await mkdir(dirname(join(root, key)), { recursive: true, mode: 0o700 });
      await makeAtomically(join(root, key), (draft) => writeFile(draft, content, { mode: 0o600, flush: true }));
    },
    delete: (key) => rm(join(root, key), { force: true }),
  };
}

export function bucketShelf(run: Run, place: S3Place): Shelf {
  return Object.assign(new Bucket(run, place), {
    locate: (key: string) => `s3://${place.bucket}/${place.prefix}${key}`,
  });
}
