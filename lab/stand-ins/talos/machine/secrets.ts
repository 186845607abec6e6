import { write } from '../../shared/files.ts';
import type { Authority } from '../config/schema.ts';

/** As in Talos, what lies here is made from the configuration at each boot. */
export const secretsFolder = '/run/talos/secrets';

export function writeAuthority(path: string, { crt, key }: Authority): void {
  write(`${path}.crt`, crt);
  if (key) write(`${path}.key`, key);
}
