// Finds everything that would make the work on the servers fail, before the first change.
import type { MachineWork } from '../../cluster/machines/source.ts';
import { unique } from '../../system/collections.ts';
import { mergedByMessage, type Problem } from '../../system/errors.ts';
import { nearest, listFirst } from '../../system/text.ts';
import type { Change } from './changes/change.ts';
import { serverOf, specOf, type Inventory } from './inventory.ts';
import type { Project } from './project.ts';
import { quotaProblems, type Demand } from './quota.ts';
import type { Image } from './resources.ts';
import { flavorOf } from './servers.ts';
import type { VmSpec } from './vm-spec.ts';

export async function preflight(
  project: Project,
  work: readonly MachineWork[],
  changes: readonly Change[],
): Promise<Problem[]> {
  const { api, inventory } = project;
  const specsFor = (...verbs: MachineWork['verb'][]): VmSpec[] => {
    const keys = work.filter(({ verb }) => verbs.includes(verb)).map(({ key }) => key);
    return unique(keys).flatMap((key) => specOf(inventory, key) ?? []);
  };
  const hasCinder = (await api.session()).urlOf('Cinder') !== undefined;
  const about = (spec: VmSpec, messages: readonly string[]): Problem[] =>
    messages.map((message) => ({ subject: spec.key, message }));

  const ofImages = specsFor('create').map(async (spec) =>
    about(spec, bootProblems(inventory, spec, await project.findImage(spec.image), hasCinder)),
  );
  const problems = [
    ...specsFor('create', 'resize').flatMap((spec) => about(spec, flavorProblems(inventory, spec))),
    ...(await Promise.all(ofImages)).flat(),
  ];
  const demand = demandOf(inventory, specsFor('create', 'resize', 'adjust'), changes, hasCinder);
  return [...mergedByMessage(problems), ...(await quotaProblems(api, demand, inventory.keyPairs.length))];
}

function flavorProblems(inventory: Inventory, spec: VmSpec): string[] {
  if (flavorOf(inventory, spec)) return [];
  const names = inventory.flavors.map(({ name }) => name);
  const own = serverOf(inventory, spec.key)?.flavor.original_name;
  const guess = nearest(spec.flavor, names) ?? own;
  return [
    `there is no flavor ${spec.flavor}; ${guess ? `did you mean ${guess}?` : `there are ${listFirst(names, ', ')}.`}`,
  ];
}

function bootProblems(inventory: Inventory, spec: VmSpec, image: Image | undefined, hasCinder: boolean): string[] {
  const flavor = flavorOf(inventory, spec);
  const disk = spec.volume ?? flavor?.disk;
  const { min_ram: minRam = 0, min_disk: minDisk = 0 } = image ?? {};
  return [
    !image && `there is no active image ${spec.image}. \`openstack image list\` shows those that there are.`,
    spec.volume !== undefined && !hasCinder && 'cannot have a volume, since the catalog has no Cinder.',
    disk === 0 && `the flavor ${spec.flavor} has no disk. Give it a volume.`,
    flavor && flavor.ram < minRam && `${spec.image} needs ${minRam} MiB of memory. Choose a larger flavor.`,
    disk && disk < minDisk && `${spec.image} needs a disk of ${minDisk} GiB, and would get ${disk}.`,
  ].filter((message) => typeof message === 'string');
}

/** A replaced or resized server frees its own share. A removed server may free its share too late to count. */
function demandOf(
  inventory: Inventory,
  vmSpecs: readonly VmSpec[],
  changes: readonly Change[],
  hasCinder: boolean,
): Demand {
  const demand = new Map<string, number>();
  const add = (name: string, amount: number): unknown =>
    demand.set(name, (demand.get(name) ?? 0) + Math.max(amount, 0));
  for (const { quota } of changes) if (quota) add(quota, 1);
  for (const spec of vmSpecs) {
    const [server, flavor] = [serverOf(inventory, spec.key), flavorOf(inventory, spec)];
    const volume = server && inventory.bootVolumes.get(server.id);
    add('instance', server ? 0 : 1);
    add('core', (flavor?.vcpus ?? 0) - (server?.flavor.vcpus ?? 0));
    add('ram', (flavor?.ram ?? 0) - (server?.flavor.ram ?? 0));
    if (spec.volume === undefined || !hasCinder) continue;
    add('volume', volume ? 0 : 1);
    add('gigabyte', spec.volume - (volume?.size ?? 0));
  }
  return demand;
}
