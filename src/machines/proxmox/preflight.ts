// Would the work on the VMs succeed? Every obstacle is listed at once, before the first change.
import type { MachineWork } from '../../cluster/machines/source.ts';
import { formatSize } from '../../cluster/values.ts';
import { groupBy, isDefined, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList, orList } from '../../system/text.ts';
import type { Estate } from './estate.ts';
import { isFree } from './ids.ts';
import { jobOf, keysOf, type Job } from './jobs.ts';
import { networksIn, newDiskStoragesIn, rootOnlyKeysIn } from './keys.ts';
import { needsOf } from './needs.ts';
import { missingPrivileges } from './privileges.ts';
import type { Design } from './render.ts';
import { storagesOn, type Storage } from './storage.ts';
import { templateObstacles } from './templates.ts';
import { bootDiskOf, titleOf } from './vm.ts';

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
