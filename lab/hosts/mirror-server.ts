// Serves a folder over HTTP and logs each request. Usage: mirror-server.ts FOLDER URL READY-FILE
import { createReadStream, statSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join, normalize } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { ImageFactory } from '../stand-ins/image-factory.ts';

const [folder = '', url = '', readyFile = ''] = process.argv.slice(2);

function find(target: string): { path: string; size: number } | undefined {
  try {
    const path = join(folder, normalize(decodeURIComponent(new URL(target, url).pathname)));
    const stats = statSync(path);
    return stats.isFile() ? { path, size: stats.size } : undefined;
  } catch {
    return undefined;
  }
}

const factory = new ImageFactory();
const factoryPrefix = '/factory.talos.dev';

async function askFactory(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method = '', url: target = '' } = request;
  const { status, body } = factory.answer(method, target.slice(factoryPrefix.length), await text(request));
  console.log(method, target, status);
  response.writeHead(status, { 'content-length': Buffer.byteLength(body) }).end(body);
}

const { hostname, port } = new URL(url);
createServer((request, response) => {
  if (request.url?.startsWith(`${factoryPrefix}/`)) {
    askFactory(request, response).catch(() => response.destroy());
    return;
  }
  const file = find(request.url ?? '/');
  response.writeHead(file ? 200 : 404, { 'content-length': file?.size ?? 0 });
  console.log(request.method, request.url, response.statusCode);
  // The only likely error is a client that disconnects.
  if (file && request.method !== 'HEAD') pipeline(createReadStream(file.path), response, () => undefined);
  else response.end();
}).listen(Number(port), hostname, () => writeFileSync(readyFile, ''));
