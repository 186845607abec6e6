// Boots a VM, of Proxmox or of OpenStack, as a host of the lab.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { labFolder } from '../places.ts';
import { kill, lastLines, run } from '../programs.ts';
import type { Machine, NetworkInterface } from '../stand-ins/proxmox/machines.ts';
import type { Image } from '../stand-ins/talos/machine/hardware.ts';
import { boot, hostsFolder, powerOff } from './host.ts';
import { runsTalos, writeDiskImage } from './talos.ts';

export interface User {
  name: string;
  shell: string;
  /** Lines of sudoers, without the name. */
  sudo: string[];
  /** Lines of authorized_keys. */
  keys: string[];
}

/** What cloud-init sets up, once for each ID. */
export interface Instance {
  id: string;
  hostName: string;
  fqdn?: string;
  users: User[];
}

export interface Vm {
  /** Without a bridge, its cable leads nowhere. Addresses have their prefix length. */
  card: { mac?: string; bridge?: string; ip?: string; gw?: string; ip6?: string; gw6?: string };
  /** From SMBIOS. On KVM, systemd makes the machine ID of it. */
  uuid?: string;
  /** Installed on the disk instead of Debian. */
  talos?: Image;
  instance?: Instance;
}

const powerButton = 38; // SIGRTMIN+4
// systemd would wait 90 s more for pods that ignore its signal.
const shutdownGrace = 5000;

const quoted = (value = ''): string => `'${value.replaceAll("'", "'\\''")}'`;

export function defaultUser(name: string, keys: string[]): User {
  return { name, shell: '/bin/bash', sudo: ['ALL=(ALL) NOPASSWD:ALL'], keys };
}

export const rootUser = (keys: string[]): User => ({ name: 'root', shell: '/bin/bash', sudo: [], keys });

/** A root account whose keys only print a request to log in as `user`. */
export function disabledRoot(user: string, keys: string[]): User {
  const refusal = `echo 'Please login as the user \\"${user}\\" rather than the user \\"root\\".';exit 142`;
  return rootUser(keys.filter(Boolean).map((key) => `restrict,command="${refusal}" ${key}`));
}

function bootScript({ card: { mac, bridge, ip, gw, ip6, gw6 }, uuid, instance }: Vm): string {
  const names = { uuid, instance_id: instance?.id, host_name: instance?.hostName, fqdn: instance?.fqdn };
  const users = (instance?.users ?? []).flatMap(({ name, shell, sudo, keys }) => [
    name,
    shell,
    sudo.join('\n'),
    keys.join('\n'),
  ]);
  return [
    ...Object.entries({ mac, bridge, ip, gw, ip6, gw6, ...names }).map(([name, value]) => `${name}=${quoted(value)}`),
    `users=(${users.map(quoted).join(' ')})`,
    `. ${quoted(`${labFolder}/hosts/cloud-image.sh`)}\n`,
  ].join('\n');
}

async function childOf(parent: number | undefined, name: string): Promise<number | undefined> {
  if (!parent) return undefined;
  const found = await run(['pgrep', '--oldest', '--exact', '--parent', String(parent), name]).catch(() => '');
  return Number(found) || undefined;
}

interface Link {
  ifname: string;
  address?: string;
  addr_info: { local: string; prefixlen: number }[];
}

export class VmHost implements Machine {
  private readonly host: string;
  private readonly launcher: number;
  private unplugged = false;

  constructor(host: string) {
    this.host = host;
    this.launcher = boot(host);
  }

  isOn(): boolean {
    return !this.unplugged && existsSync(`/proc/${this.launcher}`);
  }

  async shutDown(): Promise<void> {
    const init = await this.init();
    if (init) process.kill(init, powerButton);
    const deadline = Date.now() + shutdownGrace;
    while (init && this.isOn() && Date.now() < deadline) await sleep(50);
    await this.pullPlug();
  }

  async pullPlug(): Promise<void> {
    await powerOff(this.host);
    // Just after a start, it has not yet joined the host's cgroups.
    if (this.isOn()) kill(this.launcher);
    this.unplugged = true;
  }

  async interfaces(): Promise<NetworkInterface[] | undefined> {
    // An agent starts about when logins begin.
    const json = await this.run('test -d /run/sshd && ip -json address').catch(() => undefined);
    if (!json) return undefined;
    return (JSON.parse(json) as Link[]).map(({ ifname, address = '00:00:00:00:00:00', addr_info }) => ({
      name: ifname,
      mac: address,
      addresses: addr_info.map(({ local, prefixlen }) => `${local}/${prefixlen}`),
    }));
  }

  /** Runs a shell command as root, as on the console: it needs neither the network nor a key. */
  async run(command: string): Promise<string> {
    const init = await this.init();
    if (!init) {
      const log = readFileSync(`${hostsFolder}/${this.host}/console.log`, 'utf8');
      throw new Error(`no system is running:\n${lastLines(log)}`);
    }
    const environment = ['HOME=/root', 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin'];
    return run(['nsenter', '--target', String(init), '--all', 'env', '-i', ...environment, 'bash', '-c', command]);
  }

  private async init(): Promise<number | undefined> {
    return this.isOn() ? childOf(await childOf(this.launcher, 'systemd-nspawn'), 'systemd') : undefined;
  }
}

/** Resolves as soon as the host is powered on. An existing disk is kept. */
export async function bootVm(host: string, vm: Vm): Promise<VmHost> {
  // A guest that shut itself down leaves its cgroups behind.
  await powerOff(host);
  const folder = `${hostsFolder}/${host}`;
  mkdirSync(folder, { recursive: true });
  if (vm.talos && !runsTalos(folder)) writeDiskImage(folder, vm.talos, vm.uuid);
  writeFileSync(`${folder}/vm.sh`, bootScript(vm));
  return new VmHost(host);
}

export async function eraseVm(host: string): Promise<void> {
  if (!existsSync(`${hostsFolder}/${host}`)) return;
  await powerOff(host);
  await rm(`${hostsFolder}/${host}`, { recursive: true });
}
