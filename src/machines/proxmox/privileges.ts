// What the token must be allowed, and the commands that allow it.
import { groupBy, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { sh } from '../../system/shell.ts';
import { andList, sha256 } from '../../system/text.ts';
import type { Parameters, ProxmoxApi } from './api.ts';
import { mappingsIn, networksIn, newDiskStoragesIn } from './keys.ts';
import type { Design } from './render.ts';
import type { Place } from './vm.ts';

export type Need = readonly [path: string, privilege: string];

export const ALL_VMS = '/vms';

const CONFIG = ['CPU', 'Memory', 'Disk', 'CDROM', 'Network', 'HWType', 'Options', 'Cloudinit'].map(
  (part) => `VM.Config.${part}`,
);

export const on = (path: string, ...privileges: string[]): Need[] => privileges.map((privilege) => [path, privilege]);

export function toConfigure(vmPath: string, { profile: { storage } }: Design): Need[] {
  return [
    ...on(vmPath, 'VM.Audit', 'VM.PowerMgmt', ...CONFIG),
    ...on(`/storage/${storage}`, 'Datastore.Audit', 'Datastore.AllocateSpace'),
  ];
}

/**
 * For the networks and mapped devices among a VM's keys, whether they are set or cloned.
 * A VNet's path has its zone, which Proxmox does not tell. But it lists only the `vnets` that the token has access to.
 */
export function toUse(keys: Parameters, vnets: readonly string[]): Need[] {
  return [
    ...networksIn(keys)
      .filter(({ bridge }) => !vnets.includes(bridge))
      .flatMap(({ bridge, vlan }) => on(`/sdn/zones/localnetwork/${bridge}${vlan ? `/${vlan}` : ''}`, 'SDN.Use')),
    ...mappingsIn(keys).flatMap((path) => on(path, 'Mapping.Use')),
  ];
}

/** The few of a VM's keys that reach beyond it. */
export function toSet(keys: Parameters, vnets: readonly string[]): Need[] {
  return [
    ...('startup' in keys ? on('/', 'Sys.Modify') : []),
    ...newDiskStoragesIn(keys).flatMap((storage) => on(`/storage/${storage}`, 'Datastore.AllocateSpace')),
    ...toUse(keys, vnets),
  ];
}

export function toCreate(vmPath: string, { node }: Place, design: Design): Need[] {
  const { template, 'image-storage': imageStorage } = design.profile;
  const source = template
    ? on(`/vms/${template}`, 'VM.Audit', 'VM.Clone')
    : [
        ...on(`/storage/${imageStorage}`, 'Datastore.Audit', 'Datastore.AllocateTemplate'),
        ...on(`/nodes/${node}`, 'Sys.AccessNetwork'),
      ];
  return [...on(vmPath, 'VM.Allocate'), ...toConfigure(vmPath, design), ...source];
}

export async function toAskAgent({ api }: Place, vmPath: string): Promise<Need[]> {
  const { release } = await api.get<{ release: string }>('/version');
  return on(vmPath, parseInt(release) < 9 ? 'VM.Monitor' : 'VM.GuestAgent.Audit');
}

async function privilegesOn(api: ProxmoxApi, path: string): Promise<string[]> {
  const held = await api.get<Record<string, Record<string, number> | undefined>>('/access/permissions', { path });
  // The value says whether a privilege propagates. One on /vms that does not covers no VM.
  return Object.entries(held[path] ?? {}).flatMap(([name, propagates]) => (propagates || path !== ALL_VMS ? name : []));
}

/** Whether the token has those of `needs` that are on `path`. */
export async function hasPrivilegesOn(api: ProxmoxApi, path: string, needs: readonly Need[]): Promise<boolean> {
  const held = await privilegesOn(api, path);
  return needs.every(([other, privilege]) => other !== path || held.includes(privilege));
}

export async function missingPrivileges(api: ProxmoxApi, needs: readonly Need[]): Promise<Problem[]> {
  const checks = [...groupBy(needs, ([path]) => path)].map(async ([path, group]) => {
    const held = await privilegesOn(api, path);
    const needed = unique(group.map(([, privilege]) => privilege)).sort();
    return { path, needed, held, missing: needed.filter((privilege) => !held.includes(privilege)) };
  });
  const lacking = (await Promise.all(checks)).filter(({ missing }) => missing.length > 0);
  if (lacking.length === 0) return [];

  const [user = ''] = api.tokenId.split('!');
  const grants = lacking.map(({ path, needed, held }) => {
    // An entry on a path replaces those above it, so the role has what was inherited, too.
    const privileges = unique([...needed, ...held])
      .sort()
      .join();
    const role = `HomelabK8s-${sha256(privileges).slice(0, 6)}`;
    return [
      sh`pveum role add ${role} --privs ${privileges}`,
      sh`pveum acl modify ${path} --roles ${role} --users ${user} --tokens ${api.tokenId}`,
    ];
  });
  const summary = andList(lacking.map(({ path, missing }) => `${missing.join(', ')} on ${path}`));
  const message = `the token ${api.tokenId} lacks ${summary}. To grant that, run on the host:\n${unique(grants.flat()).join('\n')}`;
  return [{ subject: `proxmox.hosts.${api.name}`, message }];
}
