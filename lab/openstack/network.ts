// Does the work of Neutron's agents: a bridge for each network, and a network namespace for each router.
import { writeFile } from 'node:fs/promises';
import { run } from '../programs.ts';
import { rulesetOf, type Wiring } from './firewall.ts';
import type { NeutronState, Port, Router } from './neutron-state.ts';

const ip = (command: string): Promise<string> => run(['ip', ...command.split(' ')]);
const names = async (command: string, key: string): Promise<string[]> =>
  (JSON.parse((await ip(`-json ${command}`)) || '[]') as Record<string, string>[]).map((item) => item[key] ?? '');

// The name of a link has at most 15 characters.
const bridgeOf = (network: string): string => `osnet-${network.slice(0, 8)}`;
const cableOf = ({ id }: Port): string => `osport-${id.slice(0, 8)}`;
const namespaceOf = (router: string): string => `osrouter-${router}`;
const withPrefix = ({ address, cidr }: Port): string => cidr.replace(/^[^/]+/, address);

function wiringOf({ id, snat }: Router, { ports, floatingIps }: NeutronState): Wiring | undefined {
  const owned = (kind: string): Port[] => ports.filter(({ device, owner }) => device === id && owner === kind);
  const [gateway] = owned('network:router_gateway');
  const interfaces = owned('network:router_interface');
  if (!gateway || interfaces.length === 0) return undefined;
  return { gateway, interfaces, floatingIps: floatingIps.filter(({ router }) => router === id), snat: snat === 1 };
}

const plugsOf = ({ gateway, interfaces }: Wiring): Port[] => [gateway, ...interfaces];
const layoutOf = (wiring?: Wiring): string =>
  (wiring ? plugsOf(wiring) : [])
    .map(({ id, address }) => id + address)
    .sort()
    .join();

/** The bridges have no address in the lab's own namespace, so only a router leads to them. */
export class Network {
  private readonly read: () => Promise<NeutronState>;
  private readonly rulesFile: string;
  private readonly bridges = new Set<string>();
  private readonly routers = new Map<string, { wiring: Wiring; ruleset: string }>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(read: () => Promise<NeutronState>, folder: string) {
    this.read = read;
    this.rulesFile = `${folder}/router.nft`;
  }

  /** Resolves once the network matches Neutron's state as of this call, or a later state. */
  sync(): Promise<void> {
    return this.enqueue(async () => {
      const state = await this.read();
      const wanted = new Map(state.routers.map((router) => [router.id, wiringOf(router, state)]));
      for (const [id, { wiring }] of this.routers) {
        if (layoutOf(wiring) !== layoutOf(wanted.get(id))) await this.removeRouter(id, wiring);
      }
      for (const [id, wiring] of wanted) if (wiring) await this.updateRouter(id, wiring, rulesetOf(wiring, state));
    });
  }

  provideBridge(network: string): Promise<string> {
    return this.enqueue(() => this.addBridge(network));
  }

  /** Also removes the links that a killed scenario left behind. */
  clear(): Promise<void> {
    return this.enqueue(async () => {
      for (const link of await names('link', 'ifname')) {
        if (/^os(net|port)-/.test(link)) await ip(`link delete ${link}`);
      }
      for (const name of await names('netns', 'name')) {
        if (name.startsWith('osrouter-')) await ip(`netns delete ${name}`);
      }
    });
  }

  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private async addBridge(network: string): Promise<string> {
    const bridge = bridgeOf(network);
    if (!this.bridges.has(bridge)) await ip(`link add ${bridge} up type bridge mcast_snooping 0`);
    this.bridges.add(bridge);
    return bridge;
  }

  private async addRouter(namespace: string, wiring: Wiring): Promise<void> {
    await ip(`netns add ${namespace}`);
    const settings =
      'cd /proc/sys/net/ipv4; echo 1 >ip_forward; echo 0 | tee conf/all/send_redirects conf/default/send_redirects';
    await run(['ip', 'netns', 'exec', namespace, 'sh', '-ec', settings]);
    await ip(`-n ${namespace} link set lo up`);
    for (const port of plugsOf(wiring)) {
      const outside = port === wiring.gateway;
      const [link, bridge] = outside ? ['gateway', 'br0'] : [cableOf(port), await this.addBridge(port.network)];
      const peer = `name ${link} address ${port.mac} netns ${namespace}`;
      await ip(`link add ${cableOf(port)} up master ${bridge} type veth peer ${peer}`);
      await ip(`-n ${namespace} address add ${withPrefix(port)} dev ${link}`);
      await ip(`-n ${namespace} link set ${link} up`);
    }
    await ip(`-n ${namespace} route add default via 10.77.0.1`);
  }

  private async updateRouter(id: string, wiring: Wiring, ruleset: string): Promise<void> {
    const namespace = namespaceOf(id);
    const before = this.routers.get(id);
    if (before?.ruleset === ruleset) return;
    if (!before) await this.addRouter(namespace, wiring);
    await writeFile(this.rulesFile, ruleset);
    await run(['ip', 'netns', 'exec', namespace, 'nft', '--file', this.rulesFile]);

    const had = before?.wiring.floatingIps.map(({ address }) => address) ?? [];
    const has = wiring.floatingIps.map(({ address }) => address);
    const [gone, added] = [had.filter((old) => !has.includes(old)), has.filter((fresh) => !had.includes(fresh))];
    for (const address of gone) await ip(`-n ${namespace} address delete ${address}/32 dev gateway`);
    for (const address of added) await ip(`-n ${namespace} address add ${address}/32 dev gateway`);
    this.routers.set(id, { wiring, ruleset });
    // In place of gratuitous ARP: the address may have been another router's a moment ago.
    for (const address of before ? added : [wiring.gateway.address, ...added]) {
      await ip(`neighbour flush to ${address}`);
    }
  }

  private async removeRouter(id: string, wiring: Wiring): Promise<void> {
    for (const port of plugsOf(wiring)) await ip(`link delete ${cableOf(port)}`);
    await ip(`netns delete ${namespaceOf(id)}`);
    this.routers.delete(id);
  }
}
