// The nodes, one by one: each group is written out.
import type { Role } from '../cluster/spec.ts';
import type { VmSettings } from '../machines/proxmox/settings.ts';
import { proxmoxOptions, type ProxmoxOptions } from '../machines/proxmox/vm-spec.ts';
import { countUp, familyOf } from '../system/address.ts';
import { issue, type Issue, type Path } from '../system/fields.ts';
import type { NodeSettings } from './nodes.ts';
import { LIMITS, type Settings } from './schema.ts';

const LISTS = { 'control-planes': 'control-plane', workers: 'worker' } as const;
const LONGEST_NAME = 63;

export interface Listed extends Omit<NodeSettings, 'address' | 'count' | 'proxmox'> {
  readonly role: Role;
  readonly address: string;
  readonly leased: boolean;
  readonly vm: VmSettings | undefined;
  readonly member: number | undefined;
  /** Of its entry in the settings. */
  readonly path: Path;
}

function entriesOf(settings: Partial<Settings>): { entry: NodeSettings; role: Role; path: Path }[] {
  return (['control-planes', 'workers'] as const).flatMap((key) =>
    (settings[key] ?? []).map((entry, index) => ({ entry, role: LISTS[key], path: [key, index] })),
  );
}

/** It stops one past the limit, which is enough to refuse. */
export function rosterOf(settings: Partial<Settings>): Listed[] {
  const roster: Listed[] = [];
  for (const { entry, role, path } of entriesOf(settings)) {
    const { count, address: addresses, proxmox, ...shared } = entry;
    const vm = proxmox === undefined && count !== undefined && settings.proxmox ? {} : (proxmox ?? undefined);
    for (let index = 0; index < (count ?? 1) && roster.length <= LIMITS.nodes; index++) {
      const member = count === undefined ? undefined : index;
      const name = member === undefined ? entry.name : `${entry.name ?? role}-${index + 1}`;
      const [first = ''] = addresses;
      const given = addresses.length === 1 && familyOf(first) ? countUp(first, index) : (addresses[index] ?? first);
      // Where the runner reaches a server is for its cloud to say, even if the settings choose its own address.
      const leased = entry.openstack !== undefined || (vm !== undefined && given === 'dhcp');
      const own = entry.openstack && given !== 'dhcp' ? given : undefined;
      const nodeIp = own ?? (entry['node-ip'] && countUp(entry['node-ip'], index));
      // No name under .invalid is ever resolved.
      const address = leased ? `${name ?? roster.length}.invalid` : given;
      roster.push({ ...shared, name, address, 'node-ip': nodeIp, role, leased, vm, member, path });
    }
  }
  return roster;
}

export function groupIssues(settings: Partial<Settings>): Issue[] {
  const issues = entriesOf(settings).flatMap(({ entry: { name = '', count, address }, path }) => {
    const at = [...path, 'address'];
    const [first = ''] = address;
    const countsUp = address.length === 1 && (familyOf(first) !== undefined || first === 'dhcp');
    return [
      ...issue(at, count === undefined && address.length > 1, 'expected one address; a list needs count'),
      ...issue(
        at,
        !countsUp && address.length < (count ?? 0),
        `expected an IP address to count up from, or a list of ${count ?? 0}`,
      ),
      ...issue([...path, 'name'], count && `${name}-${count}`.length > LONGEST_NAME, 'is too long to take a number'),
    ];
  });
  const controlPlanes = settings['control-planes']?.reduce((sum, { count = 1 }) => sum + count, 0);
  return [
    ...issues,
    ...issue(['control-planes'], controlPlanes === 0, 'expected at least one control plane'),
    ...issue(
      ['control-planes'],
      (controlPlanes ?? 0) > LIMITS.controlPlanes,
      `expected at most ${LIMITS.controlPlanes} in all`,
    ),
  ];
}

export function proxmoxOf(settings: Partial<Settings>, roster: readonly Listed[]): ProxmoxOptions | undefined {
  const tenants = roster.flatMap(({ vm, member, path, user = settings['ssh-user'] ?? '', ...node }) =>
    vm ? [{ node: { ...node, user }, vm, member, path }] : [],
  );
  return (
    settings.proxmox &&
    proxmoxOptions(settings.proxmox, settings['proxmox-api-token'], tenants, settings.distribution === 'talos')
  );
}
