// Describes a server for the planner, with its differences from the settings. Pure.
import type { Machine, MachineDifference } from '../../cluster/machines/source.ts';
import { isBooting } from '../common.ts';
import { addressOf, byNameOrId, floatingIpOn, owned, serverOf, specOf, type Inventory } from './inventory.ts';
import { markerOf, tagOf } from './markers.ts';
import type { Flavor, Port, Server } from './resources.ts';
import { ADMIN_HOST, adminHostOf, type VmSpec } from './vm-spec.ts';

/** The action that starts a server, for each status in which it is off. */
export const START_ACTIONS: Readonly<Record<string, string | undefined>> = {
  SHUTOFF: 'os-start',
  PAUSED: 'unpause',
  SUSPENDED: 'resume',
  SHELVED: 'unshelve',
  SHELVED_OFFLOADED: 'unshelve',
};

interface Difference extends MachineDifference {
  readonly repair?: 'confirm' | 'tag' | 'grow';
}

export const isBusy = (server: Server): boolean =>
  server.status !== 'ERROR' && (server.status === 'BUILD' || Boolean(server['OS-EXT-STS:task_state']));

export function faultOf({ status, fault }: Server): string {
  return fault ? `${status}: ${fault.message.trim().replace(/\.$/, '')}` : status;
}

export function flavorOf({ flavors }: Inventory, spec: VmSpec): Flavor | undefined {
  return byNameOrId(flavors, spec.flavor)[0];
}

export function describe(inventory: Inventory, key: string): Machine {
  const { options } = inventory;
  const [server, port, spec] = [serverOf(inventory, key), owned(inventory, 'ports', key), specOf(inventory, key)];
  const nodeIp = addressOf(port);
  const isInside = key !== ADMIN_HOST && adminHostOf(options) !== undefined;
  const address = isInside ? nodeIp : floatingIpOn(inventory, port)?.floating_ip_address;
  const known = { key, owned: true, address, nodeIp, subnet: options.settings.subnet };
  if (!server) return { ...known, title: 'its server', place: key, differences: [], ...stateWithoutServer(port) };

  const { id, status, hostId, updated } = server;
  const { role, user } = markerOf(server, options.cluster) ?? {};
  // Only a server that has never run is known to hold no data.
  const failedToBuild = status === 'ERROR' && !server['OS-SRV-USG:launched_at'] && spec !== undefined;
  return {
    ...known,
    user,
    identity: id,
    title: `the server ${id}`,
    role: role === ADMIN_HOST ? undefined : role,
    place: hostId ? `the hypervisor ${hostId.slice(0, 8)}` : key,
    state: failedToBuild ? 'unfinished' : START_ACTIONS[status] ? 'off' : 'on',
    booting: status === 'ACTIVE' && isBooting(Date.now() - Date.parse(updated)),
    cause: address === undefined ? `its ${port ? 'floating IP' : 'port'} is missing` : undefined,
    fault: problemOf(server, port),
    traits: { id, ...(nodeIp && { 'fixed-ip': nodeIp }) },
    differences: spec && !failedToBuild ? changesOf(inventory, spec, server) : [],
  };
}

function stateWithoutServer(port: Port | undefined): Pick<Machine, 'state' | 'cause'> {
  if (!port?.device_id) return { state: 'missing' };
  const cause =
    `its port is attached to ${port.device_id}, which is not marked as this node. ` +
    'If that is its server, restore its homelab-k8s-* properties; otherwise detach the port';
  return { state: 'unknown', cause };
}

function problemOf(server: Server, port: Port | undefined): string | undefined {
  const { id, status } = server;
  if (['ERROR', 'BUILD', 'RESCUE', 'SOFT_DELETED', 'UNKNOWN'].includes(status)) {
    return `the server ${id} is in ${faultOf(server)}`;
  }
  const isUnplugged = ['ACTIVE', 'SHUTOFF'].includes(status) && !isBusy(server) && port?.device_id !== id;
  return isUnplugged ? `the server ${id} has lost its port, and gets it back only by being created again` : undefined;
}

export function changesOf(inventory: Inventory, spec: VmSpec, server: Server): Difference[] {
  const { flavor, status, tags, image } = server;
  const [wanted, address] = [flavorOf(inventory, spec), addressOf(owned(inventory, 'ports', spec.key))];
  const [size, hasVolume] = [inventory.bootVolumes.get(server.id)?.size ?? spec.volume ?? 0, image === ''];
  const wantedSize = spec.volume ?? size;
  const isOtherFlavor = flavor.original_name !== (wanted?.name ?? spec.flavor);
  const lacksTag = tags?.includes(tagOf(inventory.options.cluster)) === false;
  const hint = `Put the setting back, or ${spec.role === ADMIN_HOST ? 'delete the server, which is then created again' : '`rebuild` it'}.`;
  const impossible = (what: string): Difference => ({ what: `${what}. ${hint}`, effect: 'impossible' });

  const changes: (Difference | false)[] = [
    status === 'VERIFY_RESIZE' && { what: 'its resize is not confirmed', effect: 'live', repair: 'confirm' },
    status === 'ACTIVE' && lacksTag && { what: 'its tag is missing', effect: 'live', repair: 'tag' },
    isOtherFlavor &&
      (wanted && !hasVolume && wanted.disk < flavor.disk
        ? impossible(`its disk cannot shrink from ${flavor.disk} GiB to the ${wanted.disk} of ${wanted.name}`)
        : { what: `its flavor is ${flavor.original_name}, not ${spec.flavor}`, effect: 'reboot' }),
    hasVolume !== (spec.volume !== undefined) &&
      impossible(`it boots from ${hasVolume ? 'a volume' : "its flavor's disk"}, which cannot change`),
    size > wantedSize && impossible(`its volume cannot shrink from ${size} GiB`),
    size < wantedSize && { what: `its volume has ${size} GiB, not ${wantedSize}`, effect: 'live', repair: 'grow' },
    address !== undefined &&
      address !== (spec.address ?? address) &&
      impossible(`its address is ${address}, which cannot change`),
  ];
  return changes.filter((change) => change !== false);
}
