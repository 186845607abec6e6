// Where backups are kept: a folder or an S3 bucket.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { unique } from '../system/collections.ts';
import { ignoreMissing, makeAtomically } from '../system/files.ts';
import type { Run } from '../system/run.ts';
import type { Bucket } from '../system/s3-bucket.ts';
import type { S3Place, StatePlace } from '../system/s3.ts';

/** A key is a path relative to the folder, or to the bucket's prefix. */
export interface BackupStorage {
  locate(key: string): string;
  list(folder: string): Promise<string[]>;
  get(key: string): Promise<Buffer>;
  put(key: string, content: Buffer): Promise<void>;
  delete(key: string): Promise<void>;
}

export function folderStorage(root: string): BackupStorage {
  return {
    locate: (key) => join(root, key),
    list: async (folder) => (await readdir(join(root, folder)).catch(ignoreMissing)) ?? [],
    get: (key) => readFile(join(root, key)),
    async put(key, content) {
      await mkdir(dirname(join(root, key)), { recursive: true, mode: 0o700 });
      await makeAtomically(join(root, key), (draft) => writeFile(draft, content, { mode: 0o600, flush: true }));
    },
    delete: (key) => rm(join(root, key), { force: true }),
  };
}

export function bucketStorage(run: Run, place: S3Place | StatePlace): BackupStorage {
  let opened: Promise<Bucket> | undefined;
  // AWS's SDK is large, and most runs never need it.
  const bucket = (): Promise<Bucket> =>
    (opened ??= import('../system/s3-bucket.ts').then((module) => module.Bucket.open(run, place)));
  return {
    locate: (key) => `s3://${place.bucket}/${place.prefix}${key}`,
    list: async (folder) => (await bucket()).list(folder),
    get: async (key) => (await bucket()).get(key),
    put: async (key, content) => (await bucket()).put(key, content),
    delete: async (key) => (await bucket()).delete(key),
  };
}

/** Writes to `storage`, and also finds the files in `root`, where release 1.0.0 kept its backups. */
export function withFormerFolder(storage: BackupStorage, root: string): BackupStorage {
  const former = folderStorage(root);
  const holderOf = (key: string): BackupStorage => (key !== '' && existsSync(former.locate(key)) ? former : storage);
  return {
    locate: (key) => holderOf(key).locate(key),
    list: async (folder) => unique((await Promise.all([storage.list(folder), former.list(folder)])).flat()),
    get: (key) => holderOf(key).get(key),
    put: (key, content) => storage.put(key, content),
    delete: (key) => holderOf(key).delete(key),
  };
}
