// Stand-in Talos machines, and the real talosctl to drive them.
import { addressOf, eventually, execute, lab } from './lab.ts';

export const KUBERNETES_VERSION = '1.34.3';
export const TALOSCONFIG = `${process.env.HOME}/talosconfig`;
/** What the lab sets for k3s, and a user of Talos does not have. */
export const WITHOUT_SSH = { HOMELAB_K8S_SSH_PRIVATE_KEY: '', HOMELAB_K8S_K3S_VERSION: '' };
export const FACTORY = `${process.env.HOMELAB_K8S_MIRROR}/factory.talos.dev`;

/** Gives both of its outputs, since talosctl reports much on standard error. */
export const talosctl = (args: string[], talosconfig = '') =>
  execute('sh', ['-c', 'exec talosctl "$@" 2>&1', 'talosctl', ...args], { env: { TALOSCONFIG: talosconfig } });

/** The specs in the output of `talosctl get -o json`, which is one object after another, by ID. */
export function specsIn(output: string) {
  const resources = JSON.parse(`[${output.replace(/^}\n{/gm, '},{')}]`) as { metadata: { id: string }; spec: never }[];
  return Object.fromEntries(resources.map(({ metadata, spec }) => [metadata.id, spec]));
}

/** With the talosconfig that a scenario has put at TALOSCONFIG. */
export const onTalos = (address: string, ...args: string[]) =>
  talosctl(['--endpoints', address, '--nodes', address, ...args], TALOSCONFIG);

export async function readOnTalos(address: string, type: string) {
  return specsIn(await onTalos(address, 'get', type, '--output=json'));
}

export async function readInMaintenance(address: string, type: string) {
  return specsIn(await talosctl(['get', type, '--insecure', '--nodes', address, '--output', 'json']));
}

export async function expectMaintenance(address: string) {
  await eventually(() => readInMaintenance(address, 'machinestatus'));
}

/** Wipes the hosts, and returns once they wait in maintenance mode. `lab wipe` makes them ordinary hosts again. */
export async function bootTalos(hosts: string[], ...options: string[]) {
  await lab(['talos', ...options, ...hosts]);
  await Promise.all(hosts.map((host) => expectMaintenance(addressOf(host))));
}

export async function registerSchematic(extensions: string[]): Promise<string> {
  const body = JSON.stringify({ customization: { systemExtensions: { officialExtensions: extensions } } });
  const response = await fetch(`${FACTORY}/schematics`, { method: 'POST', body });
  return (await response.json()).id;
}
