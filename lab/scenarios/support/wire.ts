// Bad links and a bad mirror, between the product and the lab.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer as createHttpServer, type ServerResponse } from 'node:http';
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
  return { place: `${RUNNER}:${(server.address() as AddressInfo).port}`, close };
}

export interface LinkFault {
  /** It accepts a connection, and then says nothing. */
  silent?: boolean;
  cutAfterBytes?: number;
  bytesPerSecond?: number;
}

/** Leads to the host's SSH port. Its `fault` may be changed at any time. */
export async function linkTo(host: string, fault: LinkFault) {
  const link = { fault };
  async function* hindered(source: Socket) {
    let sent = 0;
    for await (const chunk of source) {
      const { cutAfterBytes = Infinity, bytesPerSecond } = link.fault;
      if ((sent += chunk.length) > cutAfterBytes) throw new Error('cut');
      if (bytesPerSecond) await sleep((1000 * chunk.length) / bytesPerSecond);
      yield chunk;
    }
  }
  const server = createServer({ noDelay: true }, (near) => {
    if (link.fault.silent) return;
    const far = connect({ host: addressOf(host), port: 22, noDelay: true });
    Promise.all([pipeline(hindered(near), far), pipeline(far, near)]).catch(() => [near.destroy(), far.destroy()]);
  });
  return Object.assign(link, await listen(server));
}

export type MirrorFault = 'unavailable' | 'truncated' | 'wrong';

/** The lab's mirror, whose next answers for the k3s binary are those in `faults`. */
export async function unreliableMirror() {
  const faults: MirrorFault[] = [];
  const answer = (response: ServerResponse, file: Buffer, fault: MirrorFault | undefined) => {
    if (fault === 'unavailable') return response.writeHead(503).end();
    response.writeHead(200, { 'content-length': file.length });
    if (fault === 'truncated') return response.write(file.subarray(0, file.length / 2), () => response.destroy());
    return response.end(fault === 'wrong' ? file.fill(0, 0, 100) : file);
  };
  const server = createHttpServer(({ url = '' }, response) => {
    readFile(`${process.env.LAB_MIRROR_FOLDER}${decodeURIComponent(url)}`).then(
      (file) => answer(response, file, url.endsWith('/k3s') ? faults.shift() : undefined),
      () => response.writeHead(404).end(),
    );
  });
  const { place, close } = await listen(server);
  return { url: `http://${place}`, faults, close };
}
