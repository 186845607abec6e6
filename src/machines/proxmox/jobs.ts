// Work on a VM, with what the preflight needs to know of it. Pure.
import { isReplaced, type MachineWork } from '../../cluster/machines/source.ts';
import type { Parameters } from './api.ts';
import { changesOf } from './changes.ts';
import { designFor, designOf, plotOf, wishOf, type Estate } from './estate.ts';
import { cardFor, type Design } from './render.ts';
import type { Place, Vm } from './vm.ts';

export interface Job extends MachineWork {
  readonly place: Place;
  /** As it is now. */
  readonly vm: Vm | undefined;
  readonly design: Design | undefined;
  /** The same run deletes the VM and makes it anew. */
  readonly isReplacement: boolean;
}

export function jobOf(estate: Estate, work: MachineWork, all: readonly MachineWork[]): Job | undefined {
  const isReplacement = isReplaced(work.key, all);
  const [wish, vm] = [wishOf(estate, work.key), estate.found.get(work.key)];
  if (work.verb !== 'create' || !wish) {
    return vm && { ...work, place: vm.place, vm, isReplacement, design: designFor(estate, work.key, vm) };
  }
  const { host } = plotOf(estate, wish);
  const place = estate.places.get(host);
  return place && { ...work, place, vm, isReplacement, design: designOf(estate, wish, host) };
}

/** The keys that the job sets, of those that may name something that is missing or forbidden. */
export function keysOf({ verb, vm, design }: Job): Parameters {
  if (!design || verb === 'delete' || verb === 'power-on') return {};
  const card = { net0: cardFor(design.profile, 'virtio') };
  if (verb === 'create') return { ...card, ...design.profile.config };
  return (vm ? changesOf(design, vm) : []).reduce<Parameters>((all, { set }) => ({ ...all, ...set }), card);
}
