// The Debian system in which OpenStack's services run, for as long as this process and the lab live.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readLab } from '../hosts/lab.ts';
import { labFolder } from '../places.ts';
import { lastLines } from '../programs.ts';

export interface System {
  /** The prefix that makes a command run inside the system. */
  inside: [string, ...string[]];
  stop: () => Promise<void>;
}

export async function startSystem(folder: string): Promise<System> {
  const { packages, cloud } = readLab().parts.openStack;
  // A scenario cannot build OpenStack, because the lab's network has no internet access.
  if (!existsSync(`${cloud}.complete`)) throw new Error('OpenStack is not built yet; run: lab/lab setup');

  const layers = `${cloud}/layer:${packages}`;
  const script = [`${labFolder}/openstack/boot.sh`, folder, layers, 'volumes'];
  const child = spawn('unshare', ['--mount', '--uts', '--ipc', '--pid', '--kill-child', ...script], {
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  let errors = '';
  child.stderr.on('data', (chunk: Buffer) => (errors += chunk.toString()));
  const ended = once(child, 'close');
  // The script has its own time limit.
  while (!existsSync(`${folder}/logs/ready`)) {
    if (await Promise.race([ended, sleep(100)])) throw new Error(`OpenStack did not start:\n${lastLines(errors)}`);
  }
  return {
    inside: ['nsenter', '--target', String(child.pid), '--mount', 'chroot', `${folder}/system/root`],
    stop: async () => {
      child.stdin.destroy();
      await ended;
    },
  };
}
