// A gRPC server that treats every call as a two-way stream, as it is on the wire. Forwarding then only copies bytes.
import { once } from 'node:events';
import { promisify } from 'node:util';
import { Server, status, type Metadata, type ServerCredentials, type ServerDuplexStream } from '@grpc/grpc-js';
import { messageOf } from '../../shared/log.ts';
import { decode, encode, methods, GrpcError, type Method } from './protobuf.ts';

export interface Call {
  method: Method;
  requests: Buffer[];
  metadata: Metadata;
  roles: string[];
  /** Aborts when the caller has gone. */
  signal: AbortSignal;
}

/** A handler takes the decoded request, or all of them for a streaming call, and returns a reply or a stream. */
export type Handlers = Record<string, (request: never, call: Call) => object | Promise<object>>;
export type Dispatch = (call: Call) => AsyncIterable<Buffer>;

export const unchanged = (bytes: Buffer): Buffer => bytes;

export const codeOf = (error: unknown): status => (error instanceof GrpcError ? error.code : status.UNKNOWN);

export async function* answer(handlers: Handlers, call: Call): AsyncGenerator<Buffer> {
  const { method } = call;
  const handler = handlers[method.name];
  if (!handler) throw new GrpcError('UNIMPLEMENTED', `method ${method.name} not implemented`);
  const requests = call.requests.map((bytes) => decode(method.request, bytes));
  const result = await handler((method.takesStream ? requests : requests[0]) as never, call);
  for await (const reply of method.givesStream ? (result as AsyncIterable<object>) : [result]) {
    const bytes = encode(method.reply, reply);
    yield method.listsReplies ? encode('Replies', { entries: [bytes] }) : bytes;
  }
}

async function serveCall(
  method: Method,
  dispatch: Dispatch,
  stream: ServerDuplexStream<Buffer, Buffer>,
): Promise<void> {
  const gone = new AbortController();
  const { signal } = gone;
  stream.on('cancelled', () => gone.abort());
  const requests: Buffer[] = [];
  // A certificate's organisations are its roles.
  const roles = [stream.getAuthContext().sslPeerCertificate?.subject.O ?? []].flat();
  try {
    await once(
      stream.on('data', (bytes: Buffer) => requests.push(bytes)),
      'end',
      { signal },
    );
    for await (const reply of dispatch({ method, requests, metadata: stream.metadata, roles, signal })) {
      if (!stream.write(reply)) await once(stream, 'drain', { signal });
    }
    stream.end();
  } catch (error) {
    if (!signal.aborted) stream.emit('error', { code: codeOf(error), details: messageOf(error) });
  }
}

/** Returns a function that frees the port, and lets the calls in progress finish. */
export async function serve(port: number, credentials: ServerCredentials, dispatch: Dispatch): Promise<() => void> {
  const server = new Server();
  for (const method of methods) {
    const handler = (stream: ServerDuplexStream<Buffer, Buffer>): void => void serveCall(method, dispatch, stream);
    server.register(method.path, handler, unchanged, unchanged, 'bidi');
  }
  await promisify(server.bindAsync.bind(server))(`0.0.0.0:${port}`, credentials);
  return () => server.tryShutdown(() => undefined);
}
