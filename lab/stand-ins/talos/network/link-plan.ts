// Computes the addresses, gateway and VIPs of the host's only link from the configuration.
import { createHash } from 'node:crypto';
import { notImplemented } from '../../shared/log.ts';
import type { Config } from '../config/load.ts';
import type { Document, LegacyInterface } from '../config/schema.ts';
import { matchesGlob } from '../machine/disk-selector.ts';
import type { Image } from '../machine/hardware.ts';
import type { Link } from './link.ts';

export interface LinkPlan {
  alias?: string;
  /** Each with its prefix length. */
  addresses: string[];
  /** The same addresses, once for each source, in ascending priority. */
  sources: { address: string; layer: 'platform' | 'operator' | 'configuration' }[];
  gateway?: string;
  vips: string[];
}

export const linkDriver = 'virtio_net';

/** Knows the few CEL expressions that Talos's documentation shows. */
function selects(expression: string, { mac }: Link): boolean {
  const text = expression
    .trim()
    .replaceAll("'", '"')
    .replace(/mac\(link\.(permanent_addr|address)\)/, `"${mac}"`)
    .replace('link.driver', `"${linkDriver}"`);
  if (text === 'true') return true;
  const [, left, right] = /^"([^"]*)"\s*==\s*"([^"]*)"$/.exec(text) ?? [];
  if (left !== undefined) return left === right;
  const [, pattern, subject = ''] = /^glob\("([^"]*)",\s*"([^"]*)"\)$/.exec(text) ?? [];
  if (pattern !== undefined) return matchesGlob(pattern, subject);
  throw notImplemented(`the link selector ${expression}`);
}

function describes({ interface: name, deviceSelector }: LegacyInterface, link: Link): boolean {
  const facts: Record<string, string> = {
    hardwareAddr: link.mac,
    permanentAddr: link.mac,
    driver: linkDriver,
    physical: 'true',
  };
  if (!deviceSelector) return name === link.name;
  return Object.entries(deviceSelector).every(([key, value]) => matchesGlob(String(value), facts[key] ?? ''));
}

const isDefault = (destination = '0.0.0.0/0'): boolean => destination === '0.0.0.0/0';
const isIPv4 = (address = ''): boolean => address.includes('.');

/** As in Talos, a document for any link ends DHCP on all the others, so a wrong link name cuts the node off. */
export function planLink(config: Config | undefined, link: Link, platform: Image['platform']): LinkPlan {
  const all = (wanted: string): Document[] => config?.documents.filter(({ kind }) => kind === wanted) ?? [];
  const alias = all('LinkAliasConfig').find(({ selector }) => selects(selector?.match ?? '', link))?.name;
  const isOurs = (name?: string): boolean => name === link.name || (name !== undefined && name === alias);
  const own = all('LinkConfig').filter(({ name }) => isOurs(name));
  const legacy = config?.machine.network.interfaces.filter((entry) => describes(entry, link)) ?? [];

  const asksForDhcp = all('DHCPv4Config').some(({ name }) => isOurs(name)) || legacy.some(({ dhcp }) => dhcp);
  const saysNothing = all('LinkConfig').length + all('DHCPv4Config').length + legacy.length === 0;
  // What cloud-init's network data gave stays beside what the configuration adds.
  const lease = asksForDhcp || saysNothing || platform !== 'metal' ? link.lease : undefined;
  const configured = [
    ...own.flatMap((document) => document.addresses.map(({ address }) => address)),
    ...legacy.flatMap((entry) => entry.addresses),
  ];
  const leased = lease?.addresses ?? [];
  const addresses = [...configured, ...leased];
  const sources: LinkPlan['sources'] = [
    ...leased.map((address) => ({ address, layer: platform === 'metal' ? 'operator' : 'platform' }) as const),
    ...configured.map((address) => ({ address, layer: 'configuration' }) as const),
  ];
  const routes = [
    ...own.flatMap((document) => document.routes.filter(({ destination }) => isDefault(destination))),
    ...legacy.flatMap((entry) => entry.routes.filter(({ network }) => isDefault(network))),
  ];
  const vips = [
    ...all('Layer2VIPConfig').flatMap((document) => (isOurs(document.link) ? [document.name] : [])),
    ...legacy.flatMap(({ vip }) => vip?.ip ?? []),
  ];
  if (![...addresses, ...vips].every(isIPv4)) throw notImplemented('IPv6');
  const gateway = routes.find((route) => isIPv4(route.gateway))?.gateway ?? lease?.gateway;
  return { alias, addresses: [...new Set(addresses)], sources, gateway, vips };
}

export function planHostname(config: Config | undefined, identity: string, fromPlatform: string | undefined): string {
  const digits = createHash('sha256').update(identity).digest().readBigUInt64BE().toString(36);
  const given = config?.documents.find(({ kind }) => kind === 'HostnameConfig')?.hostname;
  return (
    given ?? config?.machine.network.hostname ?? fromPlatform ?? `talos-${digits.slice(1, 4)}-${digits.slice(4, 7)}`
  );
}
