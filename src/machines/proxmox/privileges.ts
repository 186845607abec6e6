// The privileges that the work on a VM needs, and the commands that grant the missing ones.
import { groupBy, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { sh } from '../../system/shell.ts';
import { andList, sha256 } from '../../system/text.ts';
import type { Parameters, ProxmoxApi } from './api.ts';
import { mappingsIn, networksIn, newDiskStoragesIn } from './config-references.ts';
import type { DesiredVm } from './desired-config.ts';
import { templateOf, specOf, type Inventory } from './inventory.ts';
import type { PlannedWork } from './planned-work.ts';

type Permission = readonly [path: string, privilege: string];

const ALL_VMS = '/vms';

const CONFIG = ['CPU', 'Memory', 'Disk', 'CDROM', 'Network', 'HWType', 'Options', 'Cloudinit'].map(
  (part) => `VM.Config.${part}`,
);

const on = (path: string, ...privileges: string[]): Permission[] => privileges.map((privilege) => [path, privilege]);

export async function permissionsFor(
  inventory: Inventory,
  work: PlannedWork,
  vnets: readonly string[],
): Promise<Permission[]> {
  const { key, verb, pve, vm, desired, keys } = work;
  const path = vm ? `/vms/${vm.id}` : ALL_VMS;
  if (verb === 'delete') return on(path, 'VM.PowerMgmt', 'VM.Allocate');

  const agent = verb !== 'adjust' && specOf(inventory, key)?.node.leased ? [await agentPrivilege(pve.api)] : [];
  if (!desired || verb === 'power-on') return on(path, 'VM.PowerMgmt', ...agent);

  const onVm = ['VM.Audit', 'VM.PowerMgmt', ...CONFIG, ...agent];
  const onStorage = on(`/storage/${desired.profile.storage}`, 'Datastore.Audit', 'Datastore.AllocateSpace');
  if (verb !== 'create') return [...on(path, ...onVm), ...onStorage, ...permissionsToSet(keys, vnets)];

  const onNewVm = ['VM.Allocate', ...onVm];
  return [
    ...on(await pathOfNewVm(work, onNewVm), ...onNewVm),
    ...onStorage,
    ...permissionsToCopyDisk(pve.node, desired),
    ...permissionsToSet(keys, vnets),
    ...permissionsToUse(templateOf(inventory, pve, desired)?.config ?? {}, vnets),
  ];
}

/** Proxmox deletes a VM's access control entries with the VM, so only the entries on /vms outlast a rebuild. */
async function pathOfNewVm({ pve, desired, isReplacement }: PlannedWork, needed: readonly string[]): Promise<string> {
  if (desired?.spec.id === undefined || isReplacement) return ALL_VMS;
  const path = `/vms/${desired.spec.id}`;
  const held = await Promise.all([path, ALL_VMS].map((one) => privilegesOn(pve.api, one)));
  return held.some((privileges) => needed.every((one) => privileges.includes(one))) ? path : ALL_VMS;
}

function permissionsToCopyDisk(node: string, { profile }: DesiredVm): Permission[] {
  const { template, 'image-storage': storage } = profile;
  if (template) return on(`/vms/${template}`, 'VM.Audit', 'VM.Clone');
  return [
    ...on(`/storage/${storage}`, 'Datastore.Audit', 'Datastore.AllocateTemplate'),
    ...on(`/nodes/${node}`, 'Sys.AccessNetwork'),
  ];
}

/**
 * The privileges for the networks and mapped devices among a VM's keys, whether they are set or cloned.
 * A VNet's path holds its zone, which Proxmox does not report. VNets need no check: `vnets` has only usable ones.
 */
function permissionsToUse(keys: Parameters, vnets: readonly string[]): Permission[] {
  return [
    ...networksIn(keys)
      .filter(({ bridge }) => !vnets.includes(bridge))
      .flatMap(({ bridge, vlan }) => on(`/sdn/zones/localnetwork/${bridge}${vlan ? `/${vlan}` : ''}`, 'SDN.Use')),
    ...mappingsIn(keys).flatMap((path) => on(path, 'Mapping.Use')),
  ];
}

/** The privileges for the keys that affect something outside the VM. */
function permissionsToSet(keys: Parameters, vnets: readonly string[]): Permission[] {
  return [
    ...('startup' in keys ? on('/', 'Sys.Modify') : []),
    ...newDiskStoragesIn(keys).flatMap((storage) => on(`/storage/${storage}`, 'Datastore.AllocateSpace')),
    ...permissionsToUse(keys, vnets),
  ];
}

async function agentPrivilege(api: ProxmoxApi): Promise<string> {
  const { release } = await api.get<{ release: string }>('/version');
  return parseInt(release) < 9 ? 'VM.Monitor' : 'VM.GuestAgent.Audit';
}

async function privilegesOn(api: ProxmoxApi, path: string): Promise<string[]> {
  const held = await api.get<Record<string, Record<string, number> | undefined>>('/access/permissions', { path });
  // The value says whether a privilege propagates. A privilege on /vms covers VMs only if it does.
  return Object.entries(held[path] ?? {}).flatMap(([name, propagates]) => (propagates || path !== ALL_VMS ? name : []));
}

export async function missingPrivileges(api: ProxmoxApi, permissions: readonly Permission[]): Promise<Problem[]> {
  const checks = [...groupBy(permissions, ([path]) => path)].map(async ([path, group]) => {
    const held = await privilegesOn(api, path);
    const needed = unique(group.map(([, privilege]) => privilege)).sort();
    return { path, needed, held, missing: needed.filter((privilege) => !held.includes(privilege)) };
  });
  const lacking = (await Promise.all(checks)).filter(({ missing }) => missing.length > 0);
  if (lacking.length === 0) return [];

  const [user = ''] = api.tokenId.split('!');
  const grants = lacking.map(({ path, needed, held }) => {
    // An entry on a path replaces those above it, so the role includes the inherited privileges.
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
