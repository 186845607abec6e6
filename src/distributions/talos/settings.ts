// Talos's part of the settings schema.
import { parseAllDocuments, stringify } from 'yaml';
import { z } from 'zod';
import * as values from '../../cluster/value-parsers.ts';
import { isRecord } from '../../system/collections.ts';
import {
  bare,
  embeddedOrNothing,
  flag,
  listOf,
  matching,
  oneOrMany,
  optionalSecret,
  parsed,
  reporting,
  secret,
  section,
  shorthand,
  unexpected,
} from '../../system/fields.ts';
import { checkLimits, WIDE_LIMITS } from '../../system/yaml-text.ts';
import { readBundle } from './secrets.ts';
import { parseVersion, PINNED_KUBERNETES, PINNED_TALOS, talosProblem } from './versions.ts';

/** The settings keep 0o644 and 0644 as text, where Talos takes only a number. */
function withFileMode(key: unknown, value: unknown): unknown {
  const isMode = key === 'permissions' && typeof value === 'string' && /^0o?[0-7]+$/.test(value);
  return isMode ? parseInt(value.replace('o', ''), 8) : value;
}

const isEmpty = (content: unknown): boolean =>
  content === null || (typeof content === 'object' && Object.keys(content).length === 0);

/** Undefined if the text is not YAML. */
function contentsOf(text: string): unknown[] | undefined {
  try {
    checkLimits(text, WIDE_LIMITS);
    const documents = parseAllDocuments(text, { logLevel: 'silent' });
    if (documents.some(({ errors }) => errors.length > 0)) return undefined;
    return documents.map((one) => one.toJS() as unknown);
  } catch {
    // The YAML is nested too deep, or has a bad alias.
    return undefined;
  }
}

/** The text is passed on unchanged, so that Talos reads it as talosctl would. An empty patch becomes ''. */
function parsePatch(given: unknown): string {
  const text = typeof given === 'string' ? given : stringify(given, withFileMode);
  const contents = contentsOf(text);
  if (contents?.every(isEmpty)) return '';
  if (contents?.some(Array.isArray)) {
    throw new Error('is a JSON patch, which Talos refuses here; write the keys as they are to be');
  }
  if (contents?.some(isRecord)) return text;
  throw new Error('expected YAML with keys of a machine configuration; to read a file, write {file: PATH}');
}

const patches = oneOrMany(z.unknown().transform(reporting(parsePatch)), 100)
  .prefault([])
  .meta({
    opaque: true,
    shortForms: ['string', 'object'],
    description: 'Strategic merge patches of the machine configuration.',
  });

function parseDiskSize(text: string): { relation: string; mib: number } {
  const [, relation = '', size = ''] = /^([<>]=?)?\s*(.*)$/.exec(text) ?? [];
  return { relation, mib: values.parseSize(size) };
}

const text = parsed(matching(/./, 'some text'));

const installDisk = shorthand(
  section({
    path: parsed(matching(/^\/dev\/\S+$/, 'a path such as /dev/sda')).optional(),
    serial: text.optional(),
    model: text.optional(),
    size: parsed(parseDiskSize).optional(),
  }).refine((selector) => Object.keys(selector).length > 0, 'expected path, serial, model or size'),
  (path) => ({ path }),
);

function parseExtension(name: string): string {
  const full = matching(
    /^([a-z0-9-]+\/)?[a-z0-9][\w.-]*$/,
    "an extension's name, such as siderolabs/intel-ucode",
  )(name.toLowerCase());
  return full.includes('/') ? full : `siderolabs/${full}`;
}

function parseSchematic(given: unknown): string | Record<string, unknown> {
  const content = typeof given === 'string' ? embeddedOrNothing(given)?.content : given;
  if (isRecord(content) && ('customization' in content || 'overlay' in content)) return content;
  const id = typeof given === 'string' ? bare(given).toLowerCase() : '';
  if (/^[0-9a-f]{64}$/.test(id)) return id;
  throw unexpected("a schematic's ID, or its YAML", id);
}

const network = section({
  subnet: parsed(values.parseCidr).describe("The nodes' network."),
  gateway: parsed(values.parseIp).describe('Its router.'),
  nameservers: listOf(parsed(values.parseIp), 3).optional().describe("Default: Talos's own."),
});

/** A node may have these keys too. Its values override those for all nodes, and its patches come last. */
const nodeKeys = {
  'install-disk': installDisk.optional().meta({
    opaque: true,
    shortForms: ['string'],
    description:
      'A path, or any of `{serial, model, size}`: a model may hold `*`, and a size `<` or `>`. Default: the only disk.',
  }),
  extensions: listOf(parsed(parseExtension), 100)
    .optional()
    .describe('System extensions. Those that add-ons and Proxmox need are added. Default: those that the node has.'),
  schematic: z
    .unknown()
    .transform(reporting(parseSchematic))
    .optional()
    .meta({ shortForms: ['string', 'object'], description: 'In their place, an Image Factory schematic, or its ID.' }),
  'secure-boot': flag.optional().describe('Whether to install the Secure Boot image. Default: as the node has booted.'),
  network: network.optional().describe('Makes the listed addresses static. Default: DHCP.'),
  patches,
};

const talosNodeSection = section({
  ...nodeKeys,
  'first-address': parsed(values.parseAddress)
    .optional()
    .describe('Where it waits in maintenance mode, if not at its address.'),
});

const bundle = secret.refine(readBundle, 'expected the file that `talosctl gen secrets` writes');

export const talosSection = section({
  'kubernetes-version': parsed(parseVersion(PINNED_KUBERNETES))
    .optional()
    .describe(`Default: the one that the cluster runs; for a new cluster, ${PINNED_KUBERNETES}.`),
  ...nodeKeys,
  'control-planes': section({ patches }).prefault({}).describe('For control planes, after the patches for all.'),
  workers: section({ patches }).prefault({}).describe('The same, for workers.'),
  secrets: optionalSecret("The cluster's secrets.yaml, to adopt it. Default: generated, and kept in state.", bundle),
});

export const talosVersion = parsed((given) => {
  const version = parseVersion(PINNED_TALOS)(given);
  const problem = talosProblem(version);
  if (problem) throw new Error(problem);
  return version;
});

export const keys = {
  inputs: {
    'talos-version': talosVersion
      .optional()
      .describe(`The Talos release. Default: the one that the cluster runs; for a new cluster, ${PINNED_TALOS}.`),
  },
  file: { talos: talosSection.optional().describe("Talos's own configuration.") },
  node: () => ({
    talos: talosNodeSection.optional().meta({
      opaque: true,
      description:
        'Its own `install-disk`, `extensions`, `schematic`, `secure-boot`, `network` and `patches`; and `first-address`, where it waits in maintenance mode, if not at its address.',
    }),
  }),
};

export type TalosSettings = z.infer<typeof talosSection>;
export type TalosNodeSettings = z.infer<typeof talosNodeSection>;
export type DiskSelector = z.infer<typeof installDisk>;
export type StaticNetwork = z.infer<typeof network>;
