import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { labFolder, runningFolder } from '../places.ts';
import { lastLines, run, startDaemon, throwIfStopped, waitUntil } from '../programs.ts';
import { createCgroup, holdsProcesses, removeCgroup } from './cgroups.ts';
import { findHolder, readLab } from './lab.ts';

export const hostsFolder = `${runningFolder}/hosts`;
// Each login attempt takes processor time from the booting hosts.
const loginPauseMs = 400;

export const existingHosts = (): string[] => (existsSync(hostsFolder) ? readdirSync(hostsFolder) : []);

export function cgroupsOf(host: string): string[] {
  const file = `${hostsFolder}/${host}/cgroups`;
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}

async function acceptsLogins(host: string): Promise<boolean> {
  try {
    await run([`${labFolder}/lab`, 'ssh', host, 'test ! -e /run/nologin']);
    return true;
  } catch {
    throwIfStopped();
    return false;
  }
}

/** Returns the ID of a process that lives as long as the host is on. */
export function boot(host: string): number {
  const { id, cgroupParents, parts } = readLab();
  const folder = `${hostsFolder}/${host}`;
  const cgroups = cgroupParents.map((parent) => `${parent}/homelab-k8s-lab-${id}-${host}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/cgroups`, cgroups.map((cgroup) => `${cgroup}\n`).join(''));
  cgroups.forEach(createCgroup);

  const holder = String(findHolder());
  const mounts = Object.entries(parts.hostMounts).map(([target, source]) => `--bind-ro=${source}:${target}`);
  const script = [`${labFolder}/hosts/boot.sh`, folder, parts.hostRoot, holder, ...mounts];
  return startDaemon(['unshare', '--net', '--mount', ...script], `${folder}/console.log`);
}

/** Boots the host unless it is on, installing it if it is new, and returns once SSH works. */
export async function powerOn(host: string): Promise<void> {
  let launcher: number | undefined;
  if (!cgroupsOf(host).some(holdsProcesses)) {
    // A host that shut itself down leaves its cgroups behind.
    await powerOff(host);
    launcher = boot(host);
  }
  const failure = (): string =>
    `${host} did not boot:\n${lastLines(readFileSync(`${hostsFolder}/${host}/console.log`, 'utf8'))}`;
  await waitUntil(
    () => {
      if (launcher && !existsSync(`/proc/${launcher}`)) throw new Error(failure());
      return acceptsLogins(host);
    },
    failure,
    loginPauseMs,
  );
}

/** Simulates a power cut. The link is deleted first, so that peers get no TCP resets from the killed processes. */
export async function powerOff(host: string): Promise<void> {
  const holder = findHolder();
  // The deletion fails when the host is off already. With the host in the ARP cache, connections would hang, not fail.
  const input = `link delete ${host}\nneighbour flush dev br0\n`;
  if (holder) spawnSync('nsenter', ['--target', String(holder), '--net', 'ip', '-force', '-batch', '-'], { input });
  await Promise.all(cgroupsOf(host).map(removeCgroup));
  rmSync(`${hostsFolder}/${host}/cgroups`, { force: true });
}

/** Reinstalls Debian. `prepare` may add files to the host's empty folder before the boot. */
export async function wipe(host: string, prepare?: (folder: string) => void): Promise<void> {
  await powerOff(host);
  await rm(`${hostsFolder}/${host}`, { recursive: true });
  prepare?.(`${hostsFolder}/${host}`);
  await powerOn(host);
}
