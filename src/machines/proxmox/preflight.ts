// Would the work on the VMs succeed? Every obstacle is listed at once, before the first change.
import { isReplaced, type MachineWork } from '../../cluster/machines/source.ts';
import { formatSize } from '../../cluster/values.ts';
import { groupBy, isDefined, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList, orList } from '../../system/text.ts';
import type { Parameters } from './api.ts';
import { changesOf } from './changes.ts';
import { designFor, designOf, plotOf, templateOf, wishOf, type Estate } from './estate.ts';
import { isFree } from './ids.ts';
import { networksIn, newDiskStoragesIn, rootOnlyKeysIn } from './keys.ts';
import {
  ALL_VMS,
  hasPrivilegesOn,
  missingPrivileges,
  on,
  toAskAgent,
  toConfigure,
  toCreate,
  toSet,
  toUse,
  type Need,
} from './privileges.ts';
import { cardFor, type Design } from './render.ts';
import { storagesOn, type Storage } from './storage.ts';
import { templateObstacles } from './templates.ts';
import { bootDiskOf, titleOf, type Place, type Vm } from './vm.ts';

interface Job extends MachineWork {
  readonly place: Place;
  /** As it is now. */
  readonly vm: Vm | undefined;
  readonly design: Design | undefined;
  /** The same run deletes the VM and makes it anew. */
  readonly isReplacement: boolean;
}

export async function preflight(estate: Estate, work: readonly MachineWork[]): Promise<Problem[]> {
  const jobs = work.map((one) => jobOf(estate, one, work)).filter(isDefined);
  const unplaced = work
    .filter((one) => !jobOf(estate, one, work))
    .map(({ key }) => ({ subject: key, message: 'its Proxmox host does not answer.' }));
  const problems = await Promise.all(
    [...groupBy(jobs, ({ place }) => place.name).values()].map((here) => onOneNode(estate, here)),
  );
  return [...unplaced, ...problems.flat()];
}

function jobOf(estate: Estate, work: MachineWork, all: readonly MachineWork[]): Job | undefined {
  const isReplacement = isReplaced(work.key, all);
  const [wish, vm] = [wishOf(estate, work.key), estate.found.get(work.key)];
  if (work.verb !== 'create' || !wish) {
    return vm && { ...work, place: vm.place, vm, isReplacement, design: designFor(estate, work.key, vm) };
  }
  const { host } = plotOf(estate, wish);
  const place = estate.places.get(host);
  return place && { ...work, place, vm, isReplacement, design: designOf(estate, wish, host) };
}

async function onOneNode(estate: Estate, jobs: readonly Job[]): Promise<Problem[]> {
  const [place] = jobs.map((job) => job.place);
  if (!place) return [];
  const networks = await place.api.get<{ iface: string; type: string }[]>(`/nodes/${place.node}/network`, {
    type: 'any_bridge',
  });
  const vnets = networks.filter(({ type }) => type === 'vnet').map(({ iface }) => iface);
  // Without them, storages and bridges would only seem to be missing.
  const lacking = await missingPrivileges(
    place.api,
    (await Promise.all(jobs.map((job) => needsOf(estate, job, vnets)))).flat(),
  );
  if (lacking.length > 0) return lacking;

  const [storages, ofVms] = await Promise.all([
    storagesOn(place),
    Promise.all(
      jobs.map(async (job) => (await vmObstacles(estate, job)).map((message) => ({ subject: job.key, message }))),
    ),
  ]);
  const names = networks.map(({ iface }) => iface);
  const wanted = jobs.flatMap((job) => (job.verb === 'adjust' ? [] : networksIn(keysOf(job))));
  const messages = [
    ...jobs.flatMap((job) => storageObstacles(storages, job)),
    ...spaceObstacles(storages, jobs),
    ...wanted.flatMap(({ bridge }) =>
      names.includes(bridge)
        ? []
        : [`has no bridge ${bridge}. ${choices(names)} A VNet needs SDN.Use on /sdn/zones/ZONE/${bridge}.`],
    ),
  ];
  return [...unique(messages).map((message) => ({ subject: `proxmox.hosts.${place.name}`, message })), ...ofVms.flat()];
}

const choices = (names: readonly string[]): string => `The token sees ${orList(names) || 'none'}.`;

/** The keys that the job sets, of those that may name something that is missing or forbidden. */
function keysOf({ verb, vm, design }: Job): Parameters {
  if (!design || verb === 'delete' || verb === 'power-on') return {};
  const card = { net0: cardFor(design.profile, 'virtio') };
  if (verb === 'create') return { ...card, ...design.profile.config };
  return (vm ? changesOf(design, vm) : []).reduce<Parameters>((all, { set }) => ({ ...all, ...set }), card);
}

async function needsOf(estate: Estate, job: Job, vnets: readonly string[]): Promise<Need[]> {
  const { key, verb, place, vm, design } = job;
  const toFind = async (path: string): Promise<Need[]> =>
    verb !== 'adjust' && wishOf(estate, key)?.node.leased ? toAskAgent(place, path) : [];
  if (verb === 'create' && design) {
    const toMake = async (path: string): Promise<Need[]> => [...toCreate(path, place, design), ...(await toFind(path))];
    return [
      ...(await needsForNewVm(job, toMake)),
      ...toSet(keysOf(job), vnets),
      ...toUse(templateOf(estate, place, design)?.config ?? {}, vnets),
    ];
  }
  const path = vm ? `/vms/${vm.id}` : ALL_VMS;
  if (verb === 'delete') return on(path, 'VM.PowerMgmt', 'VM.Allocate');
  if (!design || verb === 'power-on') return [...on(path, 'VM.PowerMgmt'), ...(await toFind(path))];
  return [...toConfigure(path, design), ...toSet(keysOf(job), vnets), ...(await toFind(path))];
}

/** Proxmox deletes the access control entries of a VM with it. So only those on /vms outlast a rebuild. */
async function needsForNewVm(
  { place: { api }, design, isReplacement }: Job,
  toMake: (path: string) => Promise<Need[]>,
): Promise<Need[]> {
  const onAllVms = await toMake(ALL_VMS);
  const id = design?.wish.id;
  if (id === undefined || isReplacement) return onAllVms;
  const onOwnId = await toMake(`/vms/${id}`);
  const hasEither =
    (await hasPrivilegesOn(api, `/vms/${id}`, onOwnId)) || (await hasPrivilegesOn(api, ALL_VMS, onAllVms));
  return hasEither ? onOwnId : onAllVms;
}

async function vmObstacles(estate: Estate, job: Job): Promise<string[]> {
  const { verb, place, vm, design } = job;
  if (verb === 'delete' && vm?.config.protection === '1') {
    return [`${titleOf(vm)} is protected, so it cannot be deleted. Lift that: qm set ${vm.id} --protection 0`];
  }
  if (!design || (verb !== 'create' && verb !== 'resize')) return [];
  if (verb === 'resize') return hardwareObstacles(job, design);
  const { id } = design.wish;
  const isOwn = vm !== undefined && vm.id === id && vm.place.realm === place.realm;
  return [
    ...(id === undefined || isOwn || (await isFree(place, id))
      ? []
      : [`the ID ${id} is held by another VM on ${place.name}. Choose another vm-id.`]),
    ...hardwareObstacles(job, design),
    ...(await templateObstacles(estate, place, design)),
  ];
}

function hardwareObstacles(job: Job, { profile: { cores, config } }: Design): string[] {
  const { name, cpus = Infinity } = job.place;
  const wanted = cores * Number(config?.sockets ?? 1);
  const rootOnly = rootOnlyKeysIn(keysOf(job));
  return [
    ...(wanted > cpus ? [`${name} has ${cpus} processors, so a VM with ${wanted} does not start.`] : []),
    ...(rootOnly.length > 0
      ? [
          `only root may set ${andList(rootOnly)}, and no token can. ` +
            'Take that out of config, or give a device by its resource mapping, as in mapping=NAME.',
        ]
      : []),
  ];
}

function storageObstacles(storages: ReadonlyMap<string, Storage>, job: Job): string[] {
  const uses = newDiskStoragesIn(keysOf(job)).map((name): [name: string, content: string] => [name, 'images']);
  if (job.verb === 'create' && job.design) {
    const { storage, template, 'image-storage': imageStorage } = job.design.profile;
    uses.push([storage, 'images']);
    if (!template) uses.push([imageStorage, 'import']);
  }
  return uses.flatMap(([name, content]) => {
    const found = storages.get(name);
    if (!found) return [`has no storage ${name}. ${choices([...storages.keys()])}`];
    if (!found.active) return [`its storage ${name} is not active.`];
    const remedy = `pvesm set ${name} --content ${[...found.content, content].join()}`;
    return found.content.includes(content)
      ? []
      : [`its storage ${name} does not take the content "${content}". Choose another, or run: ${remedy}`];
  });
}

/** A thin pool that runs full corrupts every disk on it, so what the disks may grow to is counted. */
function spaceObstacles(storages: ReadonlyMap<string, Storage>, jobs: readonly Job[]): string[] {
  const claims = jobs.flatMap(({ key, verb, vm, design }) => {
    if (!design || design.profile.overcommit || (verb !== 'create' && verb !== 'adjust')) return [];
    const present = vm && bootDiskOf(vm.config);
    const storage = verb === 'create' ? design.profile.storage : (present?.storage ?? '');
    const mib = design.profile.disk - (present?.storage === storage ? present.size : 0);
    return mib > 0 ? [{ key, storage, mib }] : [];
  });
  return [...groupBy(claims, ({ storage }) => storage)].flatMap(([name, group]) => {
    const [needed, free] = [group.reduce((sum, { mib }) => sum + mib, 0), storages.get(name)?.freeMib ?? Infinity];
    const who = andList(group.map(({ key }) => key));
    return needed > free
      ? [
          `its storage ${name} has ${formatSize(free)} free, and ${who} would need ${formatSize(needed)}. Make room, or set overcommit: true.`,
        ]
      : [];
  });
}
