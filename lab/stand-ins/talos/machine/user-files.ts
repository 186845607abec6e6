// The boot's task for machine.files. The stand-in writes no file, but fails on the same new files as Talos does.
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Machine } from './machine.ts';
import { startSequence } from './sequences.ts';

const pauseAfterFailure = 5 * 60_000;

const mayBeCreated = (path: string): boolean =>
  path.startsWith('/var/') ||
  dirname(path) === '/etc/kubernetes/manifests' ||
  path === '/etc/cri/conf.d/20-customization.part';

/** Resolves to whether the boot goes on. After a failure the API stays up for a while, and then the machine reboots. */
export async function writeUserFiles(machine: Machine): Promise<boolean> {
  const refused = machine.config.machine.files.find(({ op, path }) => op === 'create' && !mayBeCreated(path));
  if (!refused) return true;
  console.error('[talos] task writeUserFiles (1/1): writeUserFiles failed, rebooting in 35 minutes. error:');
  console.error(`create operation not allowed outside of /var: ${JSON.stringify(refused.path)}`);
  await sleep(pauseAfterFailure);
  startSequence(machine, 'reboot');
  return false;
}
