// Who may set which key of a VM.
import type { User } from '../access.ts';
import { storageOf } from '../cluster.ts';
import { badParameters, fail, forbidden } from '../errors.ts';
import type { Context } from '../routes/route.ts';
import { drivesOf, isCdrom, isCloudInit, isDriveKey, isNetKey, parseNet, type Drive } from '../schema/devices.ts';
import { splitList } from '../schema/formats.ts';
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

/** This check also applies to the source of a clone. */
export function checkMappings(user: User, settings: Values): void {
  if (user.isRoot) return;
  for (const [key, value] of Object.entries(settings)) {
    if (key.startsWith('virtiofs')) user.check(`/mapping/dir/${parseProperties(value, 'dirid').dirid}`, 'Mapping.Use');
    if (key === 'rng0' && parseProperties(value, 'source').source === '/dev/hwrng') {
      user.check('/mapping/hwrng', 'Mapping.Use');
    }
    const [, bus] = /^(?:host)?(pci|usb)\d/.exec(key) ?? [];
    if (!bus) continue;
    const { host, mapping } = parseProperties(value, 'host');
    if (host?.toLowerCase() === 'spice') continue;
    if (host) fail(`only root can set '${key}' config for ${bus === 'pci' ? 'non-mapped' : 'real'} devices`);
    user.check(`/mapping/${bus}/${mapping ?? fail("either 'host' or 'mapping' must be set.")}`, 'Mapping.Use');
  }
}

export function checkBridges({ cluster, user }: Context, settings: Values): void {
  for (const [, value] of Object.entries(settings).filter(([key]) => isNetKey(key))) {
    const { bridge, tag } = parseNet(value);
    if (bridge) user.check(`${cluster.networkPath(bridge)}${tag ? `/${tag}` : ''}`, 'SDN.Use');
  }
}

/** The checks that need only the names of the keys, and the bridges. */
export function checkKeys(context: Context, vmid: number, settings: Values): void {
  const { user } = context;
  if (user.isRoot) return;
  for (const key of Object.keys(settings).filter((name) => !isDriveKey(name))) {
    const [, ...anyOf] = privilegesByKey.find(([keys]) => keys.test(key)) ?? fail(`only root can set '${key}' config`);
    user.check(`/vms/${vmid}`, ...anyOf);
    if (key === 'startup') user.check('/', 'Sys.Modify');
  }
  checkBridges(context, settings);
}

export function checkDevices(user: User, settings: Values): void {
  if (user.isRoot) return;
  checkMappings(user, settings);
  for (const [key, value] of Object.entries(settings)) {
    if (key.startsWith('serial') && value !== 'socket') fail(`only root can set '${key}' config for real devices`);
    if (key.startsWith('hostpci') && parseProperties(value, 'host').romfile) {
      throw badParameters({ [key]: "only root@pam can set 'romfile' option" });
    }
  }
}

/** Only the tags that are added or removed count. */
export function checkTags({ cluster, user }: Context, before: string | undefined, after: string | undefined): void {
  const { registered, allowed } = cluster.tagPolicy;
  const [had, has] = [splitList(before), splitList(after)];
  for (const tag of [...had, ...has].filter((one) => had.includes(one) !== has.includes(one))) {
    const isFree = !registered.includes(tag) && (allowed?.includes(tag) ?? true);
    if (!isFree && !user.may('/', 'Sys.Modify')) throw forbidden(`/, Sys.Modify for modifying tag '${tag}'`);
  }
}

/** This check applies when a drive of an existing VM changes, but not when a VM is created. */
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
