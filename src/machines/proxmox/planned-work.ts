// One piece of work on a VM, with what the preflight check needs to know about it. Pure.
import { isReplaced, type MachineWork } from '../../cluster/machines/source.ts';
import type { Parameters } from './api.ts';
import { changesOf, settingsIn } from './changes.ts';
import { cardFor, type DesiredVm } from './desired-config.ts';
import { desiredVmFor, desiredVmOf, specOf, type Inventory } from './inventory.ts';
import type { PveNode, Vm } from './vm.ts';

export interface PlannedWork extends MachineWork {
  readonly pve: PveNode;
  /** The VM as it is now. */
  readonly vm: Vm | undefined;
  readonly desired: DesiredVm | undefined;
  /** The configuration keys that the work sets and that may name something missing or forbidden. */
  readonly keys: Parameters;
  /** The same run deletes the VM and creates it again. */
  readonly isReplacement: boolean;
}

/** Undefined if the VM's host does not answer. */
export function planWork(
  inventory: Inventory,
  work: MachineWork,
  all: readonly MachineWork[],
): PlannedWork | undefined {
  const { verb, key } = work;
  const [spec, vm] = [verb === 'create' ? specOf(inventory, key) : undefined, inventory.found.get(key)];
  const desired = spec ? desiredVmOf(inventory, spec) : vm && desiredVmFor(inventory, key, vm);
  const pve = spec && desired ? inventory.pveNodes.get(desired.host) : vm?.pve;
  return pve && { verb, key, pve, vm, desired, keys: keysOf(verb, vm, desired), isReplacement: isReplaced(key, all) };
}

function keysOf(verb: MachineWork['verb'], vm: Vm | undefined, desired: DesiredVm | undefined): Parameters {
  if (!desired || verb === 'delete' || verb === 'power-on') return {};
  const changed = verb === 'create' ? desired.profile.config : vm && settingsIn(changesOf(desired, vm));
  return { net0: cardFor(desired.profile, 'virtio'), ...changed };
}
