import { once } from 'node:events';
import type { Server } from 'node:http';

/** Listens on loopback, and resolves to a function that stops the server. */
export async function listen(server: Server, port: number): Promise<() => Promise<void>> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return async () => {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  };
}
