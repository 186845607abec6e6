// Handles the requests of Nova's driver, by booting a host of the lab for each server.
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { existingHosts } from '../hosts/host.ts';
import { bootVm, eraseVm, type Vm, type VmHost } from '../hosts/vm.ts';
import { instanceOf, notImplemented, type Metadata } from './cloud-init.ts';
import type { Faults } from './faults.ts';
import { listen } from './listen.ts';
import type { Network } from './network.ts';
import { hypervisorPort } from './services.ts';

/** As recipes/openstack/system/python/nova_driver.py sends it. */
interface Server extends Metadata {
  name: string;
  /** The image's os_distro. */
  distro: string | null;
  cards: { network: string; mac: string; ip?: string; gw?: string }[];
}

interface Guest {
  name: string;
  vm: Vm;
  host?: VmHost;
}

const prefix = 'os-';
const hostOf = (id: string): string => prefix + id.slice(0, 8);

function systemOf(server: Server): Omit<Vm, 'card'> {
  if (server.distro !== 'talos') return { instance: instanceOf(server) };
  if (server.userData) throw notImplemented('user data for Talos');
  return {
    instance: { ...instanceOf(server), users: [] },
    uuid: server.id,
    talos: { version: 'v1.12.6', platform: 'openstack', extensions: [] },
  };
}

export class Hypervisor {
  private readonly guests = new Map<string, Guest>();
  private readonly faults: Faults;
  private readonly network: Network;

  constructor(faults: Faults, network: Network) {
    this.faults = faults;
    this.network = network;
  }

  /** Resolves to a function that stops the server. */
  listen(): Promise<() => Promise<void>> {
    const server = createServer((request, response) => {
      this.handle(request).then(
        () => response.end(),
        (error: unknown) => response.writeHead(500).end((error as Error).message),
      );
    });
    return listen(server, hypervisorPort);
  }

  /** The running host of a server, given by name or ID. */
  find(server: string): VmHost {
    const found = [...this.guests].find(([id, { name, host }]) => host?.isOn() && [id, name].includes(server));
    if (!found?.[1].host) throw new Error(`the server ${server} is missing, off or without a guest`);
    return found[1].host;
  }

  /** Also removes the guests that a killed scenario left behind. */
  async clear(): Promise<void> {
    await Promise.all([...this.guests.values()].flatMap(({ host }) => host?.pullPlug() ?? []));
    const hosts = existingHosts().filter((host) => host.startsWith(prefix));
    await Promise.all(hosts.map(eraseVm));
  }

  private async handle(request: IncomingMessage): Promise<void> {
    const server = (await json(request)) as Server;
    const guest = this.guests.get(server.id);
    switch (request.url) {
      case '/spawn':
        return this.spawn(server);
      case '/power-on':
        if (guest && !guest.host?.isOn()) guest.host = await bootVm(hostOf(server.id), guest.vm);
        return;
      case '/shut-down':
        return guest?.host?.shutDown();
      case '/pull-plug':
        return guest?.host?.pullPlug();
      case '/destroy':
        this.guests.delete(server.id);
        await guest?.host?.pullPlug();
        return eraseVm(hostOf(server.id));
      default:
        throw notImplemented(String(request.url));
    }
  }

  private async spawn(server: Server): Promise<void> {
    const reason = this.faults.forSpawn(server.name);
    if (reason) throw new Error(reason);
    const system = systemOf(server);
    const [card, second] = server.cards;
    if (second) throw notImplemented('a second port');
    const vm = { ...system, card: card ? { ...card, bridge: await this.network.provideBridge(card.network) } : {} };
    // Nova has only now claimed the port.
    await this.network.sync();
    this.guests.set(server.id, { name: server.name, vm, host: await bootVm(hostOf(server.id), vm) });
  }
}
