// The stand-in for Proxmox on the lab's network, with VMs that really boot. It lives in the scenario's process.
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { labMachines } from '../../hosts/proxmox.ts';
import { VmHost } from '../../hosts/vm.ts';
import { runningFolder } from '../../places.ts';
import { cloudImages } from '../../recipes/cloud-images.ts';
import type { ProxmoxHost } from '../../stand-ins/proxmox/host.ts';
import { startProxmox as startStandIn, type Options, type Proxmox } from '../../stand-ins/proxmox/start.ts';
import { eventually, execute } from './lab.ts';

export { privilegesTo } from '../../stand-ins/proxmox/access.ts';
export type { Proxmox, ProxmoxHost };

export const SUBNET = '10.77.0.0/24';
export const GATEWAY = '10.77.0.1';
export const PUBLIC_KEY = readFileSync(`${runningFolder}/key.pub`, 'utf8').trim();

function image(path: string) {
  const file = readFileSync(`${process.env.LAB_MIRROR_FOLDER}/${path}`);
  return { url: `${process.env.HOMELAB_K8S_MIRROR}/${path}`, sha256: createHash('sha256').update(file).digest('hex') };
}

export const IMAGES = { withAgent: image(cloudImages.withAgent), withoutAgent: image(cloudImages.withoutAgent) };

/** The hosts listen on 10.77.0.2:8006 and up, where pods reach them too. */
export async function startProxmox<const Name extends string>(
  names: Name[],
  options: Options = {},
): Promise<Proxmox<Name>> {
  const addressOf = (index: number) => `10.77.0.${2 + index}`;
  const setAddresses = (verb: string) =>
    Promise.all(names.map((_, index) => execute('ip', ['address', verb, `${addressOf(index)}/24`, 'dev', 'br0'])));
  await setAddresses('replace');
  const listen = (index: number) => ({ address: addressOf(index), port: 8006 });
  const proxmox = await startStandIn(names, { machines: labMachines(), listen, ...options });
  const stop = async () => {
    await proxmox.stop();
    await setAddresses('delete');
    const log = process.env.LAB_PROXMOX_CALLS;
    if (log) appendFileSync(log, proxmox.calls.map((call) => `${JSON.stringify(call)}\n`).join(''));
  };
  return { ...proxmox, stop };
}

/** Settings for `addVm` that give it an address, or `dhcp`, and let the lab's key in as `ubuntu`. */
export function reachableAt(address: string) {
  const ipconfig0 = address === 'dhcp' ? 'ip=dhcp' : `ip=${address}/24,gw=${GATEWAY}`;
  return { ipconfig0, ciuser: 'ubuntu', sshkeys: encodeURIComponent(PUBLIC_KEY) };
}

/** Runs a shell command as root in a running VM, given by ID or name, as soon as that has booted. */
export async function inVm({ cluster }: ProxmoxHost, which: number | string, command: string) {
  const vm = [...cluster.vms.values()].find(({ id, config }) => id === which || config.name === which);
  const machine = vm?.running && vm.process?.machine;
  if (!(machine instanceof VmHost)) throw new Error(`VM ${which} is missing, off or without a system`);
  await eventually(() => machine.run('systemctl is-active multi-user.target'));
  return (await machine.run(command)).trim();
}
