// Stand-in Talos machines, and the real talosctl to drive them.
import { addressOf, eventually, execute, lab } from './lab.ts';

export const KUBERNETES_VERSION = '1.34.3';
export const TALOSCONFIG = `${process.env.HOME}/talosconfig`;
/** Clears the variables that the lab sets for k3s, which a user of Talos does not have. */
export const WITHOUT_SSH = { HOMELAB_K8S_SSH_PRIVATE_KEY: '', HOMELAB_K8S_K3S_VERSION: '' };
const FACTORY = `${process.env.HOMELAB_K8S_MIRROR}/factory.talos.dev`;

/** Resolves to standard output and standard error together, since talosctl reports many results on the latter. */
export const talosctl = (args: string[], talosconfig = '') =>
  execute('sh', ['-c', 'exec talosctl "$@" 2>&1', 'talosctl', ...args], { env: { TALOSCONFIG: talosconfig } });

/** The specs by ID, from the output of `talosctl get -o json`, which is one object after another. */
function specsIn(output: string) {
  const resources = JSON.parse(`[${output.replace(/^}\n{/gm, '},{')}]`) as { metadata: { id: string }; spec: never }[];
  return Object.fromEntries(resources.map(({ metadata, spec }) => [metadata.id, spec]));
}

/** Runs talosctl against a node, with the talosconfig that the scenario has put at TALOSCONFIG. */
export const onTalos = (address: string, ...args: string[]) =>
  talosctl(['--endpoints', address, '--nodes', address, ...args], TALOSCONFIG);

export const patchOnTalos = (address: string, patches: object[], ...flags: string[]) =>
  onTalos(address, 'patch', 'machineconfig', ...patches.map((patch) => `--patch=${JSON.stringify(patch)}`), ...flags);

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
