import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';

export const read = (path: string): string => readFileSync(path, 'utf8');

export const unixTime = (time = new Date()): number => Math.floor(time.getTime() / 1000);

/** Writes atomically, because a host may lose power at any moment. */
export function write(path: string, content: string | Buffer, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.tmp`, content, { mode });
  chmodSync(`${path}.tmp`, mode);
  renameSync(`${path}.tmp`, path);
}

export function readOrCreate(path: string, create: () => string): string {
  if (!existsSync(path)) write(path, create());
  return read(path);
}

export function relink(path: string, target: string): void {
  rmSync(path, { force: true });
  symlinkSync(target, path);
}
