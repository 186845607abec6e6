import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { kill, waitUntil } from '../programs.ts';

const mounts = '/sys/fs/cgroup';
const onlyVersion2 = existsSync(`${mounts}/cgroup.controllers`);

/** Where the hosts' cgroups go: beneath this process in each hierarchy. */
export function parentCgroups(): string[] {
  // Version 2 gives no controllers to the children of a cgroup that holds processes, except at its root.
  if (onlyVersion2) return [mounts];
  return readFileSync('/proc/self/cgroup', 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const [, controllers = '', ...path] = line.split(':');
      return `${mounts}/${controllers.replace('name=', '') || 'unified'}${path.join(':')}`;
    })
    .filter((folder) => existsSync(folder));
}

export function createCgroup(folder: string): void {
  mkdirSync(folder, { recursive: true });
  if (onlyVersion2 || !existsSync(`${folder}/cpuset.cpus`)) return;
  // A new version 1 cpuset has neither processors nor memory, and accepts no process.
  for (const file of ['cpuset.cpus', 'cpuset.mems']) {
    writeFileSync(`${folder}/${file}`, readFileSync(`${dirname(folder)}/${file}`));
  }
}

function deepestFirst(folder: string): string[] {
  const children = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [...children.flatMap((child) => deepestFirst(`${folder}/${child.name}`)), folder];
}

function processesIn(folder: string): number[] {
  return readFileSync(`${folder}/cgroup.procs`, 'utf8').split('\n').map(Number).filter(Boolean);
}

export function holdsProcesses(folder: string): boolean {
  return existsSync(folder) && deepestFirst(folder).some((cgroup) => processesIn(cgroup).length > 0);
}

function tryToRemove(folder: string): boolean {
  try {
    const cgroups = deepestFirst(folder);
    cgroups.flatMap(processesIn).forEach(kill);
    for (const cgroup of cgroups) rmdirSync(cgroup);
  } catch (error) {
    // Processes take a moment to die, and cgroups vanish while they are listed.
    if (!['EBUSY', 'ENOENT', 'ENODEV'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  return !existsSync(folder);
}

/** Kills every process in the cgroup and beneath it. */
export async function removeCgroup(folder: string): Promise<void> {
  await waitUntil(
    () => tryToRemove(folder),
    () => `processes in ${folder} do not end`,
  );
}
