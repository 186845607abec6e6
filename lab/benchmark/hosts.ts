// SSH to the lab's hosts, for the benchmark's scripts. This runs inside `lab/lab run`.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { labFolder, runningFolder } from '../places.ts';
import { run } from '../programs.ts';

export const CONTROL_PLANES = 3;

export const addressOf = (host: number): string => `10.77.0.${10 + host}`;

/** Hosts are numbered from 1. */
export const hostsUpTo = (last: number): number[] => Array.from({ length: last }, (_, index) => index + 1);

/** Runs a command as root, over one shared connection for each host. `input` is a file's path. */
export function ssh(host: number, command: string, input = '/dev/null'): Promise<string> {
  const shared = ['ControlMaster=auto', `ControlPath=${runningFolder}/bench-%h`, 'ControlPersist=5'];
  const flags = [
    '-F',
    `${labFolder}/hosts/ssh_config`,
    '-i',
    `${runningFolder}/key`,
    ...shared.map((one) => `-o${one}`),
  ];
  return run(['sh', '-c', 'exec ssh "$@" <"$0"', input, ...flags, `root@${addressOf(host)}`, command]);
}

export async function wipe(hosts: readonly number[]): Promise<void> {
  rmSync(fileURLToPath(process.env.HOMELAB_K8S_STATE_BACKEND ?? ''), { recursive: true, force: true });
  await run([`${labFolder}/lab`, 'wipe', ...hosts.map((host) => `h${host}`)]);
}
