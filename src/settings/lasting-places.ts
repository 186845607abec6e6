// State and backups must outlive the job that writes them.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../system/files.ts';

/** Follows symbolic links, as far as the path exists. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** Why nothing can be kept in `folder`, if it lies in one of those that are emptied between jobs. */
export function objectionToFolder(folder: string, cleanedFolders: readonly string[]): string | undefined {
  const cleaned = cleanedFolders.find((one) => isWithin(realPath(one), realPath(folder)));
  if (cleaned === undefined) return undefined;
  return (
    `would lie in ${cleaned}, which is emptied between jobs. ` +
    `Give a URL, or a folder outside the checkout and the runner's temporary folder, and move there what ${folder} holds.`
  );
}
