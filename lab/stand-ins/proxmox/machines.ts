// What the stand-in needs of whatever boots its VMs.
import { fail } from './errors.ts';
import type { System } from './images.ts';

/** What the guest finds on its cloud-init drive. */
export interface CloudInit {
  /** Changes with any of the data, which makes cloud-init run again. */
  instanceId: string;
  hostName: string;
  user?: string;
  keys: string[];
  /** `ip`, `gw`, `ip6` and `gw6` of the first card. */
  ipconfig: Record<string, string>;
}

export interface Guest {
  /** Names the content of the boot disk, from its creation to its deletion. */
  disk: string;
  system: System;
  /** From `smbios1`. */
  uuid?: string;
  mac?: string;
  /** Whether the first card is on the only connected network: vmbr0, untagged. */
  onLan: boolean;
  cloudInit?: CloudInit;
}

export interface NetworkInterface {
  name: string;
  mac: string;
  /** Each with its prefix length, as in 10.77.0.100/24. */
  addresses: string[];
}

export interface Machine {
  isOn: () => boolean;
  shutDown: () => Promise<void>;
  pullPlug: () => Promise<void>;
  /** Undefined until the guest has booted. */
  interfaces: () => Promise<NetworkInterface[] | undefined>;
}

export interface Machines {
  /** Resolves as soon as the VM is powered on, long before the guest is up. */
  boot: (guest: Guest) => Promise<Machine>;
  erase: (disk: string) => Promise<void>;
}

/** The LAN's DHCP server, which remembers every card. */
export class Leases {
  private readonly cards: string[] = [];

  /** The guest's IPv4 address and gateway, static or leased. */
  configure({ cloudInit, mac, onLan }: Guest): { ip?: string; gw?: string } {
    const { ip, gw } = cloudInit?.ipconfig ?? {};
    if (ip !== 'dhcp') return ip === 'manual' ? {} : { ip, gw };
    if (!onLan || !mac) return {};
    if (!this.cards.includes(mac)) this.cards.push(mac);
    const host = 100 + this.cards.indexOf(mac);
    return host < 255 ? { ip: `10.77.0.${host}/24`, gw: '10.77.0.1' } : fail('the LAN has no lease left');
  }
}

export function imaginaryMachine(interfaces?: NetworkInterface[]): Machine {
  let on = true;
  const turnOff = (): Promise<void> => {
    on = false;
    return Promise.resolve();
  };
  return { isOn: () => on, shutDown: turnOff, pullPlug: turnOff, interfaces: () => Promise.resolve(interfaces) };
}

/** Boots nothing, but reports the addresses that a guest would have. */
export function imaginaryMachines(): Machines {
  const leases = new Leases();
  const boot = (guest: Guest): Promise<Machine> => {
    const { ip } = leases.configure(guest);
    const loopback = { name: 'lo', mac: '00:00:00:00:00:00', addresses: ['127.0.0.1/8', '::1/128'] };
    const cards = guest.mac ? [{ name: 'eth0', mac: guest.mac, addresses: ip ? [ip] : [] }] : [];
    return Promise.resolve(imaginaryMachine([loopback, ...cards]));
  };
  return { boot, erase: () => Promise.resolve() };
}
