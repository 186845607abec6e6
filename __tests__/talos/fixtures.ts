// Builds the inputs of the Talos code from a settings file and a description of the machine.
import { stringify } from 'yaml';
import type { Assignment } from '../../src/cluster/distribution.ts';
import { nodeSettingsOf } from '../../src/distributions/talos/node-settings.ts';
import { installerOf, EMPTY_SCHEMATIC } from '../../src/distributions/talos/image-factory.ts';
import { chooseAttachment } from '../../src/distributions/talos/device-selection.ts';
import type { Disk, Image, Inspection } from '../../src/distributions/talos/inspection.ts';
import type { PatchInput } from '../../src/distributions/talos/config-patches.ts';
import { PINNED_KUBERNETES, PINNED_TALOS } from '../../src/distributions/talos/versions.ts';
import { derive } from '../../src/settings/derive.ts';
import type { Files } from '../support/scratch.ts';
import { settingsOf } from '../support/settings.ts';

export const MAC = 'bc:24:11:00:00:01';
export const TOKEN = { env: 'TOKEN' };
export const NETWORK = { subnet: '192.0.2.0/24', gateway: '192.0.2.1' };
export const PROXMOX = { hosts: { pve: { url: 'https://192.0.2.2:8006', token: TOKEN } }, defaults: NETWORK };
export const IMAGE: Image = {
  version: PINNED_TALOS,
  platform: 'metal',
  secureBoot: false,
  schematic: EMPTY_SCHEMATIC,
  extensions: [],
};

export function written(settings: object = {}, files: Files = {}) {
  const cluster = { distribution: 'talos', 'state-backend': 'file:///srv/state' };
  const nodes = { 'control-planes': ['cp=192.0.2.11'], workers: ['worker=192.0.2.21'] };
  return { file: stringify({ ...cluster, ...nodes, ...settings }), variables: { TOKEN: 'a@pve!b=1234' }, files };
}

/** The control planes come first. */
export function allNodeSettingsOf(settings: object = {}, files: Files = {}) {
  const { spec, talos } = derive(settingsOf(written(settings, files)));
  if (!talos) throw new Error('the settings are not for Talos');
  return spec.nodes.map((node) => nodeSettingsOf(spec, talos, node));
}

export function disk(name: string, gigabytes: number, more: Partial<Disk> = {}): Disk {
  const size = { size: gigabytes * 1e9, pretty_size: `${gigabytes} GB` };
  return { dev_path: `/dev/${name}`, ...size, readonly: false, cdrom: false, ...more };
}

/** A machine that waits in maintenance mode, booted from an ISO. */
export function machine(traits: Partial<Inspection> = {}): Inspection {
  return {
    image: IMAGE,
    hostName: 'talos-abc-def',
    uuid: '',
    systemDisk: undefined,
    configured: undefined,
    links: [{ name: 'enp1s0', mac: MAC, cidrs: ['192.0.2.11/24'] }],
    disks: [disk('sda', 500)],
    ...traits,
  };
}

/** One rendering for each node of a new cluster, on machines with one link and one disk. */
export function renderingsOf(settings: object = {}, files: Files = {}): PatchInput[] {
  const allNodeSettings = allNodeSettingsOf(settings, files);
  const addressOf = ({ node }: (typeof allNodeSettings)[number]) => (node.leased ? '192.0.2.77' : node.address);
  return allNodeSettings.map((nodeSettings) => {
    const { cluster, node } = nodeSettings;
    const cidr = addressOf(nodeSettings).includes(':') ? `${node.address}/64` : '192.0.2.77/24';
    const links = [{ name: 'enp1s0', mac: MAC, cidrs: [cidr] }];
    const { chosen, problem } = chooseAttachment(nodeSettings, machine({ links }), addressOf(nodeSettings));
    if (!chosen) throw new Error(problem);
    const assignment: Assignment = {
      name: node.name ?? 'unnamed',
      version: cluster.version ?? PINNED_KUBERNETES,
      secrets: {},
      fixed: {},
      authority: undefined,
      subnets: [],
      controlPlaneIps: allNodeSettings.filter((one) => one.node.role === 'control-plane').map(addressOf),
    };
    const platform = node.machine ? 'nocloud' : 'metal';
    const installer = installerOf({ ...IMAGE, platform, schematic: EMPTY_SCHEMATIC });
    return {
      nodeSettings,
      assignment,
      attachment: chosen,
      platform,
      disk: '/dev/sda',
      installer,
      talosVersion: PINNED_TALOS,
    };
  });
}
