// Settings that belong to one distribution, and Talos's options.
import { cidrsCovering } from '../addons/address-pool.ts';
import { keyOf } from '../cluster/spec.ts';
import type { TalosOptions } from '../distributions/talos/node-settings.ts';
import { talosSection, type StaticNetwork, type TalosNodeSettings } from '../distributions/talos/settings.ts';
import { kubernetesProblem } from '../distributions/talos/versions.ts';
import { contains, familyOf } from '../system/address.ts';
import { issue, type Issue } from '../system/fields.ts';
import type { Listed } from './roster.ts';
import type { Settings } from './schema.ts';

type Given = Partial<Settings>;

export function talosOf(settings: Settings, roster: readonly Listed[]): TalosOptions | undefined {
  if (settings.distribution !== 'talos') return undefined;
  const nodes = new Map(
    roster.flatMap((node): [string, TalosNodeSettings][] => (node.talos ? [[keyOf(node), node.talos]] : [])),
  );
  const guests = new Set(roster.filter(({ vm }) => vm && vm.existing === undefined).map(keyOf));
  const { 'load-balancer-pool': pool = [], 'ingress-vip': ingress } = settings;
  return {
    settings: settings.talos ?? talosSection.parse({}),
    version: settings['talos-version'],
    nodes,
    guests,
    loadBalancerCidrs: [...(ingress ? [{ first: ingress, last: ingress }] : []), ...pool].flatMap(cidrsCovering),
    mirror: settings.mirror,
  };
}

export function distributionIssues(settings: Given, roster: readonly Listed[]): Issue[] {
  if (settings.distribution === 'talos') {
    return [...clusterIssues(settings, roster), ...roster.flatMap((node) => nodeIssues(settings, node))];
  }
  const [own] = roster.filter(({ talos }) => talos);
  const needsTalos = 'needs distribution: talos';
  return settings.distribution === undefined
    ? []
    : [...issue(['talos'], settings.talos, needsTalos), ...issue([...(own?.path ?? []), 'talos'], own, needsTalos)];
}

function clusterIssues(settings: Given, roster: readonly Listed[]): Issue[] {
  const { talos, k3s, hooks, backups, 'talos-version': version } = settings;
  const kubernetes = talos?.['kubernetes-version'];
  const mismatch = version && kubernetes && kubernetesProblem(version, kubernetes);
  const hasK3sKeys =
    k3s &&
    (k3s.registries ?? [k3s.config, k3s['control-planes'], k3s.workers].some((keys) => Object.keys(keys).length > 0));
  const hasEndpoint = Boolean(settings['api-vip'] ?? settings['api-names']?.length);
  return [
    ...issue(['talos', 'kubernetes-version'], mismatch, mismatch ?? ''),
    ...issue(['talos', 'schematic'], talos?.schematic && talos.extensions, 'expected either schematic or extensions'),
    ...issue(
      ['api-vip'],
      !hasEndpoint && roster.filter(({ role }) => role === 'control-plane').length > 1,
      'or api-names is required: Talos needs one address for all its control planes',
    ),
    ...issue(['k3s'], hasK3sKeys, 'has no effect on Talos; use talos.patches'),
    ...issue(
      ['hooks', 'before-join'],
      hooks?.['before-join'].length,
      'cannot run on Talos, which has no shell; use talos.patches or extensions',
    ),
    ...issue(
      ['backups', 'schedule'],
      backups?.schedule,
      'is for k3s, since Talos takes no snapshots by itself; run `backup` on a schedule',
    ),
    ...issue(
      ['ssh-jump'],
      settings['ssh-jump'],
      'is not for Talos; the runner must reach ports 50000 and 6443 of the nodes',
    ),
  ];
}

function nodeIssues(
  settings: Given,
  { talos, k3s, path, leased, address, member, 'node-ip': nodeIp }: Listed,
): Issue[] {
  const network: StaticNetwork | undefined = leased ? undefined : (talos?.network ?? settings.talos?.network);
  const ip = nodeIp ?? address;
  return [
    ...issue([...path, 'k3s'], Object.keys(k3s).length > 0, 'has no effect on Talos; use talos.patches'),
    ...issue(
      [...path, 'talos', 'schematic'],
      talos?.schematic && talos.extensions,
      'expected either schematic or extensions',
    ),
    ...issue(
      [...path, 'talos', 'first-address'],
      talos?.['first-address'] && member === 1,
      'is where one node waits, so a group cannot have it',
    ),
    ...issue(
      [...path, 'address'],
      network && !(familyOf(ip) && contains(network.subnet, ip)),
      `expected an IP address in ${network?.subnet ?? ''}, since talos.network makes it static`,
    ),
  ];
}
