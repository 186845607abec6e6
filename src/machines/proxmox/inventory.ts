// What the hosts have. /cluster/resources may be ten seconds old, so each node is asked itself.
import { messageOf, Refusal, refuse } from '../../system/errors.ts';
import { orList } from '../../system/text.ts';
import { ProxmoxError, type ProxmoxApi } from './api.ts';
import { pathOf, tagsIn, type Place, type Vm } from './vm.ts';

interface Listed {
  readonly vmid: number | string;
  readonly name?: string;
  readonly status: string;
  readonly uptime?: number;
  readonly tags?: string;
}

export interface Inventory {
  /** The nodes that answer, by their names in the settings. */
  readonly places: ReadonlyMap<string, Place>;
  /** Why each other host does not. */
  readonly down: ReadonlyMap<string, string>;
  /** Those that may matter: with the tag, with a wanted ID or name, or stopped, as one is that was never finished. */
  readonly vms: readonly Vm[];
  /** VMs on cluster nodes that are down, of which little is known. */
  readonly dark: readonly {
    readonly realm: string;
    readonly node: string;
    readonly id: number;
    readonly tagged: boolean;
  }[];
}

export async function reach(apis: readonly ProxmoxApi[]): Promise<Pick<Inventory, 'places' | 'down'>> {
  const down = new Map<string, string>();
  const answers = await Promise.all(apis.map((api) => placesBehind(api).catch(noteIn(down, api.name, []))));
  const all = answers.flat();
  const places = new Map<string, Place>();
  // A node's own entry is the best way to it. Any other member of its cluster passes calls on.
  for (const place of [...all.filter(({ name, api }) => name === api.name), ...all]) {
    const isKnown = [...places.values()].some(({ realm, node }) => realm === place.realm && node === place.node);
    if (!isKnown && !places.has(place.name) && (place.name === place.api.name || !down.has(place.name))) {
      places.set(place.name, place);
    }
  }
  return { places, down };
}

function noteIn<T>(down: Map<string, string>, name: string, nothing: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Refusal) throw error;
    down.set(name, `the Proxmox host ${name} does not answer (${messageOf(error)})`);
    return nothing;
  };
}

async function placesBehind(api: ProxmoxApi): Promise<Place[]> {
  const nodes = await api.get<{ node: string; status: string; maxcpu?: number }[]>('/nodes');
  const names = nodes.map(({ node }) => node).sort();
  if (nodes.length === 1) {
    return nodes.map(({ node, maxcpu }) => ({ api, node, name: api.name, realm: api.name, cpus: maxcpu }));
  }
  if (!names.includes(api.name)) {
    refuse(`proxmox.hosts.${api.name}`, `is in a cluster, so its key must be its node's name: ${orList(names)}.`);
  }
  return nodes
    .filter(({ node, status }) => status !== 'offline' || node === api.name)
    .map(({ node, maxcpu }) => ({ api, node, name: node, realm: names.join(), cpus: maxcpu }));
}

export async function takeInventory(
  apis: readonly ProxmoxApi[],
  tag: string,
  { ids, names }: { ids: readonly number[]; names: readonly string[] },
): Promise<Inventory> {
  const reached = await reach(apis);
  const down = new Map(reached.down);
  const isTagged = ({ tags }: Listed): boolean => tagsIn(tags).includes(tag);
  const isWanted = ({ vmid, name = '' }: Listed): boolean => ids.includes(Number(vmid)) || names.includes(name);
  const vmsOn = async (place: Place): Promise<Vm[]> => {
    const listed = await place.api.get<Listed[]>(`/nodes/${place.node}/qemu`);
    const relevant = listed.filter((vm) => isTagged(vm) || isWanted(vm) || vm.status !== 'running');
    return (await Promise.all(relevant.map((vm) => withConfig(place, vm).catch(ignoreGone)))).flatMap((vm) => vm ?? []);
  };
  const vms = await Promise.all(
    [...reached.places.values()].map((place) => vmsOn(place).catch(noteIn(down, place.name, []))),
  );
  const places = new Map([...reached.places].filter(([name]) => !down.has(name)));

  const darkIn = async ({ api, realm }: Place): Promise<Inventory['dark']> => {
    const lit = [...places.values()].filter((place) => place.realm === realm).map(({ node }) => node);
    if (lit.length === realm.split(',').length) return [];
    return (await api.get<(Listed & { node: string })[]>('/cluster/resources', { type: 'vm' }))
      .filter(({ node }) => !lit.includes(node))
      .map((vm) => ({ realm, node: vm.node, id: Number(vm.vmid), tagged: isTagged(vm) }));
  };
  const realms = new Map([...places.values()].map((place) => [place.realm, place]));
  return { places, down, vms: vms.flat(), dark: (await Promise.all([...realms.values()].map(darkIn))).flat() };
}

/** Proxmox answers 500 for a VM that has just been deleted or has migrated. */
function ignoreGone(error: unknown): undefined {
  if (!(error instanceof ProxmoxError && error.message.includes('does not exist'))) throw error;
  return undefined;
}

export async function readVm(place: Place, id: number): Promise<Vm> {
  return withConfig(place, { ...(await place.api.get<Listed>(`${pathOf({ place, id })}/status/current`)), vmid: id });
}

async function withConfig(place: Place, { vmid, status, uptime = 0 }: Listed): Promise<Vm> {
  const id = Number(vmid);
  const keys = await place.api.get<{ key: string; value?: string | number; pending?: string | number }[]>(
    `${pathOf({ place, id })}/pending`,
  );
  const column = (name: 'value' | 'pending'): Vm['config'] =>
    Object.fromEntries(keys.flatMap((row) => (row[name] === undefined ? [] : [[row.key, String(row[name])]])));
  return { place, id, running: status === 'running', uptime, config: column('value'), pending: column('pending') };
}
