// All that would make the work fail, found without changing anything.
import type { MachineWork } from '../../cluster/machines/source.ts';
import { mergedByMessage, type Problem } from '../../system/errors.ts';
import { nearest, some } from '../../system/text.ts';
import type { Chore } from './chores/chore.ts';
import { serverOf, wishOf, type Estate } from './estate.ts';
import type { Project } from './project.ts';
import { quotaProblems, type Demand } from './quota.ts';
import type { Image } from './resources.ts';
import { flavorOf } from './servers.ts';
import type { Wish } from './vm-spec.ts';

export async function preflight(
  project: Project,
  work: readonly MachineWork[],
  chores: readonly Chore[],
): Promise<Problem[]> {
  const { api, estate, images } = project;
  const wishesFor = (...verbs: MachineWork['verb'][]): Wish[] =>
    [...new Set(work.filter(({ verb }) => verbs.includes(verb)).map(({ key }) => key))].flatMap(
      (key) => wishOf(estate, key) ?? [],
    );
  const hasCinder = (await api.session()).urlOf('Cinder') !== undefined;
  const about = (wish: Wish, messages: readonly string[]): Problem[] =>
    messages.map((message) => ({ subject: wish.key, message }));

  const ofImages = wishesFor('create').map(async (wish) =>
    about(wish, bootProblems(estate, wish, await images.find(estate, wish.image), hasCinder)),
  );
  const problems = [
    ...wishesFor('create', 'resize').flatMap((wish) => about(wish, flavorProblems(estate, wish))),
    ...(await Promise.all(ofImages)).flat(),
  ];
  const demand = demandOf(estate, wishesFor('create', 'resize', 'adjust'), chores, hasCinder);
  return [...mergedByMessage(problems), ...(await quotaProblems(api, demand, estate.keyPairs.length))];
}

function flavorProblems(estate: Estate, wish: Wish): string[] {
  if (flavorOf(estate, wish)) return [];
  const names = estate.flavors.map(({ name }) => name);
  const own = serverOf(estate, wish.key)?.flavor.original_name;
  const guess = nearest(wish.flavor, names) ?? own;
  return [`there is no flavor ${wish.flavor}; ${guess ? `did you mean ${guess}?` : `there are ${some(names, ', ')}.`}`];
}

function bootProblems(estate: Estate, wish: Wish, image: Image | undefined, hasCinder: boolean): string[] {
  const flavor = flavorOf(estate, wish);
  const disk = wish.volume ?? flavor?.disk;
  return [
    !image && `there is no active image ${wish.image}. \`openstack image list\` shows those that there are.`,
    wish.volume !== undefined && !hasCinder && 'cannot have a volume, since the catalog has no Cinder.',
    disk === 0 && `the flavor ${wish.flavor} has no disk. Give it a volume.`,
    image &&
      flavor &&
      flavor.ram < image.min_ram &&
      `${wish.image} needs ${image.min_ram} MiB of memory. Choose a larger flavor.`,
    image &&
      disk &&
      disk < image.min_disk &&
      `${wish.image} needs a disk of ${image.min_disk} GiB, and would get ${disk}.`,
  ].filter((message) => typeof message === 'string');
}

/** A server that is made anew or resized gives back what it had. One that leaves may do so too late to count. */
function demandOf(estate: Estate, wishes: readonly Wish[], chores: readonly Chore[], hasCinder: boolean): Demand {
  const demand = new Map<string, number>();
  const add = (name: string, amount: number): unknown =>
    demand.set(name, (demand.get(name) ?? 0) + Math.max(amount, 0));
  for (const { takes } of chores) if (takes) add(takes, 1);
  for (const wish of wishes) {
    const [server, flavor] = [serverOf(estate, wish.key), flavorOf(estate, wish)];
    const volume = server && estate.bootVolumes.get(server.id);
    add('instance', server ? 0 : 1);
    add('core', (flavor?.vcpus ?? 0) - (server?.flavor.vcpus ?? 0));
    add('ram', (flavor?.ram ?? 0) - (server?.flavor.ram ?? 0));
    if (wish.volume === undefined || !hasCinder) continue;
    add('volume', volume ? 0 : 1);
    add('gigabyte', wish.volume - (volume?.size ?? 0));
  }
  return demand;
}
