// Matches VMs to nodes, describes them for the planner, and places new ones. Pure.
import type { Machine, Traits } from '../../cluster/machines/source.ts';
import { groupBy, isDefined } from '../../system/collections.ts';
import { refuse } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { isBooting } from '../common.ts';
import { changesOf } from './changes.ts';
import type { DesiredVm } from './desired-config.ts';
import type { Listing } from './queries.ts';
import { identityOf, macIn, markerOf, staticAddressOf, tagOf, titleOf, type PveNode, type Vm } from './vm.ts';
import { profileOf, type ProxmoxOptions, type VmSpec } from './vm-spec.ts';

export interface Inventory extends Listing {
  readonly options: ProxmoxOptions & { readonly cluster: string };
  /** The cluster's VMs, by their machine keys. */
  readonly found: Map<string, Vm>;
  readonly remembered: Map<string, Traits>;
  /** The run began with VMs of this cluster, and with a state that knew none. */
  readonly stateIsLost?: boolean;
}

export function inventoryOf(
  options: Inventory['options'],
  listing: Listing,
  remembered: ReadonlyMap<string, Traits>,
): Inventory {
  const marked = groupBy(listing.vms, (vm) => markerOf(vm, options.cluster)?.name);
  const made = [...marked].flatMap(([name, vms]) => {
    if (vms.length === 1) return vms.map((vm) => [name, vm] as const);
    const advice = 'Delete the one that is not, or clear its tag and notes.';
    return refuse(name, `${andList(vms.map(titleOf))} are each marked as this node. ${advice}`);
  });
  const existing = options.vmSpecs.flatMap(({ key, host, vm: { existing: id } }) => {
    const idScope = listing.pveNodes.get(host)?.idScope;
    const vm = listing.vms.find(
      ({ id: other, pve }) =>
        other === id && (idScope ? pve.idScope === idScope : pve.idScope.split(',').includes(host)),
    );
    return vm ? [[key, vm] as const] : [];
  });
  const isHandedOver = (vm: Vm): boolean => existing.some(([, other]) => other === vm);
  const found = new Map([...made.filter(([, vm]) => !isHandedOver(vm)), ...existing]);
  return { ...listing, options, found, remembered: new Map(remembered) };
}

export function specOf({ options }: Inventory, key: string): VmSpec | undefined {
  return options.vmSpecs.find((spec) => spec.key === key);
}

/** `createdOn` is the host whose settings an existing VM was created with. */
export function desiredVmOf({ options, found, remembered }: Inventory, spec: VmSpec, createdOn?: string): DesiredVm {
  const vm = found.get(spec.key);
  const last = vm ? traitsOf(vm) : (remembered.get(spec.key) ?? {});
  const host = spec.hosts.find((one) => one === last.host) ?? spec.host;
  const id = spec.id ?? (host === last.host ? Number(last.id) : undefined);
  const profile = profileOf(options, spec, createdOn ?? host);
  return { cluster: options.cluster, spec, profile, host, id, mac: spec.mac ?? last.mac };
}

export function templateOf({ vms }: Inventory, { idScope }: PveNode, { profile }: DesiredVm): Vm | undefined {
  return vms.find(
    ({ id, pve, config }) => id === profile.template && pve.idScope === idScope && config.template === '1',
  );
}

export function traitsOf({ pve, id, config }: Vm): Traits {
  const mac = macIn(config.net0);
  return { host: pve.name, id: String(id), ...(mac && { mac }) };
}

/** Undefined unless this tool created the VM and the settings still list it. */
export function desiredVmFor(inventory: Inventory, key: string, vm: Vm): DesiredVm | undefined {
  const [spec, marker] = [specOf(inventory, key), markerOf(vm, inventory.options.cluster)];
  return spec && marker && spec.vm.existing === undefined ? desiredVmOf(inventory, spec, marker.host) : undefined;
}

export function describeVm(inventory: Inventory, key: string, vm: Vm): Machine {
  const owned = specOf(inventory, key)?.vm.existing === undefined;
  const [marker, desired] = [markerOf(vm, inventory.options.cluster), desiredVmFor(inventory, key, vm)];
  const isUnfinished = desired !== undefined && marker?.finished === false && !vm.running;
  const differences =
    desired && !isUnfinished ? changesOf(desired, vm).map(({ what, effect }) => ({ what, effect })) : [];
  // A new VM never inherits the MAC address of a VM that this tool did not create.
  const traits = owned ? traitsOf(vm) : { host: vm.pve.name, id: String(vm.id) };
  return {
    key,
    owned,
    title: titleOf(vm),
    place: vm.pve.name,
    traits,
    differences,
    state: isUnfinished ? 'unfinished' : vm.running ? 'on' : 'off',
    booting: vm.running && isBooting(vm.uptime * 1000),
    identity: identityOf(vm),
    ...(owned && !isUnfinished && { address: staticAddressOf(vm.config), role: marker?.role, user: vm.config.ciuser }),
  };
}

/** A VM counts as missing only if every host that might have it has answered. */
export function describeAbsent(inventory: Inventory, spec: VmSpec): Machine {
  const { key, vm } = spec;
  const { host, profile } = desiredVmOf(inventory, spec);
  const last = inventory.remembered.get(key);
  const owned = vm.existing === undefined;
  const known = [...inventory.remembered.values()].map(({ id }) => Number(id));
  const offline = inventory.offlineVms.find(
    ({ idScope, id, tagged }) =>
      idScope.split(',').includes(host) &&
      (id === (vm.existing ?? Number(last?.id)) || (owned && !last && tagged && !known.includes(id))),
  );
  const elsewhere = last ? [last.host ?? ''] : inventory.stateIsLost ? spec.hosts : [];
  const sameMac = inventory.vms.find(({ config }) => owned && last?.mac && macIn(config.net0) === last.mac);
  const cause =
    (sameMac &&
      `${titleOf(sameMac)} has its MAC address, but is not marked as this node. ` +
        `If that is its VM, name it ${key}, clear its notes and tag it ${tagOf(inventory.options.cluster)}`) ??
    inventory.down.get(host) ??
    elsewhere.map((other) => inventory.down.get(other)).find(isDefined) ??
    (offline && `the Proxmox node ${offline.node}, which may have its VM, is down`) ??
    (owned
      ? undefined
      : `${host} has no VM ${spec.id ?? ''} that the token may see. Check the ID, and the privilege VM.Audit`);
  const subnet = spec.node.leased ? undefined : profile.subnet;
  const state = cause ? 'unknown' : 'missing';
  return { key, owned, title: `its VM on ${host}`, place: host, state, cause, subnet, differences: [] };
}
