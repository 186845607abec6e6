// Boots the VMs of the stand-in for Proxmox as hosts of the lab.
import { Leases, type CloudInit, type Guest, type Machines } from '../stand-ins/proxmox/machines.ts';
import { bootVm, defaultUser, disabledRoot, eraseVm, rootUser, type Instance, type Vm } from './vm.ts';

const hostOf = (disk: string): string => `vm${disk}`;

function instanceOf({ instanceId, hostName, user = 'debian', keys }: CloudInit): Instance {
  const users = user === 'root' ? [rootUser(keys)] : [defaultUser(user, keys), disabledRoot(user, keys)];
  return { id: instanceId, hostName, users };
}

function vmOf(guest: Guest, leases: Leases): Vm {
  const { system, uuid, mac, onLan, cloudInit } = guest;
  const { ip6, gw6 } = cloudInit?.ipconfig ?? {};
  return {
    card: { mac, bridge: onLan ? 'br0' : '', ...leases.configure(guest), ip6: ip6?.includes('/') ? ip6 : '', gw6 },
    uuid,
    talos: system.kind === 'talos' ? system.image : undefined,
    instance: cloudInit && instanceOf(cloudInit),
  };
}

export function labMachines(): Machines {
  const leases = new Leases();
  return {
    boot: async (guest) => bootVm(hostOf(guest.disk), vmOf(guest, leases)),
    erase: (disk) => eraseVm(hostOf(disk)),
  };
}
