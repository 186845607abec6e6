// State and backups must outlive the job that writes them.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isWithin } from '../system/files.ts';
import { backendUrl } from './file.ts';

/** Follows symbolic links, as far as the path exists. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** Why nothing can be kept in `folder`, if it lies in one of those that are emptied between jobs. */
export function objectionsToFolder(folder: string, cleanedFolders: readonly string[]): string[] {
  const cleaned = cleanedFolders.find((one) => isWithin(realPath(one), realPath(folder)));
  if (cleaned === undefined) return [];
  return [
    `would lie in ${cleaned}, which is emptied between jobs. Give a URL, or a folder outside the checkout and ` +
      `the runner's temporary folder, and move there whatever ${folder} holds.`,
  ];
}

/** The same for a Pulumi backend, whose path may be relative to `folder`. */
export function objectionsToBackend(backend: string, folder: string, cleanedFolders: readonly string[]): string[] {
  const url = backendUrl(backend, folder);
  return url.startsWith('file:') ? objectionsToFolder(fileURLToPath(url), cleanedFolders) : [];
}
