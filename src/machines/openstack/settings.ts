// OpenStack's part of the settings schema.
import type { z } from 'zod';
import * as values from '../../cluster/value-parsers.ts';
import { familyOf } from '../../system/address.ts';
import { listOf, matching, orOff, parsed, section, unexpected } from '../../system/fields.ts';
import { publicKeysSetting } from '../common.ts';

const MIB_PER_GIB = 1024;
// Room for the router, Neutron's DHCP servers and a few nodes.
const LONGEST_PREFIX = 28;

const nameOrId = parsed(matching(/^[^\n]{1,255}$/, 'a name or an ID'));

function parseIpv4(text: string): string {
  if (familyOf(values.parseIp(text)) !== 'IPv4') throw unexpected('an IPv4 address', text);
  return text;
}

function parseIpv4Range(text: string): string {
  const cidr = values.parseCidr(text.includes('/') ? text : `${parseIpv4(text)}/32`);
  if (familyOf(cidr) !== 'IPv4') throw unexpected('an IPv4 address or range', text);
  return cidr;
}

function parseSubnet(text: string): string {
  const cidr = parseIpv4Range(text);
  if (Number(cidr.split('/')[1]) > LONGEST_PREFIX) throw unexpected('a range such as 10.20.0.0/24', text);
  return cidr;
}

const shape = section({
  flavor: nameOrId.describe('By its name or ID.'),
  image: nameOrId.describe('By its name or ID: one with cloud-init, or for Talos its OpenStack image.'),
  volume: parsed((text) => Math.ceil(values.parseSize(text) / MIB_PER_GIB))
    .optional()
    .describe("Boots it from a volume of this size, which grows and never shrinks. Default: the flavor's disk."),
});

const openstackSection = section({
  cloud: nameOrId.optional().describe('Its entry in clouds.yaml. Default: OS_CLOUD, else the other OS_* variables.'),
  'external-network': nameOrId.describe('The network that has the floating IPs, by its name or ID.'),
  subnet: parsed(parseSubnet).prefault('10.20.0.0/24').describe("The cluster's own network. It cannot change."),
  nameservers: listOf(parsed(parseIpv4), 5).optional().describe("Default: the cloud's own."),
  'allow-from': listOf(parsed(parseIpv4Range), 50)
    .refine((ranges) => ranges.length > 0, "expected at least one range, which holds the runner's public address")
    .meta({
      shortForms: ['string'],
      description: "Who may reach SSH, or Talos's API, and the Kubernetes API from outside. The runner must.",
    }),
  'public-keys': publicKeysSetting,
  'admin-host': orOff(
    shape,
    'A jump host with kubectl, Helm and k9s. Without one, each node gets a floating IP. false removes it.',
  ),
});

export const keys = {
  file: { openstack: openstackSection.optional().describe('The OpenStack project that nodes are servers in.') },
  node: () => ({
    openstack: shape.optional().describe('Makes it a server on OpenStack. It then needs no address.'),
  }),
};

/** `volume` is in GiB. */
export type Shape = z.infer<typeof shape>;
export type OpenStackSettings = z.infer<typeof openstackSection>;
