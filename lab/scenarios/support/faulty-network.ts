// Faulty connections and a faulty mirror, between the product and the lab.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { addressOf } from './lab.ts';

const RUNNER = '10.77.0.1';

async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.on('error', () => undefined)));
  await once(server.listen(0, RUNNER), 'listening');
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { address: RUNNER, port: (server.address() as AddressInfo).port, close };
}

interface ConnectionFault {
  cutAfterBytes?: number;
  bytesPerSecond?: number;
}

/** A proxy for the host's SSH port. Its `fault` may be changed at any time. */
export async function sshProxy(host: string, fault: ConnectionFault) {
  const proxy = { fault };
  async function* withFault(source: Socket) {
    let sent = 0;
    for await (const chunk of source) {
      const { cutAfterBytes = Infinity, bytesPerSecond } = proxy.fault;
      if ((sent += chunk.length) > cutAfterBytes) throw new Error('cut');
      if (bytesPerSecond) await sleep((1000 * chunk.length) / bytesPerSecond);
      yield chunk;
    }
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: addressOf(host), port: 22, noDelay: true });
    Promise.all([pipeline(withFault(near), far), pipeline(far, near)]).catch(() => [near.destroy(), far.destroy()]);
  });
  return Object.assign(proxy, await listen(server));
}

/** Serves the lab's mirror, with a corrupted k3s binary. */
export async function corruptMirror() {
  const server = createHttpServer(({ url = '' }, response) => {
    readFile(`${process.env.LAB_MIRROR_FOLDER}${decodeURIComponent(url)}`).then(
      (file) => response.end(url.endsWith('/k3s') ? file.fill(0, 0, 100) : file),
      () => response.writeHead(404).end(),
    );
  });
  const { address, port, close } = await listen(server);
  return { url: `http://${address}:${port}`, close };
}
