// Boots the VMs of the stand-in for Proxmox as hosts of the lab.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { labFolder } from '../places.ts';
import { kill, lastLines, run } from '../programs.ts';
import {
  Leases,
  type Guest,
  type Machine,
  type Machines,
  type NetworkInterface,
} from '../stand-ins/proxmox/machines.ts';
import { boot, hostsFolder, powerOff } from './host.ts';
import { runsTalos, writeDiskImage } from './talos.ts';

const powerButton = 38; // SIGRTMIN+4
// systemd would wait 90 s more for pods that ignore its signal.
const shutdownGrace = 5000;

const hostOf = (disk: string): string => `vm${disk}`;
const quoted = (value = ''): string => `'${value.replaceAll("'", "'\\''")}'`;

function writeBootScript(guest: Guest, leases: Leases): void {
  const { disk, system, mac, onLan, cloudInit } = guest;
  const { ip, gw } = leases.configure(guest);
  const { ip6, gw6 } = cloudInit?.ipconfig ?? {};
  const variables = {
    ...{ mac, on_lan: onLan ? 'yes' : '', ip, gw, ip6: ip6?.includes('/') ? ip6 : '', gw6 },
    instance_id: cloudInit?.instanceId,
    host_name: cloudInit?.hostName,
    user: cloudInit?.user ?? 'debian',
    keys: cloudInit?.keys.join('\n'),
  };
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${quoted(value)}\n`);
  const folder = `${hostsFolder}/${hostOf(disk)}`;
  mkdirSync(folder, { recursive: true });
  if (system.kind === 'talos' && !runsTalos(folder)) writeDiskImage(folder, system.image, guest.uuid);
  writeFileSync(`${folder}/vm.sh`, [...lines, `. ${quoted(`${labFolder}/hosts/cloud-image.sh`)}\n`].join(''));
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

export function labMachines(): Machines {
  const leases = new Leases();
  return {
    boot: async (guest) => {
      const host = hostOf(guest.disk);
      // A guest that shut itself down leaves its cgroups behind.
      await powerOff(host);
      writeBootScript(guest, leases);
      return new VmHost(host);
    },
    erase: async (disk) => {
      const host = hostOf(disk);
      if (!existsSync(`${hostsFolder}/${host}`)) return;
      await powerOff(host);
      await rm(`${hostsFolder}/${host}`, { recursive: true });
    },
  };
}
