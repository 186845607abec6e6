// Replaces the discovery service at discovery.talos.dev. The nodes of a cluster announce themselves by broadcast.
import { createHash } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import ipaddr from 'ipaddr.js';
import type { Machine } from '../machine/machine.ts';
import { systemName } from '../machine/system-files.ts';

export interface Member {
  nodeId: string;
  addresses: string[];
  hostname: string;
  machineType: string;
  operatingSystem: string;
  controlPlane?: { port: number };
}

interface Announcement {
  cluster: string;
  member: Member;
  leaves: boolean;
}

const port = 50002;
// As with the service, a node that died without a reset stays a member for this long.
const memberTtlMs = 30 * 60 * 1000;

function clusterOf({ config }: Machine): string | undefined {
  const { id, secret, discovery } = config.cluster;
  if (!discovery.enabled || discovery.registries.service.disabled) return undefined;
  return createHash('sha256').update(id).update(secret).digest('hex');
}

const describe = (machine: Machine): Member => ({
  nodeId: machine.identity,
  addresses: machine.addresses,
  hostname: machine.fullName,
  machineType: machine.config.machine.type,
  operatingSystem: systemName(machine.image),
  ...(machine.isControlPlane && { controlPlane: { port: machine.config.cluster.controlPlane.localAPIServerPort } }),
});

export class Discovery {
  readonly #heard = new Map<string, { member: Member; time: number }>();
  #leaves = false;
  #announce: (() => void) | undefined;

  get members(): Member[] {
    return [...this.#heard.values()].filter(({ time }) => Date.now() - time < memberTtlMs).map(({ member }) => member);
  }

  async start(machine: Machine): Promise<void> {
    const socket = createSocket('udp4').on('message', (data) => {
      const { cluster, member, leaves } = JSON.parse(data.toString()) as Announcement;
      if (cluster !== clusterOf(machine)) return;
      if (leaves) this.#heard.delete(member.nodeId);
      else this.#heard.set(member.nodeId, { member, time: Date.now() });
    });
    await once(socket.bind(port), 'listening');
    socket.setBroadcast(true);
    this.#announce = () => {
      const cluster = clusterOf(machine);
      if (!cluster) {
        this.#heard.clear();
        return;
      }
      const message = JSON.stringify({
        cluster,
        member: describe(machine),
        leaves: this.#leaves,
      } satisfies Announcement);
      for (const address of machine.network.addresses) {
        // Errors are ignored, since the announcement is repeated.
        socket.send(message, port, ipaddr.IPv4.broadcastAddressFromCIDR(address).toString(), () => undefined);
      }
    };
    machine.control('discovery', 500, this.#announce);
  }

  withdraw(): void {
    this.#leaves = true;
    this.#announce?.();
  }
}
