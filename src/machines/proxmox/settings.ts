// Proxmox's part of the settings schema.
import { z } from 'zod';
import { proxmoxAddOnKeys } from '../../addons/proxmox.ts';
import * as values from '../../cluster/value-parsers.ts';
import {
  embedded,
  flag,
  integer,
  listOf,
  matching,
  optionalSecret,
  options,
  orOff,
  parsed,
  section,
  switched,
  unexpected,
} from '../../system/fields.ts';
import { proxmoxToken } from '../../system/proxmox-token.ts';
import { publicKeysSetting } from '../common.ts';

export const DEFAULTS = {
  cores: 2,
  memory: 4096,
  disk: 32 * 1024,
  'start-on-boot': true,
  storage: 'local-lvm',
  'image-storage': 'local',
  bridge: 'vmbr0',
};

const OWNED_KEYS =
  /^(vmid|name|description|cores|memory|scsi0|ide2|net0|ipconfig0|nameserver|sshkeys|ciuser|onboot|agent|pool|smbios1)$/;
/** Proxmox accepts these keys in the same calls, but they are commands and not settings. */
const COMMAND_KEYS = /^(archive|delete|digest|force|lock|revert|skiplock|start|template|unique)$/;

const vmId = integer(100, 999_999_999);
const identifier = parsed(matching(/^[a-zA-Z][\w.-]*$/, "a name as Proxmox's own pages show it"));
const digest = (bits: number): z.ZodType<string> =>
  parsed((text) =>
    matching(new RegExp(`^[0-9a-f]{${bits / 4}}$`), `${bits / 4} hexadecimal digits`)(text.toLowerCase()),
  );

function parseUrl(text: string): string {
  const written = text.includes('://') ? text : `https://${/:\d+(\/|$)/.test(text) ? text : `${text}:8006`}`;
  if (!/^https:\/\/[^\s/@]+(\/(api2\/json\/?|#.*)?)?$/i.test(written) || !URL.canParse(written)) {
    throw unexpected('a URL such as https://192.0.2.2:8006', text.replace(/^([^/]*\/\/).*@/, '$1…@'));
  }
  return new URL(written).origin;
}

function parseFingerprint(text: string): string {
  const digits = text.replace(/^sha256 fingerprint=|:/gi, '').toUpperCase();
  if (!/^[0-9A-F]{64}$/.test(digits)) throw unexpected('a SHA-256 fingerprint, such as AB:CD:…', text);
  return digits.replace(/..(?!$)/g, '$&:');
}

const image = section({
  url: parsed(
    matching(/^https?:\/\/\S+(?<!\.(xz|gz|zst|bz2|zip|iso))$/, 'the URL of a disk image that is not compressed'),
  ).describe('Where Proxmox downloads it.'),
  sha256: digest(256).optional().describe('Its digest.'),
  sha512: digest(512).optional().describe('Or this one.'),
}).refine(({ sha256, sha512 }) => sha256 ?? sha512, 'expected sha256 or sha512, so that the download can be checked');

const config = z
  .preprocess(embedded, z.record(z.string(), z.preprocess(switched, z.union([z.string(), z.number(), z.boolean()]))))
  .superRefine((given, context) => {
    for (const key of Object.keys(given)) {
      const reject = (message: string): void => context.addIssue({ code: 'custom', path: [key], message });
      if (OWNED_KEYS.test(key)) reject('this tool sets that key; use its own settings');
      if (COMMAND_KEYS.test(key)) reject('is an order to Proxmox, not a setting of a VM');
    }
  });

/** These keys may be set in the defaults, on a host, on a group and on a node. The most specific value wins. */
const profileKeys = {
  image: image.optional().describe('A cloud image, which Proxmox downloads once for each storage.'),
  template: vmId.optional().describe('In its place, the ID of a template to clone.'),
  cores: integer(1, 512).optional().describe(`Default: ${DEFAULTS.cores}.`),
  memory: parsed(values.parseSize)
    .optional()
    .describe(`Default: ${values.formatSize(DEFAULTS.memory)}.`),
  disk: parsed(values.parseSize)
    .optional()
    .describe(`It grows, and never shrinks. Default: at least ${values.formatSize(DEFAULTS.disk)}.`),
  storage: identifier.optional().describe(`For the disks. Default: ${DEFAULTS.storage}.`),
  'image-storage': identifier.optional().describe(`For the image. Default: ${DEFAULTS['image-storage']}.`),
  overcommit: flag.optional().describe('true lets the disks add up to more than the storage has free.'),
  bridge: identifier.optional().describe(`Default: ${DEFAULTS.bridge}.`),
  vlan: integer(1, 4094).optional().describe("The network card's VLAN tag."),
  subnet: parsed(values.parseCidr).optional().describe('The network of static addresses.'),
  gateway: parsed(values.parseIp).optional().describe('Its router.'),
  nameservers: listOf(parsed(values.parseIp), 3).optional().describe("Default: Proxmox's own."),
  'public-keys': publicKeysSetting,
  agent: flag
    .optional()
    .describe('Whether the image has the QEMU guest agent. Default: true on Talos, and for dhcp, which needs it.'),
  'start-on-boot': flag.optional().describe('Whether Proxmox starts it as the host boots. Default: true.'),
  config: config.optional().describe("Proxmox's own keys of a VM: more disks, network cards, PCI devices."),
};

/** Marks keys that proxmox.defaults has too, so that the settings reference describes them only there. */
const asRepeated = <Shape extends Record<string, z.ZodType>>(shape: Shape): Shape =>
  Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, schema.meta({ repeated: true })])) as Shape;

const host = section({
  url: parsed(parseUrl).describe('Its API, such as https://192.0.2.2:8006.'),
  token: optionalSecret('Default: proxmox-api-token.', proxmoxToken),
  ca: parsed(values.parseCertificate)
    .optional()
    .describe('The authority of its certificate: /etc/pve/pve-root-ca.pem. Default: the public ones.'),
  fingerprint: parsed(parseFingerprint).optional().describe("In its place, its certificate's SHA-256."),
  insecure: flag.optional().describe('true sends the token without checking the certificate.'),
  region: parsed(values.parseLabelValue)
    .optional()
    .describe("For the cloud controller; the same on a cluster's hosts. Default: its name."),
  'cloud-controller-token': optionalSecret('Default: proxmox.cloud-controller.token.', proxmoxToken),
  'csi-token': optionalSecret('Default: proxmox.csi.token.', proxmoxToken),
  ...asRepeated(profileKeys),
});

const profile = section(profileKeys);

const proxmoxKeys = {
  hosts: z
    .preprocess(embedded, z.record(z.string(), host))
    .refine((hosts) => Object.keys(hosts).length > 0, 'expected at least one host')
    .describe('Each Proxmox node under its name, clustered or separate. It may have any key of defaults.'),
  defaults: profile.prefault({}).describe('For every VM that this tool makes.'),
};

const vmSettings = orOff(
  options({
    host: listOf(identifier, 100).optional().describe('The hosts to make it on, taken in turn. Default: all.'),
    existing: vmId.optional().describe('The ID of a VM that something else made. It is only ever powered on.'),
    'vm-id': vmId.optional().describe('Counts up in a group. Default: a free one, which is then kept.'),
    mac: parsed(values.parseMac)
      .optional()
      .describe("Counts up in a group. Default: Proxmox's choice, which is then kept."),
    ...asRepeated(profileKeys),
  }),
  'Makes it a VM; it may have any key of proxmox.defaults. Default: true for a group, once there are hosts.',
);

export const keys = {
  credentials: {
    'proxmox-api-token': optionalSecret(
      'As USER@REALM!NAME=SECRET, for each Proxmox host that has no token of its own.',
      proxmoxToken,
    ),
  },
  file: {
    proxmox: section({ ...proxmoxKeys, ...proxmoxAddOnKeys })
      .optional()
      .describe('The Proxmox VE hosts that nodes are VMs on.'),
  },
  node: () => ({ proxmox: vmSettings }),
};

export type Profile = z.infer<typeof profile>;
export type HostSettings = z.infer<typeof host>;
export type VmSettings = NonNullable<z.infer<typeof vmSettings>>;
export type ProxmoxSettings = z.infer<z.ZodObject<typeof proxmoxKeys>>;
