import { write } from '../../shared/files.ts';
import type { Authority } from '../config/schema.ts';

/** As in Talos, the files in this folder are generated from the configuration at each boot. */
export const secretsFolder = '/run/talos/secrets';

export function writeAuthority(path: string, { crt, key }: Authority): void {
  write(`${path}.crt`, crt);
  if (key) write(`${path}.key`, key);
}
