import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { afterThisTest } from './scratch.ts';

/** Listens on loopback until the test ends. */
export async function listen(server: Server): Promise<{ address: string; port: number }> {
  server.on('connection', (socket: Socket) => {
    socket.setNoDelay().on('error', () => undefined);
    afterThisTest(() => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterThisTest(() => server.close());
  return { address: '127.0.0.1', port: (server.address() as AddressInfo).port };
}
