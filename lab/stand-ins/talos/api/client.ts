import { Client, Metadata, type ChannelCredentials, type ServiceError } from '@grpc/grpc-js';
import { unchanged, type Call } from './server.ts';
import { decode, encode, methodNamed, Refusal } from './wire.ts';

export interface Peer {
  /** With its port. */
  address: string;
  credentials: ChannelCredentials;
}

/** A connection for each call, so that none waits out a back-off after its peer has rebooted. */
export async function* forward(peer: Peer, call: Omit<Call, 'roles'>): AsyncGenerator<Buffer> {
  const client = new Client(`ipv4:${peer.address}`, peer.credentials, {
    'grpc.use_local_subchannel_pool': 1,
    // A peer that loses power closes nothing.
    'grpc.keepalive_time_ms': 10_000,
    // TLS lets no address be a server's name, and Node warns of it.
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
    throw Object.assign(new Refusal('UNKNOWN', details), { code });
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
