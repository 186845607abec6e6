// Reads what the planner needs to know about a Talos node. Nothing here changes the node.
import type { DiskUse } from '../../cluster/host-warnings.ts';
import { canonical, withoutPrefix } from '../../system/address.ts';
import { messageOf } from '../../system/errors.ts';
import { parseDocuments, textAt, type Document } from './config-documents.ts';
import { markerIn } from './annotations.ts';
import type { NodeApi } from './node-api.ts';
import { readVolumeFaults } from './volumes.ts';

const DISK_USE_TIMEOUT_MS = 10_000;
const BOOT_LOG_LINES = 8;

export interface Disk {
  readonly dev_path: string;
  readonly size: number;
  readonly pretty_size: string;
  readonly readonly: boolean;
  readonly cdrom: boolean;
  readonly model?: string;
  readonly serial?: string;
  readonly symlinks?: readonly string[];
}

export interface Link {
  readonly name: string;
  /** Only physical links have one. */
  readonly mac: string | undefined;
  readonly cidrs: readonly string[];
}

/** The system that a node has booted. */
export interface Image {
  readonly version: string;
  readonly platform: string;
  readonly secureBoot: boolean;
  /** Only images from the Image Factory have a schematic. */
  readonly schematic: string | undefined;
  readonly extensions: readonly string[];
}

export interface Configured {
  /** The configuration in use, and the one that the next boot will use. */
  readonly active: readonly Document[];
  readonly persistent: readonly Document[];
  readonly staticAddresses: readonly string[];
  /** Set while the node has not finished booting. The fields below are then meaningless. */
  readonly bootLog?: string;
  readonly running: boolean;
  readonly hasEtcdData: boolean;
  /** Undefined if it could not be read. */
  readonly diskUse: readonly DiskUse[] | undefined;
  readonly volumeFaults: readonly string[];
}

type Configs = Pick<Configured, 'active' | 'persistent'>;

export interface Inspection {
  readonly image: Image;
  readonly hostName: string;
  readonly uuid: string;
  readonly links: readonly Link[];
  readonly disks: readonly Disk[];
  /** Undefined while the node runs from an ISO or the network. */
  readonly systemDisk: string | undefined;
  /** Undefined in maintenance mode. */
  readonly configured: Configured | undefined;
}

export async function inspect(api: NodeApi, configured: Promise<Configured> | undefined): Promise<Inspection> {
  const [image, links, hostName, system, disks, systemDisk, config] = await Promise.all([
    readImage(api),
    readLinks(api),
    api.one<{ hostname: string }>('HostnameStatuses.net', 'network'),
    api.one<{ uuid?: string }>('SystemInformations.hardware', 'hardware'),
    configured ? [] : api.list<Disk>('Disks.block'),
    api.one<{ devPath: string }>('SystemDisks.block'),
    configured,
  ]);
  // Some boards all report the same placeholder UUID.
  const uuid = /^(0{8}|03000200|f{8})-/i.test(system?.uuid ?? '') ? '' : (system?.uuid ?? '');
  return {
    image,
    links,
    uuid,
    hostName: hostName?.hostname ?? '',
    configured: config,
    disks: disks.map(({ spec }) => spec),
    systemDisk: systemDisk?.devPath,
  };
}

export async function readImage(api: NodeApi): Promise<Image> {
  const [version, platform, security, extensions] = await Promise.all([
    api.one<{ version: string }>('Versions.runtime'),
    api.one<{ platform: string }>('PlatformMetadatas'),
    api.one<{ secureBoot: boolean }>('SecurityStates'),
    api.list<{ metadata: { name: string; version: string } }>('ExtensionStatuses.runtime'),
  ]);
  if (!version || !platform || !security) throw new Error('it is still booting');
  const loaded = extensions.map(({ spec }) => spec.metadata);
  return {
    version: version.version,
    platform: platform.platform,
    secureBoot: security.secureBoot,
    schematic: loaded.find(({ name }) => name === 'schematic')?.version,
    extensions: loaded
      .filter(({ name }) => !['schematic', 'modules.dep'].includes(name))
      .map(({ name }) => `siderolabs/${name}`),
  };
}

async function readLinks(api: NodeApi): Promise<Link[]> {
  const [links, addresses] = await Promise.all([
    api.list<{ kind: string; permanentAddr?: string }>('LinkStatuses.net', 'network'),
    api.list<{ address: string; linkName: string; scope: string }>('AddressStatuses.net', 'network'),
  ]);
  return links.map(({ id, spec: { kind, permanentAddr } }) => ({
    name: id,
    mac: kind === '' && permanentAddr ? permanentAddr : undefined,
    cidrs: addresses
      .filter(({ spec }) => spec.linkName === id && spec.scope === 'global')
      .map(({ spec: { address } }) => address.replace(/^[^/]+/, canonical(withoutPrefix(address)))),
  }));
}

export async function readConfigs(api: NodeApi): Promise<Configs> {
  const configs = await api.list<string>('MachineConfigs.config', 'config');
  const textOf = (wanted: string): string | undefined => configs.find(({ id }) => id === wanted)?.spec;
  const active = textOf('v1alpha1');
  if (active === undefined) throw new Error('it is still booting');
  return { active: parseDocuments(active), persistent: parseDocuments(textOf('persistent') ?? active) };
}

export async function runningServices(api: NodeApi): Promise<string[]> {
  const services = await api.list<{ running: boolean }>('Services.v1alpha1');
  return services.flatMap(({ id, spec }) => (spec.running ? id : []));
}

/** The data partition is mounted before the container runtime starts, and etcd and all pods run in that runtime. */
export const hasBooted = (services: readonly string[]): boolean => services.includes('cri');

export const isControlPlane = (config: readonly Document[]): boolean => textAt(config, 'machine', 'type') !== 'worker';

export async function readConfigured(api: NodeApi, configs: Configs): Promise<Configured> {
  const [services, staticAddresses] = await Promise.all([runningServices(api), readStaticAddresses(api)]);
  const known = { ...configs, staticAddresses };
  if (!hasBooted(services)) {
    const { stage = 'booting' } = (await api.one<{ stage: string }>('MachineStatuses.runtime')) ?? {};
    if (stage !== 'booting') throw new Error(`it is ${stage}, and its container runtime is down`);
    // A node that this tool did not set up can only be adopted, and adoption needs it to have booted.
    if (!markerIn(configs.active)) throw new Error('it is still booting');
    const bootLog = await readBootLog(api);
    return { ...known, bootLog, running: false, hasEtcdData: false, diskUse: [], volumeFaults: [] };
  }
  const [hasEtcdData, diskUse, volumeFaults] = await Promise.all([
    isControlPlane(configs.active) && holdsEtcdData(api),
    readDiskUse(api),
    readVolumeFaults(api, configs.active),
  ]);
  return { ...known, running: services.includes('kubelet'), hasEtcdData, diskUse, volumeFaults };
}

/**
 * The addresses that come only from the configuration. This namespace lists an address once for each source, and the
 * other sources survive a wipe: DHCP, cloud-init and the kernel's arguments.
 */
async function readStaticAddresses(api: NodeApi): Promise<string[]> {
  const specs = await api.list<{ address: string; layer: string }>('AddressSpecs.net', 'network-config');
  const addresses = specs.map(({ spec }) => ({ ip: canonical(withoutPrefix(spec.address)), layer: spec.layer }));
  const lasting = addresses.filter(({ layer }) => layer !== 'configuration').map(({ ip }) => ip);
  return addresses.map(({ ip }) => ip).filter((ip) => !lasting.includes(ip));
}

/** The last kernel log line of the latest boot task, and the lines after it, which hold the error if there is one. */
export async function readBootLog(api: NodeApi): Promise<string> {
  const lines = (await api.text(['dmesg']).catch(() => '')).trim().split('\n');
  const task = lines.findLastIndex((line) => line.includes('[talos] task '));
  const shown = task < 0 ? lines.slice(-BOOT_LOG_LINES) : lines.slice(task, task + BOOT_LOG_LINES);
  return shown.map((line) => line.slice(0, 400)).join('\n');
}

/** Talos measures every mount, those of pods too, and hangs on an NFS server that is off. */
async function readDiskUse(api: NodeApi): Promise<DiskUse[] | undefined> {
  const mounts = await api.query('Mounts', {}, DISK_USE_TIMEOUT_MS).catch(() => undefined);
  return mounts
    ?.filter(({ mountedOn, size }) => /^\/var(\/mnt\/[^/]+)?$/.test(mountedOn) && size !== '0')
    .map(({ mountedOn, size, available }) => ({
      mount: mountedOn,
      percent: Math.floor(100 - (100 * Number(available)) / Number(size)),
    }));
}

function holdsEtcdData(api: NodeApi): Promise<boolean> {
  return api.query('List', { path: '/var/lib/etcd/member' }).then(
    () => true,
    (error: unknown) => {
      if (!messageOf(error).includes('no such file or directory')) throw error;
      return false;
    },
  );
}
