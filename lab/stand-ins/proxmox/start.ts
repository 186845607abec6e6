// A stand-in for Proxmox VE 9's API. It runs in the caller's process, and needs nothing but openssl.
import { privilegesTo } from './access.ts';
import { issueCertificates } from './certificates.ts';
import { Cluster, type Node, type Timing } from './cluster.ts';
import { addToken, ProxmoxHost } from './host.ts';
import type { LoggedCall } from './http.ts';
import { imaginaryMachines, type Machines } from './machines.ts';
import { GiB } from './schema/formats.ts';
import { defaultStorages, Storage, type StorageSettings } from './storage.ts';

export interface Options {
  /** Makes the hosts the nodes of one cluster with this name. Otherwise they share nothing. */
  cluster?: string;
  /** Storages that are added to `local` and `local-lvm`, or replace them. */
  storages?: Record<string, StorageSettings>;
  timing?: Partial<Timing>;
  machines?: Machines;
  /** Where each host listens; by default a free port on loopback. */
  listen?: (index: number) => { address: string; port: number };
}

export interface Proxmox<Name extends string> {
  hosts: Record<Name, ProxmoxHost>;
  /** Every request over HTTP, to any host. */
  calls: LoggedCall[];
  /** Stops the hosts, and erases their VMs. */
  stop: () => Promise<void>;
}

interface Place {
  name: string;
  address: string;
  port: number;
}

const defaultTiming: Timing = { lockTimeout: 500, diskWork: 200, statistics: 1000 };

async function makeCluster(
  places: Place[],
  options: Options,
  machines: Machines,
  calls: LoggedCall[],
): Promise<ProxmoxHost[]> {
  const cluster = new Cluster(options.cluster, { ...defaultTiming, ...options.timing }, machines);
  const { ca, certified } = await issueCertificates(places);
  const site = { cluster, ca, calls, token: addToken(cluster, 'k8s', privilegesTo.manageVms) };
  const models = Object.entries({ ...defaultStorages, ...options.storages }).map((entry) => new Storage(...entry));
  return certified.map(({ name, address, port, ...identity }) => {
    const node: Node = {
      name,
      address,
      fingerprint: identity.fingerprint,
      state: 'off',
      cpus: 16,
      memory: 64 * GiB,
      bridges: ['vmbr0', 'vmbr1'],
      storages: models.map((model) => (model.settings.shared ? model : new Storage(model.id, model.settings))),
      tasks: [],
    };
    cluster.nodes.push(node);
    return new ProxmoxHost(site, node, identity, port);
  });
}

export async function startProxmox<const Name extends string>(
  names: Name[],
  options: Options = {},
): Promise<Proxmox<Name>> {
  const { machines = imaginaryMachines(), listen = () => ({ address: '127.0.0.1', port: 0 }) } = options;
  const calls: LoggedCall[] = [];
  const places = names.map((name, index) => ({ name, ...listen(index) }));
  const groups = options.cluster ? [places] : places.map((place) => [place]);
  const hosts = (await Promise.all(groups.map((group) => makeCluster(group, options, machines, calls)))).flat();
  await Promise.all(hosts.map((host) => host.bringUp()));

  const stop = async (): Promise<void> => {
    for (const host of hosts) host.faults.clear();
    await Promise.all(hosts.map((host) => host.takeDown()));
    const volumes = hosts.flatMap(({ node }) => node.storages).flatMap((storage) => [...storage.volumes]);
    await Promise.all([...new Set(volumes)].map(({ data }) => machines.erase(data)));
  };
  return {
    hosts: Object.fromEntries(hosts.map((host) => [host.name, host])) as Record<Name, ProxmoxHost>,
    calls,
    stop,
  };
}
