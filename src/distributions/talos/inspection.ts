// Reads all that the plan needs to know of a Talos node, and changes nothing there.
import type { DiskUse } from '../../cluster/host-warnings.ts';
import { canonical, withoutPrefix } from '../../system/address.ts';
import { messageOf } from '../../system/errors.ts';
import { readBootLog } from './boot-log.ts';
import { parseDocuments, textAt, type Document } from './documents.ts';
import { markerIn } from './marker.ts';
import { readStaticAddresses } from './static-address.ts';
import type { NodeApi } from './talosctl.ts';
import { readVolumeFaults } from './volumes.ts';

const DISK_USE_TIMEOUT_MS = 10_000;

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
  /** Only of a physical one. */
  readonly mac: string | undefined;
  readonly cidrs: readonly string[];
}

/** The system that a node has booted. */
export interface Image {
  readonly version: string;
  readonly platform: string;
  readonly secureBoot: boolean;
  /** Only the Image Factory's images have one. */
  readonly schematic: string | undefined;
  readonly extensions: readonly string[];
}

export interface Configured {
  /** What it runs with, and what it would after a reboot. */
  readonly active: readonly Document[];
  readonly persistent: readonly Document[];
  readonly staticAddresses: readonly string[];
  /** Only while it has not finished booting. What follows here then says nothing about it. */
  readonly bootLog?: string;
  readonly running: boolean;
  readonly hasEtcdData: boolean;
  /** None if it could not be read. */
  readonly diskUse: readonly DiskUse[] | undefined;
  readonly volumeFaults: readonly string[];
}

export interface Inspection {
  readonly image: Image;
  readonly hostName: string;
  readonly uuid: string;
  readonly links: readonly Link[];
  readonly disks: readonly Disk[];
  /** None while it runs from an ISO or the network. */
  readonly systemDisk: string | undefined;
  /** None in maintenance mode. */
  readonly configured: Configured | undefined;
}

export async function inspect(api: NodeApi, configured: Promise<Configured> | undefined): Promise<Inspection> {
  const [image, links, hostName, system, disks, systemDisk, config] = await Promise.all([
    readImage(api),
    readLinks(api),
    api.one<{ hostname: string }>('hostnamestatuses'),
    api.one<{ uuid?: string }>('systeminformations'),
    configured ? [] : api.list<Disk>('disks'),
    api.one<{ devPath: string }>('systemdisks'),
    configured,
  ]);
  // Some boards all have the same one.
  const uuid = /^(0{8}|03000200|f{8})-/i.test(system?.uuid ?? '') ? '' : (system?.uuid ?? '');
  return {
    ...{ image, links, uuid, hostName: hostName?.hostname ?? '', configured: config },
    disks: disks.map(({ spec }) => spec),
    systemDisk: systemDisk?.devPath,
  };
}

export async function readImage(api: NodeApi): Promise<Image> {
  const [version, platform, security, extensions] = await Promise.all([
    api.one<{ version: string }>('versions'),
    api.one<{ platform: string }>('platformmetadatas'),
    api.one<{ secureBoot: boolean }>('securitystates'),
    api.list<{ metadata: { name: string; version: string } }>('extensions'),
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
    api.list<{ kind: string; permanentAddr?: string }>('linkstatuses'),
    api.list<{ address: string; linkName: string; scope: string }>('addressstatuses'),
  ]);
  return links.map(({ id, spec: { kind, permanentAddr } }) => ({
    name: id,
    mac: kind === '' && permanentAddr ? permanentAddr : undefined,
    cidrs: addresses
      .filter(({ spec }) => spec.linkName === id && spec.scope === 'global')
      .map(({ spec: { address } }) => address.replace(/^[^/]+/, canonical(withoutPrefix(address)))),
  }));
}

export async function readConfigs(api: NodeApi): Promise<Pick<Configured, 'active' | 'persistent'>> {
  const configs = await api.list<string>('machineconfigs');
  const textOf = (wanted: string): string | undefined => configs.find(({ id }) => id === wanted)?.spec;
  const active = textOf('v1alpha1');
  if (active === undefined) throw new Error('it is still booting');
  return { active: parseDocuments(active), persistent: parseDocuments(textOf('persistent') ?? active) };
}

export async function runningServices(api: NodeApi): Promise<string[]> {
  return (await api.list<{ running: boolean }>('services.v1alpha1.talos.dev')).flatMap(({ id, spec }) =>
    spec.running ? id : [],
  );
}

/** The data partition is mounted before the container runtime starts, and etcd and all pods run in that runtime. */
export const hasBooted = (services: readonly string[]): boolean => services.includes('cri');

export const isControlPlane = (config: readonly Document[]): boolean => textAt(config, 'machine', 'type') !== 'worker';

export async function readConfigured(
  api: NodeApi,
  configs: Pick<Configured, 'active' | 'persistent'>,
): Promise<Configured> {
  const [services, staticAddresses] = await Promise.all([runningServices(api), readStaticAddresses(api)]);
  const known = { ...configs, staticAddresses };
  if (!hasBooted(services)) {
    const { stage = 'booting' } = (await api.one<{ stage: string }>('machinestatuses')) ?? {};
    if (stage !== 'booting') throw new Error(`it is ${stage}, and its container runtime is down`);
    // Another installer's node can only be adopted, which needs its data.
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

/** Talos measures every mount for this, the pods' too, and waits without end for an NFS server that is off. */
async function readDiskUse(api: NodeApi): Promise<DiskUse[] | undefined> {
  const mounts = await api.table(['mounts'], { timeoutMs: DISK_USE_TIMEOUT_MS }).catch(() => undefined);
  return mounts?.flatMap(({ 'PERCENT USED': used = '', 'MOUNTED ON': place = '' }) =>
    /^\/var(\/mnt\/[^/]+)?$/.test(place) ? [{ mount: place, percent: Math.floor(parseFloat(used)) }] : [],
  );
}

function holdsEtcdData(api: NodeApi): Promise<boolean> {
  return api.text(['list', '/var/lib/etcd/member']).then(
    () => true,
    (error: unknown) => {
      if (!messageOf(error).includes('no such file or directory')) throw error;
      return false;
    },
  );
}
