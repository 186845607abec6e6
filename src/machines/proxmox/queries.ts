// Reads nodes, VMs and storages from Proxmox. /cluster/resources may be ten seconds old, so each node is asked directly.
import { contains, familyOf } from '../../system/address.ts';
import { uniqueBy } from '../../system/collections.ts';
import { messageOf, Refusal, refuse } from '../../system/errors.ts';
import { HttpError, ignoreStatus } from '../../system/http.ts';
import { orList } from '../../system/text.ts';
import type { ProxmoxApi } from './api.ts';
import { macIn, pathOf, tagsIn, titleOf, type PveNode, type Vm } from './vm.ts';

interface ListedVm {
  readonly vmid: number | string;
  /** Only /cluster/resources has it. */
  readonly node?: string;
  readonly name?: string;
  readonly status: string;
  readonly uptime?: number;
  readonly tags?: string;
}

export interface Listing {
  /** The nodes that answer, by their names in the settings. */
  readonly pveNodes: ReadonlyMap<string, PveNode>;
  /** For each host that does not answer, the reason. */
  readonly down: ReadonlyMap<string, string>;
  /** The VMs that may be the cluster's: those with its tag, a wanted ID or a wanted name, and all stopped ones. */
  readonly vms: readonly Vm[];
  /** The VMs on cluster nodes that are down. Their configuration cannot be read. */
  readonly offlineVms: readonly { idScope: string; node: string; id: number; tagged: boolean }[];
}

export async function findPveNodes(apis: readonly ProxmoxApi[]): Promise<Pick<Listing, 'pveNodes' | 'down'>> {
  const down = new Map<string, string>();
  const answers = await Promise.all(apis.map((api) => pveNodesBehind(api).catch(recordFailureIn(down, api.name, []))));
  const all = answers.flat();
  const pveNodes = new Map<string, PveNode>();
  // Prefer a node's own API. Any other member of its cluster can forward calls to it.
  for (const pve of [...all.filter(({ name, api }) => name === api.name), ...all]) {
    const isKnown = [...pveNodes.values()].some(({ idScope, node }) => idScope === pve.idScope && node === pve.node);
    if (!isKnown && !pveNodes.has(pve.name) && (pve.name === pve.api.name || !down.has(pve.name))) {
      pveNodes.set(pve.name, pve);
    }
  }
  return { pveNodes, down };
}

function recordFailureIn<T>(down: Map<string, string>, name: string, fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Refusal) throw error;
    down.set(name, `the Proxmox host ${name} does not answer (${messageOf(error)})`);
    return fallback;
  };
}

async function pveNodesBehind(api: ProxmoxApi): Promise<PveNode[]> {
  const nodes = await api.get<{ node: string; status: string; maxcpu?: number }[]>('/nodes');
  const names = nodes.map(({ node }) => node).sort();
  if (nodes.length === 1) {
    return nodes.map(({ node, maxcpu }) => ({ api, node, name: api.name, idScope: api.name, cpus: maxcpu }));
  }
  if (!names.includes(api.name)) {
    refuse(`proxmox.hosts.${api.name}`, `is in a cluster, so its key must be its node's name: ${orList(names)}.`);
  }
  return nodes
    .filter(({ node, status }) => status !== 'offline' || node === api.name)
    .map(({ node, maxcpu }) => ({ api, node, name: node, idScope: names.join(), cpus: maxcpu }));
}

export async function listVms(
  apis: readonly ProxmoxApi[],
  tag: string,
  { ids, names }: { ids: readonly number[]; names: readonly string[] },
): Promise<Listing> {
  const reached = await findPveNodes(apis);
  const down = new Map(reached.down);
  const isTagged = ({ tags }: ListedVm): boolean => tagsIn(tags).includes(tag);
  const isWanted = ({ vmid, name = '' }: ListedVm): boolean => ids.includes(Number(vmid)) || names.includes(name);
  const vmsOn = async (pve: PveNode): Promise<Vm[]> => {
    const listed = await pve.api.get<ListedVm[]>(`/nodes/${pve.node}/qemu`);
    const relevant = listed.filter((vm) => isTagged(vm) || isWanted(vm) || vm.status !== 'running');
    return (await Promise.all(relevant.map((vm) => withConfig(pve, vm).catch(ignoreGone)))).flatMap((vm) => vm ?? []);
  };
  const vms = await Promise.all(
    [...reached.pveNodes.values()].map((pve) => vmsOn(pve).catch(recordFailureIn(down, pve.name, []))),
  );
  const pveNodes = new Map([...reached.pveNodes].filter(([name]) => !down.has(name)));

  const offlineVmsIn = async ({ api, idScope }: PveNode): Promise<Listing['offlineVms']> => {
    const online = [...pveNodes.values()].filter((pve) => pve.idScope === idScope).map(({ node }) => node);
    if (online.length === idScope.split(',').length) return [];
    return (await api.get<ListedVm[]>('/cluster/resources', { type: 'vm' }))
      .map((vm) => ({ idScope, node: vm.node ?? '', id: Number(vm.vmid), tagged: isTagged(vm) }))
      .filter(({ node }) => !online.includes(node));
  };
  const onePerScope = uniqueBy([...pveNodes.values()], ({ idScope }) => idScope);
  const offlineVms = await Promise.all(onePerScope.map(offlineVmsIn));
  return { pveNodes, down, vms: vms.flat(), offlineVms: offlineVms.flat() };
}

/** Proxmox answers 500 for a VM that has just been deleted or has migrated. */
function ignoreGone(error: unknown): undefined {
  if (!(error instanceof HttpError && error.message.includes('does not exist'))) throw error;
  return undefined;
}

export async function readVm(pve: PveNode, id: number): Promise<Vm> {
  const current = await pve.api.get<ListedVm>(`${pathOf({ pve, id })}/status/current`);
  return withConfig(pve, { ...current, vmid: id });
}

async function withConfig(pve: PveNode, { vmid, status, uptime = 0 }: ListedVm): Promise<Vm> {
  const id = Number(vmid);
  const keys = await pve.api.get<{ key: string; value?: string | number; pending?: string | number }[]>(
    `${pathOf({ pve, id })}/pending`,
  );
  const column = (name: 'value' | 'pending'): Vm['config'] =>
    Object.fromEntries(keys.flatMap((row) => (row[name] === undefined ? [] : [[row.key, String(row[name])]])));
  return { pve, id, running: status === 'running', uptime, config: column('value'), pending: column('pending') };
}

export async function isFree({ api }: PveNode, vmid: number): Promise<boolean> {
  return (await api.get('/cluster/nextid', { vmid }).then(() => true, ignoreStatus(400))) ?? false;
}

export interface Storage {
  readonly storage: string;
  /** A list with commas, such as "images,import". */
  readonly content: string;
  readonly active?: 0 | 1;
  readonly shared?: 0 | 1;
  /** The free space, in bytes. */
  readonly avail?: number;
}

/** The storages that the token may see, by name. */
export async function storagesOn({ api, node }: PveNode): Promise<Map<string, Storage>> {
  return new Map((await api.get<Storage[]>(`/nodes/${node}/storage`)).map((one) => [one.storage, one]));
}

interface GuestInterface {
  'hardware-address'?: string;
  'ip-addresses'?: { 'ip-address': string; prefix: number }[];
}

/** Asks the guest agent for the address of the VM's first network card. It skips a VIP, which has the prefix /32. */
export async function readLease(vm: Vm, subnet: string | undefined): Promise<string> {
  const { result } = await vm.pve.api.get<{ result: GuestInterface[] }>(`${pathOf(vm)}/agent/network-get-interfaces`);
  const lease = result
    .filter((card) => card['hardware-address']?.toLowerCase() === macIn(vm.config.net0))
    .flatMap((card) => card['ip-addresses'] ?? [])
    .filter(({ prefix }) => prefix !== 32)
    .map((held) => held['ip-address'])
    .find((address) =>
      subnet ? contains(subnet, address) : familyOf(address) === 'IPv4' && !address.startsWith('169.254.'),
    );
  if (lease === undefined) throw new Error(`${titleOf(vm)} has no address${subnet ? ` in ${subnet}` : ''} yet`);
  return lease;
}
