// What a VM's configuration means to the system on its disk.
import { createHash } from 'node:crypto';
import { findVolume } from '../cluster.ts';
import type { CloudInit, Guest } from '../machines.ts';
import { drivesOf, isCloudInit, parseNet } from '../schema/devices.ts';
import { parseProperties } from '../schema/property-strings.ts';
import { publicKeys } from './settings.ts';
import type { Vm } from './vm.ts';

function cloudInitOf({ id, config }: Vm, mac: string | undefined): CloudInit {
  const { name = `VM${id}`, ciuser, sshkeys, ipconfig0 } = config;
  const data = Object.entries(config).filter(([key]) => /^(ci\w+|nameserver|searchdomain|ipconfig\d+)$/.test(key));
  const keys = publicKeys(sshkeys);
  const ipconfig = parseProperties(ipconfig0 ?? '');
  return {
    instanceId: createHash('sha1')
      .update(JSON.stringify([name, keys, data.sort(), ipconfig0 && mac]))
      .digest('hex'),
    hostName: name.replace(/\..*/, ''),
    user: ciuser,
    keys,
    // Proxmox stores a gateway beside DHCP, and then writes no network configuration at all.
    ipconfig: ipconfig.ip === 'dhcp' && ipconfig.gw ? {} : ipconfig,
  };
}

/** Nothing, if no disk in the boot order holds a system. */
export function guestOf(vm: Vm): Guest | undefined {
  const disk = vm.bootDisks.map(({ file }) => findVolume(vm.node, file)).find((volume) => volume?.system);
  if (!disk?.system) return undefined;
  const { macaddr, bridge, tag, link_down } = parseNet(vm.config.net0 ?? '');
  const mac = macaddr?.toLowerCase();
  return {
    disk: disk.data,
    system: disk.system,
    uuid: parseProperties(vm.config.smbios1 ?? '').uuid,
    mac,
    onLan: bridge === 'vmbr0' && !tag && link_down !== '1',
    cloudInit: drivesOf(vm.config).some(([, drive]) => isCloudInit(drive)) ? cloudInitOf(vm, mac) : undefined,
  };
}
