import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The path of one of the bundle's programs. All files of the bundle are in one folder. */
export function launcherPath(name: string): string {
  return join(dirname(fileURLToPath(import.meta.url)), `${name}.js`);
}
