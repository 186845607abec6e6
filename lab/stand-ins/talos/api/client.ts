import { Client, Metadata, type ChannelCredentials, type ServiceError } from '@grpc/grpc-js';
import { unchanged, type Call } from './server.ts';
import { decode, encode, methodNamed, GrpcError } from './protobuf.ts';

export interface Peer {
  /** Includes the port. */
  address: string;
  credentials: ChannelCredentials;
}

/** Each call gets its own connection, so that no call waits for a reconnect back-off after the peer has rebooted. */
export async function* forward(peer: Peer, call: Omit<Call, 'roles'>): AsyncGenerator<Buffer> {
  const client = new Client(`ipv4:${peer.address}`, peer.credentials, {
    'grpc.use_local_subchannel_pool': 1,
    // A peer that loses power does not close the connection.
    'grpc.keepalive_time_ms': 10_000,
    // TLS does not allow an IP address as the server name, and Node warns about it.
    'grpc.ssl_target_name_override': 'localhost',
  });
  const stream = client.makeBidiStreamRequest(call.method.path, unchanged, unchanged, call.metadata);
  call.signal.addEventListener('abort', () => stream.cancel());
  for (const request of call.requests) stream.write(request);
  stream.end();
  try {
    yield* stream;
  } catch (error) {
    const { code, details } = error as ServiceError;
    throw Object.assign(new GrpcError('UNKNOWN', details), { code });
  } finally {
    client.close();
  }
}

export async function ask<T>(peer: Peer, name: string, request: object, headers: Record<string, string>): Promise<T> {
  const method = methodNamed(name);
  const requests = [encode(method.request, request)];
  const metadata = Metadata.fromHttp2Headers(headers);
  let reply: Buffer | undefined;
  for await (const bytes of forward(peer, { method, requests, metadata, signal: AbortSignal.timeout(10_000) })) {
    reply = method.listsReplies ? (decode('Replies', bytes) as { entries: Buffer[] }).entries[0] : bytes;
  }
  if (!reply) throw new Error(`${peer.address} gave no reply to ${name}`);
  return decode(method.reply, reply) as T;
}
