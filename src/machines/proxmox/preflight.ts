// Would the work on the VMs succeed? Every obstacle is listed at once, before the first change.
import type { MachineWork } from '../../cluster/machines/source.ts';
import { formatSize } from '../../cluster/values.ts';
import { groupBy, isDefined, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList, orList } from '../../system/text.ts';
import { changesOf } from './changes.ts';
import { designFor, designOf, plotOf, wishOf, type Estate } from './estate.ts';
import { isFree } from './ids.ts';
import { missingPrivileges, on, toAskAgent, toConfigure, toCreate, toSet, type Need } from './privileges.ts';
import type { Design } from './render.ts';
import { storagesOn, type Storage } from './storage.ts';
import { bootDiskOf, titleOf, type Place, type Vm } from './vm.ts';

interface Job extends MachineWork {
  readonly place: Place;
  /** As it is now. */
  readonly vm: Vm | undefined;
  readonly design: Design | undefined;
}

export async function preflight(estate: Estate, work: readonly MachineWork[]): Promise<Problem[]> {
  const jobs = work.map((one) => jobOf(estate, one)).filter(isDefined);
  const unplaced = work
    .filter((one) => !jobOf(estate, one))
    .map(({ key }) => ({ subject: key, message: 'its Proxmox host does not answer.' }));
  const problems = await Promise.all(
    [...groupBy(jobs, ({ place }) => place.name).values()].map((here) => onOneNode(estate, here)),
  );
  return [...unplaced, ...problems.flat()];
}

function jobOf(estate: Estate, work: MachineWork): Job | undefined {
  const [wish, vm] = [wishOf(estate, work.key), estate.found.get(work.key)];
  if (work.verb !== 'create' || !wish) {
    return vm && { ...work, place: vm.place, vm, design: designFor(estate, work.key, vm) };
  }
  const { host } = plotOf(estate, wish);
  const place = estate.places.get(host);
  return place && { ...work, place, vm, design: designOf(estate, wish, host) };
}

async function onOneNode(estate: Estate, jobs: readonly Job[]): Promise<Problem[]> {
  const [place] = jobs.map((job) => job.place);
  if (!place) return [];
  // Without them, storages and bridges would only seem to be missing.
  const lacking = await missingPrivileges(
    place.api,
    (await Promise.all(jobs.map((job) => needsOf(estate, job)))).flat(),
  );
  if (lacking.length > 0) return lacking;

  const designs = jobs.flatMap(({ verb, design }) =>
    design && (verb === 'create' || verb === 'resize') ? design : [],
  );
  const [storages, bridges, ofVms] = await Promise.all([
    storagesOn(place),
    designs.length > 0
      ? place.api.get<{ iface: string }[]>(`/nodes/${place.node}/network`, { type: 'any_bridge' })
      : [],
    Promise.all(
      jobs.map(async (job) => (await vmObstacles(estate, job)).map((message) => ({ subject: job.key, message }))),
    ),
  ]);
  const names = bridges.map(({ iface }) => iface);
  const messages = [
    ...jobs.flatMap((job) => storageObstacles(storages, job)),
    ...spaceObstacles(storages, jobs),
    ...designs.flatMap(({ profile: { bridge } }) =>
      names.includes(bridge) ? [] : [`has no bridge ${bridge}. ${choices(names)}`],
    ),
  ];
  return [...unique(messages).map((message) => ({ subject: `proxmox.hosts.${place.name}`, message })), ...ofVms.flat()];
}

const choices = (names: readonly string[]): string => `The token sees ${orList(names) || 'none'}.`;

async function needsOf(estate: Estate, { key, verb, place, vm, design }: Job): Promise<Need[]> {
  const id = verb === 'create' ? design?.wish.id : vm?.id;
  const path = id === undefined ? '/vms' : `/vms/${id}`;
  if (verb === 'delete') return on(path, 'VM.PowerMgmt', 'VM.Allocate');
  const toFind = verb !== 'adjust' && wishOf(estate, key)?.node.leased ? await toAskAgent(place, path) : [];
  if (!design || verb === 'power-on') return [...on(path, 'VM.PowerMgmt'), ...toFind];
  if (verb === 'create') return [...toCreate(path, place, design), ...toFind];
  const changes = vm ? changesOf(design, vm) : [];
  return [...toConfigure(path, design), ...changes.flatMap(({ set }) => toSet(set)), ...toFind];
}

async function vmObstacles(estate: Estate, { verb, place, vm, design }: Job): Promise<string[]> {
  if (verb === 'delete' && vm?.config.protection === '1') {
    return [`${titleOf(vm)} is protected, so it cannot be deleted. Lift that: qm set ${vm.id} --protection 0`];
  }
  if (verb !== 'create' || !design) return [];
  const { id } = design.wish;
  const isOwn = vm !== undefined && vm.id === id && vm.place.realm === place.realm;
  return [
    ...(id === undefined || isOwn || (await isFree(place, id))
      ? []
      : [`the ID ${id} is held by another VM on ${place.name}. Choose another vm-id.`]),
    ...(await templateObstacles(estate, place, design)),
  ];
}

async function templateObstacles({ vms }: Estate, place: Place, { profile }: Design): Promise<string[]> {
  const { template, storage, disk, diskIsGiven } = profile;
  if (!template) return [];
  const source = vms.find((vm) => vm.id === template && vm.place.realm === place.realm && vm.config.template === '1');
  if (!source) return [`${place.name} has no template ${template}.`];

  const { size = 0, storage: home = '' } = bootDiskOf(source.config) ?? {};
  // Proxmox clones to another node only from a shared storage, and only onto one.
  const storages = source.place.node === place.node ? undefined : await storagesOn(source.place);
  const isLocal = (name: string): boolean => storages?.get(name)?.shared === false;
  const obstacle = isLocal(home)
    ? `whose storage ${home} is not shared`
    : isLocal(storage) && `and the VM's storage ${storage} is not shared`;
  return [
    ...(obstacle
      ? [
          `the template is ${titleOf(source)}, ${obstacle}, so it cannot be cloned to ${place.name}. ` +
            'Give each host a template of its own, or use an image.',
        ]
      : []),
    ...(diskIsGiven && size > disk
      ? [`the template's disk has ${formatSize(size)}, and a disk never shrinks. Ask for at least that.`]
      : []),
  ];
}

function storageObstacles(storages: ReadonlyMap<string, Storage>, { verb, design }: Job): string[] {
  if (verb !== 'create' || !design) return [];
  const { storage, template, 'image-storage': imageStorage } = design.profile;
  const uses = [[storage, 'images'] as const, ...(template ? [] : [[imageStorage, 'import'] as const])];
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
