// Which VM is whose, and where a new one would go. Pure.
import type { Machine, Traits } from '../../cluster/machines/source.ts';
import { groupBy, isDefined } from '../../system/collections.ts';
import { refuse } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { changesOf } from './changes.ts';
import type { Inventory } from './inventory.ts';
import type { Design } from './render.ts';
import { identityOf, macIn, markerOf, staticAddressOf, tagOf, titleOf, type Place, type Vm } from './vm.ts';
import { profileOf, type ProxmoxOptions, type Wish } from './vm-spec.ts';

// A system that has been up for longer has had its chance to boot.
const BOOT_SECONDS = 180;

export interface Estate extends Inventory {
  readonly options: ProxmoxOptions & { readonly cluster: string };
  /** By the machines' keys. */
  readonly found: Map<string, Vm>;
  readonly remembered: Map<string, Traits>;
  /** The run began with VMs of this cluster, and with a state that knew none. */
  readonly stateIsLost?: boolean;
}

export function estateOf(
  options: Estate['options'],
  inventory: Inventory,
  remembered: ReadonlyMap<string, Traits>,
): Estate {
  const made = [...groupBy(inventory.vms, (vm) => markerOf(vm, options.cluster)?.name)].map(
    ([name, [vm, ...others]]) => {
      if (vm && others.length === 0) return [name, vm] as const;
      const titles = andList([vm ?? [], others].flat().map(titleOf));
      return refuse(
        name,
        `${titles} are each marked as this node. Delete the one that is not, or clear its tag and notes.`,
      );
    },
  );
  const existing = options.wishes.flatMap(({ key, host, vm: { existing: id } }) => {
    const realm = inventory.places.get(host)?.realm;
    const vm = inventory.vms.find(
      ({ id: other, place }) => other === id && (realm ? place.realm === realm : place.realm.split(',').includes(host)),
    );
    return vm ? [[key, vm] as const] : [];
  });
  const isHandedOver = (vm: Vm): boolean => existing.some(([, other]) => other === vm);
  const found = new Map([...made.filter(([, vm]) => !isHandedOver(vm)), ...existing]);
  return { ...inventory, options, found, remembered: new Map(remembered) };
}

export function wishOf({ options }: Estate, key: string): Wish | undefined {
  return options.wishes.find((wish) => wish.key === key);
}

/** A VM that is made anew goes where the old one was, if it may. */
export function plotOf(
  estate: Estate,
  wish: Wish,
): { host: string; id?: number | undefined; mac?: string | undefined } {
  const vm = estate.found.get(wish.key);
  const { host = '', id, mac } = vm ? traitsOf(vm) : (estate.remembered.get(wish.key) ?? {});
  const stays = wish.hosts.includes(host);
  return { host: stays ? host : wish.host, id: wish.id ?? (stays ? Number(id) : undefined), mac: wish.mac ?? mac };
}

export function templateOf({ vms }: Estate, { realm }: Place, { profile }: Design): Vm | undefined {
  return vms.find(
    ({ id, place, config }) => id === profile.template && place.realm === realm && config.template === '1',
  );
}

export function designOf({ options }: Estate, wish: Wish, host: string): Design {
  return { cluster: options.cluster, wish, profile: profileOf(options, wish, host) };
}

export function traitsOf({ place, id, config }: Vm): Traits {
  const mac = macIn(config.net0);
  return { host: place.name, id: String(id), ...(mac && { mac }) };
}

/** For a VM that this tool made and that is still listed. */
export function designFor(estate: Estate, key: string, vm: Vm): Design | undefined {
  const [wish, marker] = [wishOf(estate, key), markerOf(vm, estate.options.cluster)];
  return wish && marker && wish.vm.existing === undefined ? designOf(estate, wish, marker.host) : undefined;
}

export function describeVm(estate: Estate, key: string, vm: Vm): Machine {
  const owned = wishOf(estate, key)?.vm.existing === undefined;
  const [marker, design] = [markerOf(vm, estate.options.cluster), designFor(estate, key, vm)];
  const isUnfinished = design !== undefined && marker?.finished === false && !vm.running;
  const differences =
    design && !isUnfinished ? changesOf(design, vm).map(({ what, effect }) => ({ what, effect })) : [];
  // The MAC address of somebody else's VM is never given to a new one.
  const traits = owned ? traitsOf(vm) : { host: vm.place.name, id: String(vm.id) };
  return {
    ...{ key, owned, title: titleOf(vm), place: vm.place.name, traits, differences },
    state: isUnfinished ? 'unfinished' : vm.running ? 'on' : 'off',
    booting: vm.running && vm.uptime < BOOT_SECONDS,
    identity: identityOf(vm),
    ...(owned && !isUnfinished && { address: staticAddressOf(vm.config), role: marker?.role, user: vm.config.ciuser }),
  };
}

/** A VM counts as missing only if every host that might have it has answered. */
export function describeAbsent(estate: Estate, wish: Wish): Machine {
  const { key, vm } = wish;
  const { host } = plotOf(estate, wish);
  const last = estate.remembered.get(key);
  const owned = vm.existing === undefined;
  const known = [...estate.remembered.values()].map(({ id }) => Number(id));
  const dark = estate.dark.find(
    ({ realm, id, tagged }) =>
      realm.split(',').includes(host) &&
      (id === (vm.existing ?? Number(last?.id)) || (owned && !last && tagged && !known.includes(id))),
  );
  const elsewhere = last ? [last.host ?? ''] : estate.stateIsLost ? wish.hosts : [];
  const lookalike = estate.vms.find(({ config }) => owned && last?.mac && macIn(config.net0) === last.mac);
  const cause =
    (lookalike &&
      `${titleOf(lookalike)} has its MAC address, but is not marked as this node. ` +
        `If that is its VM, name it ${key}, clear its notes and tag it ${tagOf(estate.options.cluster)}`) ??
    estate.down.get(host) ??
    elsewhere.map((other) => estate.down.get(other)).find(isDefined) ??
    (dark && `the Proxmox node ${dark.node}, which may have its VM, is down`) ??
    (owned
      ? undefined
      : `${host} has no VM ${wish.id ?? ''} that the token may see. Check the ID, and the privilege VM.Audit`);
  const subnet = wish.node.leased ? undefined : designOf(estate, wish, host).profile.subnet;
  return {
    key,
    owned,
    title: `its VM on ${host}`,
    place: host,
    state: cause ? 'unknown' : 'missing',
    cause,
    subnet,
    differences: [],
  };
}
