// The property strings of drives and network cards.
import { diskSize, macAddress } from './formats.ts';
import { each, flag, integer, matching, number, oneOf, required, text, without, words } from './parameters.ts';
import type { Parameter, Parameters, Values } from './parameters.ts';
import { parseProperties, printProperties, propertyString } from './property-strings.ts';

export type Drive = Values & { file: string };

export const isDriveKey = (key: string): boolean => /^(ide|sata|scsi|virtio|efidisk|tpmstate)\d+$/.test(key);
export const isNetKey = (key: string): boolean => /^net\d+$/.test(key);
export const isCloudInit = ({ file }: Drive): boolean => /[:/](vm-\d+-)?cloudinit(\.\w+)?$/.test(file);
export const isCdrom = (drive: Drive): boolean => drive.media === 'cdrom' || isCloudInit(drive);

export function parseDrive(value: string): Drive {
  const { volume = '', ...drive } = parseProperties(value, 'file');
  return { file: volume, ...drive };
}

export const printDrive = (drive: Values): string => printProperties(drive, 'file');

export const drivesOf = (config: Values): [string, Drive][] =>
  Object.entries(config)
    .filter(([key]) => isDriveKey(key))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, value]) => [key, parseDrive(value)]);

const volume: Parameters = {
  file: required(matching(/none|cdrom|\/.+|[a-zA-Z][\w.-]*:.+/)),
  format: oneOf('raw qcow qed qcow2 vmdk cloop'),
  'import-from': text,
  size: diskSize,
};

const limits = (unit: string, suffixes: string[]): string =>
  ['', '_rd', '_wr'].flatMap((direction) => suffixes.map((suffix) => unit + direction + suffix)).join(' ');

const disk: Parameters = {
  ...volume,
  ...each('backup detect_zeroes replicate shared snapshot', flag),
  ...each(`${limits('bps', ['', '_max_length'])} ${limits('iops', ['', '_max', '_max_length'])}`, integer()),
  ...each(limits('mbps', ['', '_max']), number()),
  aio: oneOf('native threads io_uring'),
  cache: oneOf('none writethrough writeback unsafe directsync'),
  discard: oneOf('ignore on'),
  media: oneOf('cdrom disk'),
  rerror: oneOf('ignore report stop'),
  werror: oneOf('enospc ignore report stop'),
  serial: text,
};

const drive = (parameters: Parameters): Parameter => propertyString(parameters, parseDrive);
const wwn = matching(/0x[\da-fA-F]{16}/);

export const drives = {
  ide: drive({ ...disk, ssd: flag, wwn, model: text }),
  sata: drive({ ...disk, ssd: flag, wwn }),
  scsi: drive({
    ...disk,
    ...each('iothread ro scsiblock ssd', flag),
    ...each('product vendor', text),
    queues: integer(2),
    wwn,
  }),
  virtio: drive({ ...disk, ...each('iothread ro', flag) }),
  efidisk: drive({ ...volume, efitype: oneOf('2m 4m'), 'pre-enrolled-keys': flag, 'ms-cert': text }),
  tpmstate: drive({ ...volume, version: oneOf('v1.2 v2.0') }),
  unused: drive({ file: required(text) }),
};

const models = `e1000 e1000-82540em e1000-82544gc e1000-82545em e1000e i82551 i82557b i82559er
  ne2k_isa ne2k_pci pcnet rtl8139 virtio vmxnet3`;

/** `virtio=MAC` is short for `model=virtio,macaddr=MAC`. */
export function parseNet(value: string): Values {
  const net = parseProperties(value, 'model');
  const model = words(models).find((name) => name in net);
  return model ? { ...without(net, model), model, macaddr: net[model] ?? '' } : net;
}

export const printNet = ({ model = '', macaddr = '', ...others }: Values): string =>
  printProperties({ ...others, model: `${model}=${macaddr}` }, 'model');

export const networkCard = propertyString(
  {
    model: required(oneOf(models)),
    macaddr: macAddress,
    bridge: matching(/[\w.-]+/),
    ...each('firewall link_down', flag),
    mtu: integer(1, 65520),
    queues: integer(0, 64),
    rate: number(0),
    tag: integer(1, 4094),
    trunks: matching(/\d+(-\d+)?(;\d+(-\d+)?)*/),
  },
  parseNet,
);
