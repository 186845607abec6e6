// What a server is to the plan, and how it departs from its wish. Pure.
import type { Machine, MachineDifference } from '../../cluster/machines/source.ts';
import { addressOf, byNameOrId, floatingIpOn, our, serverOf, wishOf, type Estate } from './estate.ts';
import { markOn, tagOf } from './marks.ts';
import type { Flavor, Port, Server } from './resources.ts';
import { ADMIN_HOST, adminHostOf, type Wish } from './vm-spec.ts';

// A system that has been up for longer has had its chance to boot.
const BOOT_MS = 180_000;

/** The action that ends each state of sleep. */
export const WAKERS: Readonly<Record<string, string | undefined>> = {
  ...{ SHUTOFF: 'os-start', PAUSED: 'unpause', SUSPENDED: 'resume' },
  ...{ SHELVED: 'unshelve', SHELVED_OFFLOADED: 'unshelve' },
};

export interface Change extends MachineDifference {
  readonly mend?: 'confirm' | 'tag' | 'grow';
}

export const isBusy = (server: Server): boolean =>
  server.status !== 'ERROR' && (server.status === 'BUILD' || Boolean(server['OS-EXT-STS:task_state']));

export function faultOf({ status, fault }: Server): string {
  return fault ? `${status}: ${fault.message.trim().replace(/\.$/, '')}` : status;
}

export function flavorOf({ flavors }: Estate, wish: Wish): Flavor | undefined {
  return byNameOrId(flavors, wish.flavor)[0];
}

export function describe(estate: Estate, key: string): Machine {
  const { options } = estate;
  const [server, port, wish] = [serverOf(estate, key), our(estate, 'ports', key), wishOf(estate, key)];
  const nodeIp = addressOf(port);
  const isInside = key !== ADMIN_HOST && adminHostOf(options) !== undefined;
  const address = isInside ? nodeIp : floatingIpOn(estate, port)?.floating_ip_address;
  const known = { key, owned: true, address, nodeIp, subnet: options.settings.subnet };
  if (!server) return { ...known, title: 'its server', place: key, differences: [], ...absenceOf(port) };

  const { id, status, hostId, updated } = server;
  const { role, user } = markOn(server, options.cluster) ?? {};
  // Only what has never run is known to hold nothing.
  const isStillborn = status === 'ERROR' && !server['OS-SRV-USG:launched_at'] && wish !== undefined;
  return {
    ...{ ...known, user, identity: id, title: `the server ${id}`, role: role === ADMIN_HOST ? undefined : role },
    place: hostId ? `the hypervisor ${hostId.slice(0, 8)}` : key,
    state: isStillborn ? 'unfinished' : WAKERS[status] ? 'off' : 'on',
    booting: status === 'ACTIVE' && Date.now() - Date.parse(updated) < BOOT_MS,
    cause: address === undefined ? `its ${port ? 'floating IP' : 'port'} is missing` : undefined,
    fault: troubleOf(server, port),
    traits: { id, ...(nodeIp && { 'fixed-ip': nodeIp }) },
    differences: wish && !isStillborn ? changesOf(estate, wish, server) : [],
  };
}

function absenceOf(port: Port | undefined): Pick<Machine, 'state' | 'cause'> {
  if (!port?.device_id) return { state: 'missing' };
  const cause =
    `its port is attached to ${port.device_id}, which is not marked as this node. ` +
    'If that is its server, give it its properties back; otherwise detach the port';
  return { state: 'unknown', cause };
}

function troubleOf(server: Server, port: Port | undefined): string | undefined {
  const { id, status } = server;
  if (['ERROR', 'BUILD', 'RESCUE', 'SOFT_DELETED', 'UNKNOWN'].includes(status)) {
    return `the server ${id} is in ${faultOf(server)}`;
  }
  const isUnplugged = ['ACTIVE', 'SHUTOFF'].includes(status) && !isBusy(server) && port?.device_id !== id;
  return isUnplugged ? `the server ${id} has lost its port, and gets it back only by being made anew` : undefined;
}

export function changesOf(estate: Estate, wish: Wish, server: Server): Change[] {
  const { flavor, status, tags, image } = server;
  const [wanted, address] = [flavorOf(estate, wish), addressOf(our(estate, 'ports', wish.key))];
  const [size, hasVolume] = [estate.bootVolumes.get(server.id)?.size ?? wish.volume ?? 0, image === ''];
  const isOtherFlavor = flavor.original_name !== (wanted?.name ?? wish.flavor);
  const hint = wish.role === ADMIN_HOST ? 'delete the server, which is then made anew' : '`rebuild` it';
  const impossible = (what: string): Change => ({
    what: `${what}. Put the setting back, or ${hint}.`,
    effect: 'impossible',
  });

  const changes: (Change | false)[] = [
    status === 'VERIFY_RESIZE' && { what: 'its resize is not confirmed', effect: 'live', mend: 'confirm' },
    status === 'ACTIVE' &&
      tags?.includes(tagOf(estate.options.cluster)) === false && {
        what: 'its tag is missing',
        effect: 'live',
        mend: 'tag',
      },
    isOtherFlavor &&
      (wanted && !hasVolume && wanted.disk < flavor.disk
        ? impossible(`its disk cannot shrink from ${flavor.disk} GiB to the ${wanted.disk} of ${wanted.name}`)
        : { what: `its flavor is ${flavor.original_name}, not ${wish.flavor}`, effect: 'reboot' }),
    hasVolume !== (wish.volume !== undefined) &&
      impossible(`it boots from ${hasVolume ? 'a volume' : "its flavor's disk"}, which cannot change`),
    size > (wish.volume ?? size) && impossible(`its volume cannot shrink from ${size} GiB`),
    size < (wish.volume ?? size) && {
      ...{ what: `its volume has ${size} GiB, not ${wish.volume ?? 0}`, effect: 'live', mend: 'grow' },
    },
    address !== undefined &&
      address !== (wish.address ?? address) &&
      impossible(`its address is ${address}, which cannot change`),
  ];
  return changes.filter((change) => change !== false);
}
