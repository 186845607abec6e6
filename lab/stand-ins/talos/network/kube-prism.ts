// KubePrism: a port on loopback that forwards to any API server that answers.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Config } from '../config/load.ts';
import { onChange } from '../machine/changes.ts';
import type { Machine } from '../machine/machine.ts';

/** How the node's own programs reach the API. */
export function clusterUrl({ machine, cluster }: Config): string {
  const { enabled, port } = machine.features.kubePrism;
  return enabled ? `https://127.0.0.1:${port}` : cluster.controlPlane.endpoint;
}

function upstreams({ config, members, isControlPlane }: Machine): { host: string; port: number }[] {
  const { endpoint, localAPIServerPort } = config.cluster.controlPlane;
  const { hostname, port } = new URL(endpoint);
  return [
    ...(isControlPlane ? [{ host: '127.0.0.1', port: localAPIServerPort }] : []),
    ...members.flatMap(({ addresses, controlPlane }) =>
      controlPlane ? addresses.map((host) => ({ host, port: controlPlane.port })) : [],
    ),
    { host: hostname, port: Number(port || 443) },
  ];
}

async function forward(machine: Machine, client: Socket): Promise<void> {
  client.on('error', () => client.destroy());
  for (const target of upstreams(machine)) {
    const upstream = connect({ ...target, noDelay: true });
    try {
      await once(upstream, 'connect', { signal: AbortSignal.timeout(1000) });
    } catch {
      upstream.destroy();
      continue;
    }
    pipeline(client, upstream, client, () => undefined);
    return;
  }
  client.destroy();
}

export function startKubePrism(machine: Machine): void {
  const listener = createServer({ noDelay: true }, (client) => void forward(machine, client));
  const listen = onChange(async ({ enabled, port }: Config['machine']['features']['kubePrism']) => {
    if (listener.listening) listener.close();
    if (enabled) await once(listener.listen(port, '127.0.0.1'), 'listening');
  });
  machine.control('KubePrism', 500, () => listen(machine.config.machine.features.kubePrism));
}
