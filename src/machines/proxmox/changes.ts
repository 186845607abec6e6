// How a VM differs from its desired configuration. Pure.
import type { MachineDifference } from '../../cluster/machines/source.ts';
import { formatSize } from '../../cluster/value-parsers.ts';
import { valueOf, type Parameters } from './api.ts';
import { cardFor, managedKeys, type DesiredVm } from './desired-config.ts';
import {
  bootDiskOf,
  DISK_KEY,
  formatMarker,
  macIn,
  markerOf,
  propertiesOf,
  staticAddressOf,
  tagOf,
  tagsIn,
  type Config,
  type Vm,
} from './vm.ts';
import type { FullProfile } from './vm-spec.ts';

const LIVE_KEYS = ['onboot', 'protection', 'startup'];
const WHEN_UNSET: Config = { cores: '1', memory: '512', onboot: '0', agent: '0', protection: '0' };
/** Changing one of these keys would make cloud-init treat the machine as a new instance. */
const CLOUD_INIT_KEY = /^(ci\w+|ipconfig\d+|searchdomain)$/;

export interface Edit {
  readonly set?: Parameters;
  readonly grow?: { readonly disk: string; readonly size: string };
}

/** A difference, with the edit that removes it. */
export type Change = MachineDifference & Edit;

export function changesOf(desired: DesiredVm, vm: Vm): Change[] {
  const { cluster, spec, profile } = desired;
  const wanted = Object.entries({ ...managedKeys(desired), ...profile.config }).filter(
    ([key]) => key !== 'tags' && !CLOUD_INIT_KEY.test(key),
  );
  const [tags, marker] = [tagsIn(vm.config.tags), markerOf(vm, cluster)];
  const { bridge, tag } = propertiesOf(vm.config.net0);
  const address = staticAddressOf(vm.config) ?? 'dhcp';
  const wantedAddress = spec.node.leased ? 'dhcp' : spec.node.address;

  const changes: (Change | false)[] = [
    ...wanted.flatMap(([key, value]) => (value === undefined ? [] : changeOfKey(vm, key, valueOf(value)))),
    ...changeOfDisk(profile, vm),
    (bridge !== profile.bridge || tag !== profile.vlan?.toString()) && {
      what: 'its bridge or VLAN differs',
      effect: 'reboot',
      set: { net0: cardFor(profile, vm.config.net0 ?? 'virtio') },
    },
    !tags.includes(tagOf(cluster)) && {
      what: 'its tag is missing',
      effect: 'live',
      set: { tags: [...tags, tagOf(cluster)].join(';') },
    },
    // Once stopped, a VM that is still marked unfinished would be taken to hold no data.
    marker?.finished === false &&
      tags.includes(tagOf(cluster)) && {
        what: 'it was started before it was finished',
        effect: 'live',
        set: { description: formatMarker({ ...marker, finished: true }) },
      },
    address !== wantedAddress && {
      what: `its VM was made with the address ${address}, not ${wantedAddress}. Put that back, or \`rebuild\` the node.`,
      effect: 'impossible',
    },
  ];
  return changes.filter((change) => change !== false);
}

export function settingsIn(edits: readonly Edit[]): Parameters {
  return Object.fromEntries(edits.flatMap(({ set = {} }) => Object.entries(set)));
}

/** The edit that reverts `changes`. A disk that was added stays. */
export function revertOf(changes: readonly Change[], { config }: Vm): Edit {
  const keys = Object.keys(settingsIn(changes)).filter((key) => !DISK_KEY.test(key));
  const added = keys.filter((key) => config[key] === undefined);
  return { set: { ...Object.fromEntries(keys.map((key) => [key, config[key]])), delete: added.join() || undefined } };
}

function changeOfKey({ config, pending }: Vm, key: string, wanted: string): Change[] {
  // A disk is added, and never replaced.
  if (DISK_KEY.test(key) && config[key] !== undefined) return [];
  const isAsWanted = (value = WHEN_UNSET[key]): boolean => value !== undefined && satisfies(key, value, wanted);
  const mac = macIn(wanted) ? undefined : macIn(config[key]);
  const set = DISK_KEY.test(key) && pending[key] ? {} : { [key]: mac ? `${wanted},macaddr=${mac}` : wanted };
  if (isAsWanted(config[key])) {
    if (isAsWanted(pending[key] ?? config[key])) return [];
    return [{ what: `a change of its ${key} is pending`, effect: 'live', set }];
  }
  const shown = (value = WHEN_UNSET[key] ?? ''): string =>
    key === 'memory' ? formatSize(Number(/\d+/.exec(value)?.[0])) : value;
  const what = ['cores', 'memory'].includes(key)
    ? `its VM has ${key} ${shown(config[key])}, not ${shown(wanted)}`
    : `its VM differs in ${key}`;
  return [{ what, effect: LIVE_KEYS.includes(key) ? 'live' : 'reboot', set }];
}

/** Compares property by property, because Proxmox reorders them, gives the first a name, and adds some. */
function satisfies(key: string, found: string, wanted: string): boolean {
  if (DISK_KEY.test(key)) return false;
  const has = propertiesOf(found.toLowerCase());
  const unnamed = [has[''], has.enabled, has.current, has.cputype, has.type, has.host, ...Object.keys(has)];
  return Object.entries(propertiesOf(wanted.toLowerCase())).every(([name, value]) =>
    name === ''
      ? unnamed.includes(value)
      : [has[name], has[''], macIn(found)].includes(value) || has[value ?? ''] !== undefined,
  );
}

export function changeOfDisk({ disk, diskIsGiven }: FullProfile, { config }: Vm): Change[] {
  const { key, size } = bootDiskOf(config) ?? {};
  if (key === undefined || size === undefined || size === disk) return [];
  const what = `its disk has ${formatSize(size)}, not ${formatSize(disk)}`;
  if (size < disk) return [{ what, effect: 'live', grow: { disk: key, size: `${disk}M` } }];
  // A storage rounds a size up to its own units.
  if (!diskIsGiven || size - disk < 1024) return [];
  return [
    { what: `${what}, and a disk never shrinks. Put the size back, or \`rebuild\` the node.`, effect: 'impossible' },
  ];
}
