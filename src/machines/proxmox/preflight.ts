// Finds everything that would make the work on the VMs fail, before the first change.
import type { MachineWork } from '../../cluster/machines/source.ts';
import { formatSize } from '../../cluster/value-parsers.ts';
import { groupBy, isDefined, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList, orList } from '../../system/text.ts';
import { networksIn, newDiskStoragesIn, rootOnlyKeysIn, storagesIn, unmappedDevicesIn } from './config-references.ts';
import type { DesiredVm } from './desired-config.ts';
import { templateOf, type Inventory } from './inventory.ts';
import { planWork, type PlannedWork } from './planned-work.ts';
import { missingPrivileges, permissionsFor } from './privileges.ts';
import { isFree, storagesOn, type Storage } from './queries.ts';
import { bootDiskOf, titleOf, type PveNode } from './vm.ts';

export async function preflight(inventory: Inventory, work: readonly MachineWork[]): Promise<Problem[]> {
  const allWork = work.map((one) => planWork(inventory, one, work));
  const unplaced = work
    .filter((_, index) => !allWork[index])
    .map(({ key }) => ({ subject: key, message: 'its Proxmox host does not answer.' }));
  const byHost = groupBy(allWork.filter(isDefined), ({ pve }) => pve.name);
  const problems = await Promise.all([...byHost.values()].map((here) => onOneNode(inventory, here)));
  return [...unplaced, ...problems.flat()];
}

async function onOneNode(inventory: Inventory, allWork: readonly PlannedWork[]): Promise<Problem[]> {
  const pve = allWork[0]?.pve;
  if (!pve) return [];
  const { api, node } = pve;
  const networks = await api.get<{ iface: string; type: string }[]>(`/nodes/${node}/network`, { type: 'any_bridge' });
  const vnets = networks.filter(({ type }) => type === 'vnet').map(({ iface }) => iface);
  // Privileges come first, because Proxmox hides the storages and bridges that the token may not use.
  const permissions = await Promise.all(allWork.map((work) => permissionsFor(inventory, work, vnets)));
  const lacking = await missingPrivileges(api, permissions.flat());
  if (lacking.length > 0) return lacking;

  const storages = await storagesOn(pve);
  const ofVms = allWork.map(async (work) =>
    (await vmProblems(inventory, work)).map((message) => ({ subject: work.key, message })),
  );
  const names = networks.map(({ iface }) => iface);
  const wanted = allWork.flatMap((work) => (work.verb === 'adjust' ? [] : networksIn(work.keys)));
  const messages = [
    ...allWork.flatMap((work) => storageProblems(storages, work)),
    ...spaceProblems(storages, allWork),
    ...wanted
      .filter(({ bridge }) => !names.includes(bridge))
      .map(
        ({ bridge }) => `has no bridge ${bridge}. ${choices(names)} A VNet needs SDN.Use on /sdn/zones/ZONE/${bridge}.`,
      ),
  ];
  const ofHost = unique(messages).map((message) => ({ subject: `proxmox.hosts.${pve.name}`, message }));
  return [...ofHost, ...(await Promise.all(ofVms)).flat()];
}

const choices = (names: readonly string[]): string => `The token sees ${orList(names) || 'none'}.`;

async function vmProblems(inventory: Inventory, work: PlannedWork): Promise<string[]> {
  const { verb, pve, vm, desired } = work;
  if (verb === 'delete' && vm?.config.protection === '1') {
    return [`${titleOf(vm)} is protected, so it cannot be deleted. Lift that: qm set ${vm.id} --protection 0`];
  }
  if (!desired || (verb !== 'create' && verb !== 'resize')) return [];
  if (verb === 'resize') return hardwareProblems(work, desired);
  const { id } = desired.spec;
  const isOwn = vm !== undefined && vm.id === id && vm.pve.idScope === pve.idScope;
  const isTaken = id !== undefined && !isOwn && !(await isFree(pve, id));
  return [
    ...(isTaken ? [`the ID ${id} is held by another VM on ${pve.name}. Choose another vm-id.`] : []),
    ...hardwareProblems(work, desired),
    ...(await templateProblems(inventory, pve, desired)),
  ];
}

function hardwareProblems(work: PlannedWork, { profile: { cores, config } }: DesiredVm): string[] {
  const { name, cpus = Infinity } = work.pve;
  const wanted = cores * Number(config?.sockets ?? 1);
  const rootOnly = rootOnlyKeysIn(work.keys);
  return [
    wanted > cpus && `${name} has ${cpus} processors, so a VM with ${wanted} does not start.`,
    rootOnly.length > 0 &&
      `only root may set ${andList(rootOnly)}, and no token can. ` +
        'Take that out of config, or give a device by its resource mapping, as in mapping=NAME.',
  ].filter((message) => message !== false);
}

function storageProblems(storages: ReadonlyMap<string, Storage>, work: PlannedWork): string[] {
  const uses = newDiskStoragesIn(work.keys).map((name): [name: string, content: string] => [name, 'images']);
  if (work.verb === 'create' && work.desired) {
    const { storage, template, 'image-storage': imageStorage } = work.desired.profile;
    uses.push([storage, 'images']);
    if (!template) uses.push([imageStorage, 'import']);
  }
  return uses.flatMap(([name, content]) => {
    const found = storages.get(name);
    if (!found) return [`has no storage ${name}. ${choices([...storages.keys()])}`];
    if (!found.active) return [`its storage ${name} is not active.`];
    const contents = found.content.split(',');
    if (contents.includes(content)) return [];
    const command = `pvesm set ${name} --content ${[...contents, content].join()}`;
    return [`its storage ${name} does not take the content "${content}". Choose another, or run: ${command}`];
  });
}

/** A thin pool that runs full corrupts every disk on it, so each disk counts with its full size. */
function spaceProblems(storages: ReadonlyMap<string, Storage>, allWork: readonly PlannedWork[]): string[] {
  const claims = allWork.flatMap(({ key, verb, vm, desired }) => {
    if (!desired || desired.profile.overcommit || (verb !== 'create' && verb !== 'adjust')) return [];
    const present = vm && bootDiskOf(vm.config);
    const storage = verb === 'create' ? desired.profile.storage : (present?.storage ?? '');
    const mib = desired.profile.disk - (present?.storage === storage ? present.size : 0);
    return mib > 0 ? [{ key, storage, mib }] : [];
  });
  return [...groupBy(claims, ({ storage }) => storage)].flatMap(([name, group]) => {
    const storage = storages.get(name);
    const [needed, free] = [group.reduce((sum, { mib }) => sum + mib, 0), Math.floor((storage?.avail ?? 0) / 2 ** 20)];
    if (!storage || needed <= free) return [];
    const who = andList(group.map(({ key }) => key));
    return `its storage ${name} has ${formatSize(free)} free, and ${who} would need ${formatSize(needed)}. Make room, or set overcommit: true.`;
  });
}

async function templateProblems(inventory: Inventory, pve: PveNode, desired: DesiredVm): Promise<string[]> {
  const { template, storage, disk, diskIsGiven } = desired.profile;
  if (!template) return [];
  const source = templateOf(inventory, pve, desired);
  if (!source) return [`${pve.name} has no template ${template}.`];

  // Proxmox clones to another node only onto a shared storage, and only if every drive, even an ISO, is shared.
  const storages = source.pve.node === pve.node ? undefined : await storagesOn(source.pve);
  const isLocal = (name: string): boolean => storages?.has(name) === true && !storages.get(name)?.shared;
  const local = storagesIn(source.config).find(isLocal);
  const unshared = local
    ? `whose storage ${local} is not shared`
    : isLocal(storage) && `and the VM's storage ${storage} is not shared`;
  const devices = unmappedDevicesIn(source.config);
  const size = bootDiskOf(source.config)?.size ?? 0;
  return [
    unshared &&
      `the template is ${titleOf(source)}, ${unshared}, so it cannot be cloned to ${pve.name}. ` +
        'Give each host a template of its own, or use an image.',
    devices.length > 0 &&
      `only root may clone ${titleOf(source)}, since it has ${andList(devices)}. Give it devices by a resource mapping.`,
    diskIsGiven &&
      size > disk &&
      `the template's disk has ${formatSize(size)}, and a disk never shrinks. Ask for at least that.`,
  ].filter((message) => message !== false);
}
