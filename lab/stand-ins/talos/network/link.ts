import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { read, write } from '../../shared/files.ts';
import { run } from '../../shared/programs.ts';
import { onChange } from '../machine/changes.ts';
import type { Image } from '../machine/hardware.ts';
import type { Machine } from '../machine/machine.ts';

interface Addressing {
  addresses: string[];
  gateway?: string;
}

/** The host's one link, as it was at boot. Its address from the lab represents a DHCP lease or cloud-init's data. */
export interface Link {
  name: string;
  index: number;
  mac: string;
  lease: Addressing;
  hostname: string;
}

interface Shown {
  ifname: string;
  ifindex: number;
  address: string;
  addr_info: { family: string; local: string; prefixlen: number }[];
}

const show = async <T>(...args: string[]): Promise<T[]> => JSON.parse(await run(['ip', '-json', ...args])) as T[];

async function showLink(): Promise<Shown> {
  const found = (await show<Shown>('address', 'show')).find(({ ifname }) => ifname === 'eth0' || ifname === 'ens18');
  if (!found) throw new Error('the machine has no network card');
  return found;
}

const addressesOf = ({ addr_info }: Shown): string[] =>
  addr_info.filter(({ family }) => family === 'inet').map(({ local, prefixlen }) => `${local}/${prefixlen}`);

async function rename(from: string, to: string): Promise<void> {
  // The lab reaches into a Talos host by its IPv6 address.
  writeFileSync(`/proc/sys/net/ipv6/conf/${from}/keep_addr_on_down`, '1');
  await run(['ip', '-batch', '-'], `link set ${from} down\nlink set ${from} name ${to}\nlink set ${to} up\n`);
}

// A host's network namespace survives a reboot. The next boot reads the link from here, and clears the leftover state.
const savedLinkFile = '/system/link.json';

export const saveLinkForNextBoot = (link: Link): void => write(savedLinkFile, JSON.stringify(link));

async function restoreLink(): Promise<Link> {
  const link = JSON.parse(read(savedLinkFile)) as Link;
  rmSync(savedLinkFile);
  const clear = 'nft flush ruleset; ip route flush proto static; ip link delete cni0; ip link delete cilium_host; true';
  await run(['sh', '-c', clear]);
  return link;
}

export async function findLink({ platform }: Image): Promise<Link> {
  if (existsSync(savedLinkFile)) return restoreLink();
  const [route] = await show<{ gateway: string }>('route', 'show', 'default');
  const shown = await showLink();
  // Only the cloud platforms turn predictable names off.
  const name = platform === 'metal' ? 'ens18' : 'eth0';
  if (shown.ifname !== name) await rename(shown.ifname, name);
  const lease = { addresses: addressesOf(shown), gateway: route?.gateway };
  return { name, index: shown.ifindex, mac: shown.address, lease, hostname: hostname() };
}

async function setAddressing(name: string, { addresses, gateway }: Addressing, kept: string[]): Promise<void> {
  const current = addressesOf(await showLink());
  const surplus = current.filter((address) => ![...addresses, ...kept].includes(address));
  const commands = [
    ...surplus.reverse().map((address) => `address delete ${address} dev ${name}`),
    ...addresses.map((address) => `address replace ${address} broadcast + dev ${name}`),
    gateway && addresses.length > 0
      ? `route replace default via ${gateway} dev ${name}`
      : 'route flush exact 0.0.0.0/0',
  ];
  await run(['ip', '-batch', '-'], `${commands.join('\n')}\n`);
}

/** Keeps the network as configured. Returns a function that applies the configuration at once. */
export async function startNetwork(machine: Machine): Promise<() => Promise<void>> {
  const setName = onChange((name: string) => run(['hostname', name]));
  const setLink = onChange((plan: Machine['network']) =>
    setAddressing(
      machine.link.name,
      plan,
      plan.vips.map((vip) => `${vip}/32`),
    ),
  );
  const apply = async (): Promise<void> => {
    await setLink(machine.network);
    await setName(machine.hostname);
  };
  await apply();
  machine.control('network', 300, apply);
  return apply;
}
