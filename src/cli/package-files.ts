// Reads the files that the installed package has beside dist/.
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

export function readPackageFile(path: string): string {
  // npm installs the program as a link.
  return readFileSync(join(realpathSync(process.argv[1] ?? ''), '../..', path), 'utf8');
}
