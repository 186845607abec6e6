// Who may set which key of a VM.
import type { User } from '../access.ts';
import { storageOf } from '../cluster.ts';
import { badParameters, fail } from '../errors.ts';
import type { Context } from '../routes/route.ts';
import { drivesOf, isCdrom, isCloudInit, isDriveKey, isNetKey, parseNet, type Drive } from '../schema/devices.ts';
import type { Values } from '../schema/parameters.ts';
import { parseProperties } from '../schema/property-strings.ts';
import { contentOf, newDiskSize, ownerOf } from './disks.ts';

const privilegesByKey: [RegExp, ...string[]][] = [
  [/^(cores|cpu|cpulimit|cpuunits|numa\d*|smp|sockets|vcpus)$/, 'VM.Config.CPU'],
  [/^(memory|balloon|shares|allow-ksm)$/, 'VM.Config.Memory'],
  [
    /^(acpi|hotplug|kvm|machine|scsihw|smbios1|tablet|vga|watchdog|(audio|rng|serial|usb|hostpci)\d+)$/,
    'VM.Config.HWType',
  ],
  [/^(agent|autostart|bios|description|keyboard|localtime|migrate_\w+|name|onboot|ostype)$/, 'VM.Config.Options'],
  [/^(protection|reboot|startdate|startup|tags|tdf|template)$/, 'VM.Config.Options'],
  [/^freeze$/, 'VM.PowerMgmt'],
  [/^(boot|bootdisk|vmstatestorage|(unused|virtiofs)\d+)$/, 'VM.Config.Disk'],
  [/^net\d+$/, 'VM.Config.Network'],
  [/^(ci\w+|nameserver|searchdomain|sshkeys|ipconfig\d+)$/, 'VM.Config.Cloudinit', 'VM.Config.Network'],
];

function checkDevice(user: User, key: string, value: string): void {
  const [, bus] = /^(hostpci|usb|serial)\d/.exec(key) ?? [];
  if (!bus || value === 'socket' || value === 'spice') return;
  const { mapping } = parseProperties(value, 'host');
  if (!mapping) fail(`only root can set '${key}' config for ${bus === 'hostpci' ? 'non-mapped' : 'real'} devices`);
  user.check(`/mapping/${bus.replace('host', '')}/${mapping}`, 'Mapping.Use');
}

export function checkBridges(user: User, settings: Values): void {
  for (const [, value] of Object.entries(settings).filter(([key]) => isNetKey(key))) {
    const { bridge, tag } = parseNet(value);
    if (bridge) user.check(`/sdn/zones/localnetwork/${bridge}${tag ? `/${tag}` : ''}`, 'SDN.Use');
  }
}

export function checkKeys(user: User, vmid: number, settings: Values): void {
  if (user.isRoot) return;
  for (const [key, value] of Object.entries(settings).filter(([name]) => !isDriveKey(name))) {
    const [, ...anyOf] = privilegesByKey.find(([keys]) => keys.test(key)) ?? fail(`only root can set '${key}' config`);
    user.check(`/vms/${vmid}`, ...anyOf);
    if (key === 'startup') user.check('/', 'Sys.Modify');
    checkDevice(user, key, value);
  }
  checkBridges(user, settings);
}

/** Asked when a drive of an existing VM changes, but not when a VM is created. */
export function checkDriveChange(user: User, vmid: number, drive: Drive): void {
  if (isCloudInit(drive)) user.check(`/vms/${vmid}`, 'VM.Config.Cloudinit');
  user.check(`/vms/${vmid}`, isCdrom(drive) ? 'VM.Config.CDROM' : 'VM.Config.Disk');
}

export function checkVolume({ node, user }: Context, volid: string, vmid?: number): void {
  if (volid.startsWith('/')) {
    fail(user.isRoot ? 'paths are not implemented by the stand-in' : 'Only root can pass arbitrary filesystem paths.');
  }
  const storage = `/storage/${storageOf(node, volid).id}`;
  const owner = ownerOf(volid);
  if (user.may(storage, 'Datastore.Allocate')) return;
  if (owner === undefined) user.check(storage, 'Datastore.AllocateSpace', 'Datastore.Audit');
  else if (owner !== vmid) {
    user.check(storage, 'Datastore.Audit');
    user.check(`/vms/${owner}`, 'VM.Config.Disk');
  }
}

function checkImport(context: Context, key: string, drive: Drive, source: string): void {
  if (newDiskSize(drive) !== 0) {
    throw badParameters({ [key]: "'import-from' requires special syntax - use <storage ID>:0,import-from=<source>" });
  }
  const owner = ownerOf(source);
  if (owner) context.user.check(`/vms/${owner}`, 'VM.Clone');
  else checkVolume(context, source);
  if (!['images', 'import'].includes(contentOf(source))) {
    throw badParameters({
      [key]: `${source} has wrong type '${contentOf(source)}' - needs to be 'images' or 'import'`,
    });
  }
}

export function checkDrives(context: Context, vmid: number, settings: Values): void {
  for (const [key, drive] of drivesOf(settings)) {
    if (drive['import-from']) checkImport(context, key, drive, drive['import-from']);
    if (drive.file === 'none' || isCloudInit(drive)) continue;
    if (drive.file === 'cdrom') context.user.check('/', 'Sys.Console');
    else if (newDiskSize(drive) === undefined) checkVolume(context, drive.file, vmid);
    else {
      context.user.check(`/storage/${drive.file.replace(/:.*/, '')}`, 'Datastore.AllocateSpace');
      const { id, settings: storage } = storageOf(context.node, drive.file);
      if (!storage.content.includes('images')) {
        throw badParameters({ storage: `storage '${id}' does not support vm images` });
      }
    }
  }
}
