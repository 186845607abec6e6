// What the token must be allowed, and the commands that allow it.
import { groupBy, unique } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { sh } from '../../system/shell.ts';
import { andList, sha256 } from '../../system/text.ts';
import type { Parameters, ProxmoxApi } from './api.ts';
import type { Design } from './render.ts';
import { propertiesOf, type Place } from './vm.ts';

export type Need = readonly [path: string, privilege: string];

const CONFIG = ['CPU', 'Memory', 'Disk', 'CDROM', 'Network', 'HWType', 'Options', 'Cloudinit'].map(
  (part) => `VM.Config.${part}`,
);

export const on = (path: string, ...privileges: string[]): Need[] => privileges.map((privilege) => [path, privilege]);

export function toConfigure(vmPath: string, { profile: { storage, bridge, vlan } }: Design): Need[] {
  return [
    ...on(vmPath, 'VM.Audit', 'VM.PowerMgmt', ...CONFIG),
    ...on(`/storage/${storage}`, 'Datastore.Audit', 'Datastore.AllocateSpace'),
    ...on(`/sdn/zones/localnetwork/${bridge}${vlan ? `/${vlan}` : ''}`, 'SDN.Use'),
  ];
}

/** The few of a VM's keys that reach beyond it. */
export function toSet(keys: Parameters = {}): Need[] {
  return Object.entries(keys).flatMap(([key, value]) => {
    if (key === 'startup') return on('/', 'Sys.Modify');
    const bus = /^(?:host)?(pci|usb)\d+$/.exec(key)?.[1];
    const { mapping } = propertiesOf(String(value));
    return bus && mapping ? on(`/mapping/${bus}/${mapping}`, 'Mapping.Use') : [];
  });
}

export function toCreate(vmPath: string, { node }: Place, design: Design): Need[] {
  const { template, config, 'image-storage': imageStorage } = design.profile;
  const source = template
    ? on(`/vms/${template}`, 'VM.Audit', 'VM.Clone')
    : [
        ...on(`/storage/${imageStorage}`, 'Datastore.Audit', 'Datastore.AllocateTemplate'),
        ...on(`/nodes/${node}`, 'Sys.AccessNetwork'),
      ];
  return [...on(vmPath, 'VM.Allocate'), ...toConfigure(vmPath, design), ...toSet(config), ...source];
}

export async function toAskAgent({ api }: Place, vmPath: string): Promise<Need[]> {
  const { release } = await api.get<{ release: string }>('/version');
  return on(vmPath, parseInt(release) < 9 ? 'VM.Monitor' : 'VM.GuestAgent.Audit');
}

export async function missingPrivileges(api: ProxmoxApi, needs: readonly Need[]): Promise<Problem[]> {
  const checks = [...groupBy(needs, ([path]) => path)].map(async ([path, group]) => {
    const held = (await api.get<Record<string, object | undefined>>('/access/permissions', { path }))[path] ?? {};
    const needed = unique(group.map(([, privilege]) => privilege)).sort();
    return { path, needed, held: Object.keys(held), missing: needed.filter((privilege) => !(privilege in held)) };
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
