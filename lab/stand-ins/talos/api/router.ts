// apid's routing: a call names its `node`, or several `nodes`, and a control plane forwards it.
import { once } from 'node:events';
import { isIPv4 } from 'node:net';
import { PassThrough } from 'node:stream';
import { Metadata, status, type ChannelCredentials } from '@grpc/grpc-js';
import { messageOf } from '../../shared/log.ts';
import type { Machine } from '../machine/machine.ts';
import { forward } from './client.ts';
import { answer, codeOf, type Call, type Dispatch, type Handlers } from './server.ts';
import { decode, encode, GrpcError } from './protobuf.ts';

export const apidPort = 50000;

// Node joins the values of a repeated header.
const valuesOf = ({ metadata }: Call, key: string): string[] =>
  metadata.get(key).flatMap((value) => String(value).split(/, ?/));

/** Formats a gRPC error as Go does. */
function describe(error: unknown): string {
  const words = status[codeOf(error)].toLowerCase();
  const code = words.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  return `rpc error: code = ${code} desc = ${messageOf(error)}`;
}

/** One node's replies, each marked with the node. A failure also becomes a reply. */
async function* withOrigin(node: string, { method }: Call, replies: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const mark = (reply: Buffer, details = {}): Buffer =>
    Buffer.concat([reply, encode('Origin', { node: { hostname: node, ...details } })]);
  try {
    for await (const reply of replies) {
      const entries = method.listsReplies ? (decode('Replies', reply) as { entries: Buffer[] }).entries : [reply];
      yield* entries.map((entry) => mark(entry));
    }
  } catch (error) {
    yield mark(Buffer.alloc(0), { error: describe(error), status: { code: codeOf(error), message: messageOf(error) } });
  }
}

async function* merged(call: Call, streams: AsyncIterable<Buffer>[]): AsyncGenerator<Buffer> {
  const all = new PassThrough({ objectMode: true });
  const { signal } = call;
  const copies = streams.map(async (stream) => {
    for await (const reply of stream) if (!all.write(reply)) await once(all, 'drain', { signal });
  });
  void Promise.allSettled(copies).then(() => all.end());
  if (call.method.listsReplies) yield encode('Replies', { entries: await all.toArray() });
  else yield* all;
}

export function router(machine: Machine, handlers: Handlers, credentials: ChannelCredentials): Dispatch {
  const isLocal = (node: string): boolean => machine.names.includes(node);

  async function* on(node: string | undefined, call: Call): AsyncGenerator<Buffer> {
    if (node === undefined || isLocal(node)) {
      if (!call.roles.some((role) => call.method.roles.includes(role))) {
        throw new GrpcError('PERMISSION_DENIED', 'not authorized');
      }
      yield* answer(handlers, call);
      return;
    }
    const address = isIPv4(node) ? node : machine.members.find(({ hostname }) => hostname === node)?.addresses[0];
    if (!address) throw new GrpcError('UNAVAILABLE', 'name resolver error: produced zero addresses');
    const metadata = Metadata.fromHttp2Headers({ 'talos-role': call.roles.join(',') });
    yield* forward({ address: `${address}:${apidPort}`, credentials }, { ...call, metadata });
  }

  return (direct) => {
    const impersonates = direct.roles.includes('os:impersonator');
    const call = impersonates ? { ...direct, roles: valuesOf(direct, 'talos-role') } : direct;
    const nodes = valuesOf(call, 'nodes');
    const [node] = valuesOf(call, 'node');
    if (!machine.isControlPlane) {
      if ([...nodes, node ?? []].flat().every(isLocal)) return on(undefined, call);
      throw new GrpcError('PERMISSION_DENIED', 'no request forwarding');
    }
    if (nodes.length === 0) return on(node, call);
    if (call.method.path.startsWith('/cosi.')) {
      throw new GrpcError('INVALID_ARGUMENT', 'one-2-many proxying is not supported for COSI methods');
    }
    return merged(
      call,
      nodes.map((target) => withOrigin(target, call, on(target, call))),
    );
  };
}
