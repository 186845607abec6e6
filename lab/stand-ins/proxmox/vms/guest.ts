// What a VM's configuration means to the system on its disk.
import { createHash } from 'node:crypto';
import { findVolume } from '../cluster.ts';
import type { System } from '../images.ts';
import type { CloudInit, Guest } from '../machines.ts';
import { drivesOf, isCloudInit, parseNet } from '../schema/devices.ts';
import type { Values } from '../schema/parameters.ts';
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

/** Debian 12's cloud kernel has no driver for LSI controllers, nor for AHCI, where q35 puts its IDE drives too. */
function hasDriver({ kind }: System, { machine = '', scsihw = 'lsi' }: Values, drive: string): boolean {
  if (kind === 'talos') return true;
  if (drive.startsWith('scsi')) return !scsihw.startsWith('lsi');
  return !drive.startsWith('sata') && !(drive.startsWith('ide') && machine.includes('q35'));
}

function runsOnCpu(system: System, { cpu = 'kvm64' }: Values): boolean {
  const { cputype = 'kvm64' } = parseProperties(cpu, 'cputype');
  const level = /^(kvm|qemu)64$/.test(cputype) ? 1 : Number(/^x86-64-v(\d)/.exec(cputype)?.[1] ?? 4);
  return level >= (system.kind === 'talos' ? 2 : (system.cpuLevel ?? 1));
}

/** Undefined if no disk in the boot order holds a system that runs on the VM's processor. */
export function guestOf(vm: Vm): Guest | undefined {
  const disk = vm.bootDisks.map(({ file }) => findVolume(vm.node, file)).find((volume) => volume?.system);
  if (!disk?.system || !runsOnCpu(disk.system, vm.config)) return undefined;
  const [cloudInitDrive] = drivesOf(vm.config).find(([, drive]) => isCloudInit(drive)) ?? [];
  const { macaddr, bridge, tag, link_down } = parseNet(vm.config.net0 ?? '');
  const mac = macaddr?.toLowerCase();
  return {
    disk: disk.data,
    system: disk.system,
    uuid: parseProperties(vm.config.smbios1 ?? '').uuid,
    mac,
    onLan: bridge === 'vmbr0' && !tag && link_down !== '1',
    cloudInit: cloudInitDrive && hasDriver(disk.system, vm.config, cloudInitDrive) ? cloudInitOf(vm, mac) : undefined,
  };
}
