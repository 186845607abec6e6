// The schema of a node, and of the jump host.
import { z } from 'zod';
import type { Role } from '../cluster/spec.ts';
import * as values from '../cluster/value-parsers.ts';
import { machineSources } from '../registry.ts';
import { isRecord } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { flag, integer, listOf, parsed, section, shorthand, verbatim, wordsIn } from '../system/fields.ts';
import { nodeKeysOfEntries, type EntryNodeKeys } from './entry-keys.ts';

const MAX_TAINTS = 100;
const MAX_GROUP_SIZE = 500;

/** A node with one of these keys needs no address. */
const ADDRESS_ASSIGNING_SOURCES = machineSources.filter(({ hasOwnNetwork }) => hasOwnNetwork).map(({ name }) => name);

const login = {
  address: parsed(values.parseAddress).describe('An IP address or a DNS name, for SSH.'),
  user: parsed(values.parseUser).optional().describe('Default: ssh-user.'),
  port: parsed(values.parsePort).prefault(22).describe('The SSH port.'),
};

const labels = z.record(z.string(), parsed(values.parseLabelValue)).superRefine((given, context) => {
  for (const key of Object.keys(given)) {
    try {
      if (values.parseLabelKey(key).startsWith('homelab-k8s/')) {
        throw new Error('this tool owns the labels under homelab-k8s/');
      }
    } catch (error) {
      context.addIssue({ code: 'custom', path: [key], message: messageOf(error) });
    }
  }
});

const networkInterface = shorthand(
  section({
    name: parsed(values.parseInterfaceName).optional().describe('Its name.'),
    mac: parsed(values.parseMac).optional().describe('Its MAC address.'),
  }),
  (name) => ({ name }),
);

const addresses = z
  .preprocess(
    (value) => (typeof value === 'string' ? wordsIn(value) : value === undefined ? value : [value].flat()),
    z.array(verbatim).min(1, 'expected an address').max(MAX_GROUP_SIZE),
  )
  .transform((texts, context) =>
    texts.map((text, index) => {
      const { data = '', error } = login.address.safeParse(text);
      for (const { message } of error?.issues ?? []) {
        context.addIssue({ code: 'custom', message, path: texts.length > 1 ? [index] : [] });
      }
      return data;
    }),
  );

const nodeKeys = {
  name: parsed(values.parseName)
    .optional()
    .describe('Default: the name that it has in the cluster or in state, else its short host name.'),
  count: integer(0, MAX_GROUP_SIZE)
    .optional()
    .describe('Makes it a group of NAME-1, NAME-2 and so on. Shrinking removes the highest.'),
  ...login,
  address: addresses.meta({
    shortForms: ['string'],
    unless: ADDRESS_ASSIGNING_SOURCES,
    description:
      'An IP address or a DNS name, for SSH; for a VM also dhcp; on OpenStack the one in the subnet. In a group it counts up, or is a list.',
  }),
  'node-ip': parsed(values.parseIp)
    .optional()
    .describe("Its address in the cluster. Default: the one on the VIP's subnet, else the one that SSH reaches."),
  interface: networkInterface
    .optional()
    .meta({ opaque: true, description: 'A name, or `{mac: …}`. Default: the one that holds node-ip.' }),
  away: flag.prefault(false).describe('True while it is off for repair: it is then not asked, and not missed.'),
  labels: labels.prefault({}).describe('Kept in step through the API. Labels that others set stay.'),
  taints: listOf(parsed(values.parseTaint), MAX_TAINTS)
    .prefault([])
    .describe('Each as `key[=value]:effect`; kept like labels.'),
};

export type NodeSettings = z.infer<z.ZodObject<typeof nodeKeys & EntryNodeKeys>>;

export function node(role: Role): z.ZodType<NodeSettings> {
  const keys = section({ ...nodeKeys, ...nodeKeysOfEntries(role) });
  return shorthand(z.preprocess(withDefaultAddress, keys), values.splitNode);
}

function withDefaultAddress(entry: unknown): unknown {
  const isAssigned = isRecord(entry) && ADDRESS_ASSIGNING_SOURCES.some((key) => entry[key]);
  return isAssigned ? { ...entry, address: entry.address ?? 'dhcp' } : entry;
}

export const jumpHost = shorthand(section(login), (text) => {
  const { name, ...rest } = values.splitNode(text);
  if (name !== undefined) throw new Error('expected [user@]address[:port], without a name');
  return rest;
});
