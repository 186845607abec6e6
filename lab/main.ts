// The commands of lab/lab that build, start or stop something.
import { existingHosts, powerOff, powerOn, wipe } from './hosts/host.ts';
import { findHolder, readLab, removeLab, startLab, updateHostMounts, type Parts } from './hosts/lab.ts';
import { insertIso } from './hosts/talos.ts';
import { stopPrograms } from './programs.ts';

const maxHosts = 25;

/** Lets every host finish before it reports a failure, so that nothing is still booting during a teardown. */
async function onEach(hosts: string[], action: (host: string) => Promise<void>): Promise<void> {
  const results = await Promise.allSettled([...new Set(hosts)].map(action));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}

// Loaded on demand: only building needs node_modules.
async function setup(addons: boolean): Promise<Parts> {
  return (await import('./recipes/parts.ts')).provideParts(addons);
}

async function down(): Promise<void> {
  await onEach(existingHosts(), powerOff);
  await removeLab();
}

async function up(args: string[]): Promise<void> {
  const [wanted = '5', ...extra] = args.filter((arg) => arg !== '--addons');
  if (extra.length > 0) throw new Error(`unexpected argument: ${extra.join(' ')}`);
  const count = Number(wanted);
  if (!Number.isInteger(count) || count < 1 || count > maxHosts) {
    throw new Error(`the number of hosts must be from 1 to ${maxHosts}, not ${wanted}`);
  }
  const hosts = Array.from({ length: count }, (_, index) => `h${index + 1}`);
  const wantsAddons = args.includes('--addons');
  // A running lab keeps its mirror, so it cannot gain the add-ons.
  const addons = findHolder() ? readLab().parts.addons : wantsAddons;
  if (wantsAddons && !addons) throw new Error('the lab is up without --addons; first run: lab/lab down');
  const parts = await setup(addons);
  if (findHolder()) {
    updateHostMounts(parts.hostMounts);
    await onEach(hosts, powerOn);
  } else {
    // Removes the remains of a lab that was never taken down.
    await down();
    try {
      await startLab(parts);
      await onEach(hosts, powerOn);
    } catch (error) {
      await down();
      throw error;
    }
  }
  console.error(`lab: h1 to h${count} are up at 10.77.0.11 to 10.77.0.${10 + count}`);
}

function requireExisting(hosts: string[]): string[] {
  const unknown = hosts.filter((host) => !existingHosts().includes(host));
  if (unknown.length > 0) throw new Error(`no such host: ${unknown.join(', ')}`);
  return hosts;
}

async function talos(args: string[]): Promise<void> {
  const hosts = args.filter((arg) => arg !== '--two-disks');
  const disks = args.includes('--two-disks') ? 2 : 1;
  await onEach(requireExisting(hosts), (host) => wipe(host, (folder) => insertIso(folder, disks)));
}

const commands: Record<string, (args: string[]) => Promise<unknown>> = {
  setup: () => setup(true),
  down,
  up,
  'power-off': (hosts) => onEach(requireExisting(hosts), powerOff),
  'power-on': (hosts) => onEach(requireExisting(hosts), powerOn),
  wipe: (hosts) => onEach(requireExisting(hosts), (host) => wipe(host)),
  talos,
};

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    process.exitCode = 130;
    stopPrograms();
  });
}

const [command = '', ...args] = process.argv.slice(2);
try {
  await commands[command]?.(args);
} catch (error) {
  console.error(`lab: ${(error as Error).message}`);
  process.exitCode ??= 1;
}
