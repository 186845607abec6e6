// gRPC over plain HTTP/2, since grpc-js cannot be handed a connection that runs inside SSH.
import { once } from 'node:events';
import { connect, type IncomingHttpHeaders } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import type { Type } from 'protobufjs';
import { connectTls, type TlsTarget } from '../../system/tls.ts';
import { within } from '../../system/wait.ts';

const CONNECT_TIMEOUT_MS = 5000;
const FRAME_HEADER_BYTES = 5;

export interface Call {
  readonly path: string;
  readonly request: Type;
  readonly response: Type;
  readonly fields: object;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
}

/** Resolves to the messages of the answer: one, unless the method streams. 64-bit numbers are decimal text. */
export async function callGrpc<Reply>(target: TlsTarget, call: Call): Promise<Reply[]> {
  const { path, request, response, fields, timeoutMs, signal } = call;
  const decode = (reply: Buffer): Reply =>
    response.toObject(response.decode(reply), { longs: String, enums: String, defaults: true }) as Reply;
  const socket = await within(CONNECT_TIMEOUT_MS, signal, connectTls(target, 'h2'));
  const session = connect('https://grpc', { createConnection: () => socket }).on('error', () => undefined);
  try {
    const stream = session.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      te: 'trailers',
    });
    const outcome: IncomingHttpHeaders = {};
    const note = (headers: IncomingHttpHeaders): unknown => Object.assign(outcome, headers);
    stream
      .on('response', note)
      .on('trailers', note)
      .end(framed(request.encode(request.fromObject(fields)).finish()));
    const [answer] = await within(timeoutMs, signal, Promise.all([buffer(stream), once(stream, 'close')]));
    if (outcome['grpc-status'] === '0') return unframed(answer).map(decode);
    throw new Error(decodeURIComponent(String(outcome['grpc-message'] ?? 'the response was incomplete')));
  } finally {
    session.destroy();
  }
}

function framed(message: Uint8Array): Buffer {
  const header = Buffer.alloc(FRAME_HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

function unframed(frames: Buffer): Buffer[] {
  const messages: Buffer[] = [];
  for (let offset = 0; offset < frames.length;) {
    const start = offset + FRAME_HEADER_BYTES;
    offset = start + frames.readUInt32BE(offset + 1);
    messages.push(frames.subarray(start, offset));
  }
  return messages;
}
