import { isIP } from 'node:net';
import { root } from '../access.ts';
import { fail } from '../errors.ts';
import type { NetworkInterface } from '../machines.ts';
import { each, flag, forRoot, integer, missing, text } from '../schema/parameters.ts';
import { shutDown, start, stop } from '../vms/power.ts';
import { hasAgent } from '../vms/vm.ts';
import { startVmTask, vmOf, vmPath, type Call, type Route } from './route.ts';

const timeout = integer(0);
const stopping = { timeout, ...each('skiplock keepActive', forRoot(flag)) };
const command = (name: string): Pick<Route, 'method' | 'path' | 'needs'> => ({
  method: 'POST',
  path: `${vmPath}/status/${name}`,
  needs: ['/vms/{vmid}', 'VM.PowerMgmt'],
});

export function startVm(call: Call): string {
  call.cluster.checkQuorum();
  return startVmTask(call, 'qmstart', (vm, task) => start(call.cluster, vm, task, call.parameters));
}

const asTheAgentSays = ({ name, mac, addresses }: NetworkInterface): object => ({
  name,
  'hardware-address': mac,
  // The agent leaves the list out when it is empty.
  'ip-addresses':
    addresses.length === 0
      ? undefined
      : addresses.map((cidr) => {
          const [ip = '', prefix] = cidr.split('/');
          return { 'ip-address': ip, 'ip-address-type': `ipv${isIP(ip)}`, prefix: Number(prefix) };
        }),
});

export const powerRoutes: Route[] = [
  {
    method: 'GET',
    path: `${vmPath}/status/current`,
    needs: ['/vms/{vmid}', 'VM.Audit'],
    answer: (call) => {
      const { status, config } = vmOf(call);
      return { ...status, qmpstatus: status.status, ha: { managed: 0 }, agent: hasAgent(config) ? 1 : undefined };
    },
  },
  { ...command('start'), parameters: { timeout, skiplock: forRoot(flag), machine: missing(text) }, answer: startVm },
  {
    ...command('stop'),
    parameters: { ...stopping, 'overrule-shutdown': flag },
    answer: (call) => startVmTask(call, 'qmstop', (vm) => stop(call.cluster, vm, call.parameters)),
  },
  {
    ...command('shutdown'),
    parameters: { ...stopping, forceStop: flag },
    answer: (call) => startVmTask(call, 'qmshutdown', (vm) => shutDown(call.cluster, vm, call.parameters)),
  },
  {
    ...command('reboot'),
    parameters: { timeout },
    answer: (call) => {
      if (!vmOf(call).running) fail(`VM ${call.vmid} not running`);
      return startVmTask(call, 'qmreboot', async (vm) => {
        await shutDown(call.cluster, vm, call.parameters);
        // Proxmox's daemon starts it again in a task of its own, so it may still be off when this one ends.
        startVm({ ...call, user: root });
      });
    },
  },
  {
    method: 'GET',
    path: `${vmPath}/agent/network-get-interfaces`,
    needs: ['/vms/{vmid}', 'VM.GuestAgent.Audit', 'VM.GuestAgent.Unrestricted'],
    answer: async (call) => {
      const { config, running, process } = vmOf(call);
      if (!config.agent) fail('No QEMU guest agent configured');
      if (!running) fail(`VM ${call.vmid} is not running`);
      const interfaces = hasAgent(config) && process?.guest?.system.agent && (await process.machine.interfaces());
      return interfaces ? { result: interfaces.map(asTheAgentSays) } : fail('QEMU guest agent is not running');
    },
  },
];
