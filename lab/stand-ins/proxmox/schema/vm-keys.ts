// The keys of a VM's configuration. Those given as plain `text` are stored unchecked.
import { drives, networkCard } from './devices.ts';
import { address, dnsName, ipAddress, ipConfiguration, listOf, storageId, tag, urlEncoded } from './formats.ts';
import { each, flag, integer, matching, missing, number, oneOf, required, text } from './parameters.ts';
import type { Parameter, Parameters } from './parameters.ts';
import { propertyString, withDefaultKey } from './property-strings.ts';

const numbered = (prefix: string, count: number, parameter: Parameter): Parameters =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}${index}`, parameter]));

const uuid = /[a-fA-F0-9]{8}(?:-[a-fA-F0-9]{4}){3}-[a-fA-F0-9]{12}/;

const ipconfig = propertyString({
  ip: ipConfiguration(4, 'dhcp', 'manual'),
  gw: { ...ipAddress(4), requires: 'ip' },
  ip6: ipConfiguration(6, 'dhcp', 'manual', 'auto'),
  gw6: { ...ipAddress(6), requires: 'ip6' },
});

export const vmKeys: Parameters = {
  ...each('acpi allow-ksm autostart ciupgrade freeze keephugepages kvm localtime numa onboot protection', flag),
  ...each('reboot tablet tdf template', flag),
  ...each('affinity amd-sev args audio0 cicustom cipassword ciuser hookscript hotplug intel-tdx ivshmem', text),
  ...each('rng0 searchdomain spice_enhancements startup vga watchdog', text),
  ...each('cores smp sockets vcpus', integer(1)),
  ...each('balloon migrate_speed', integer(0)),
  agent: withDefaultKey('enabled', {
    enabled: required(flag),
    ...each('freeze-fs freeze-fs-on-backup fstrim_cloned_disks guest-fsfreeze', flag),
    type: oneOf('virtio isa'),
  }),
  arch: oneOf('x86_64 aarch64'),
  bios: oneOf('seabios ovmf'),
  boot: withDefaultKey('legacy', { legacy: matching(/[acdn]{1,4}/), order: text }),
  bootdisk: matching(/(ide|sata|scsi|virtio)\d+/),
  cdrom: missing(text),
  citype: oneOf('configdrive2 nocloud opennebula'),
  cpu: withDefaultKey('cputype', {
    ...each('cputype flags guest-phys-bits hv-vendor-id level phys-bits reported-model', text),
    hidden: flag,
  }),
  cpulimit: number(0, 128),
  cpuunits: integer(1, 262144),
  description: { ...text, maxLength: 8192 },
  efidisk0: drives.efidisk,
  hugepages: oneOf('any 2 1024'),
  keyboard: oneOf('de de-ch da en-gb en-us es fi fr fr-be fr-ca fr-ch hu is it ja lt mk nl no pl pt pt-br sv sl tr'),
  lock: oneOf('backup clone create migrate rollback snapshot snapshot-delete suspending suspended'),
  machine: withDefaultKey('type', {
    type: matching(/pc|q35|(pc(-i440fx|-q35)?|virt)(-\d+(\.\d+)+)?(\+pve\d+)?(\.pxe)?/),
    viommu: oneOf('intel virtio'),
    'aw-bits': number(32, 64),
    ...each('enable-s3 enable-s4', flag),
  }),
  memory: withDefaultKey('current', { current: required(integer(16)) }),
  migrate_downtime: number(0),
  name: dnsName,
  nameserver: listOf(address),
  ostype: oneOf('other wxp w2k w2k3 w2k8 wvista win7 win8 win10 win11 l24 l26 solaris'),
  scsihw: oneOf('lsi lsi53c810 virtio-scsi-pci virtio-scsi-single megasas pvscsi'),
  shares: integer(0, 50000),
  smbios1: {
    ...propertyString({
      uuid: matching(uuid),
      base64: flag,
      ...each('family manufacturer product serial sku version', matching(/[A-Za-z0-9+/]+={0,2}/)),
    }),
    maxLength: 512,
  },
  sshkeys: urlEncoded,
  startdate: matching(/(now|\d{4}-\d{1,2}-\d{1,2}(T\d{1,2}:\d{1,2}:\d{1,2})?)/),
  tags: listOf(tag),
  tpmstate0: drives.tpmstate,
  vmgenid: matching(new RegExp(`(?:${uuid.source}|[01])`)),
  vmstatestorage: storageId,
  ...numbered(
    'hostpci',
    16,
    withDefaultKey('host', {
      ...each('host mapping mdev romfile driver device-id vendor-id sub-device-id sub-vendor-id', text),
      ...each('legacy-igd pcie rombar x-vga', flag),
    }),
  ),
  ...numbered('ide', 4, drives.ide),
  ...numbered('ipconfig', 32, ipconfig),
  ...numbered('net', 32, networkCard),
  ...numbered('numa', 8, text),
  ...numbered('parallel', 3, matching(/\/dev\/parport\d+|\/dev\/usb\/lp\d+/)),
  ...numbered('sata', 6, drives.sata),
  ...numbered('scsi', 31, drives.scsi),
  ...numbered('serial', 4, matching(/(\/dev\/.+|socket)/)),
  ...numbered('unused', 256, drives.unused),
  ...numbered('usb', 14, withDefaultKey('host', { host: text, mapping: text, usb3: flag })),
  ...numbered('virtio', 16, drives.virtio),
  ...numbered('virtiofs', 10, text),
};
