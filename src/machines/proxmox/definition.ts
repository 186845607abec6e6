import type { DiskImage } from '../../cluster/machines/source.ts';
import type { SettingsOf } from '../../definitions/entry.ts';
import type { MachineSourceDefinition } from '../../definitions/machine-source.ts';
import { splitToken } from '../../system/proxmox-token.ts';
import { keys } from './settings.ts';
import { proxmoxIssues, proxmoxOptions, type ProxmoxOptions } from './vm-spec.ts';

export type Settings = SettingsOf<typeof keys>;

export const proxmox: MachineSourceDefinition<'proxmox', typeof keys, Settings, ProxmoxOptions> = {
  name: 'proxmox',
  title: 'Proxmox',
  requiredKey: 'proxmox.hosts',
  claimsGroups: true,
  hasGuestAgent: ({ proxmox: vm }) => vm?.existing === undefined,

  keys,
  isSecret(path) {
    const key = String(path.at(-1));
    const isToken = path[0] === 'proxmox' && /(^|-)token$/.test(key) && path.length === (path[1] === 'hosts' ? 4 : 3);
    return isToken || (key === 'cipassword' && path.includes('proxmox'));
  },
  secretParts: (path, secret) => (/^proxmox.*token$/.test(path.join()) ? [splitToken(secret).secret] : []),

  optionsOf({ proxmox: section, 'proxmox-api-token': token }, nodes, { isOperatingSystem }) {
    const vms = nodes.flatMap(({ proxmox: vm, member, path, ...node }) => (vm ? [{ node, vm, member, path }] : []));
    return section && proxmoxOptions(section, token, vms, isOperatingSystem);
  },

  issues: proxmoxIssues,

  async open(options, { run, spec, distribution, mirror, runnerKeys }) {
    const { openProxmox } = await import('./proxmox.ts');
    const diskImageFor = async (key: string): Promise<DiskImage | undefined> => {
      const node = spec.nodes.find(({ machine }) => machine === key);
      return node && distribution.diskImageFor?.(node);
    };
    return openProxmox(run, { ...options, cluster: spec.name, mirror, runnerKeys, diskImageFor });
  },
};
