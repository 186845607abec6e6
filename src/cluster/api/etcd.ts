import { once } from 'node:events';
import { connect, type IncomingHttpHeaders } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import protobuf from 'protobufjs';
import { addressIn } from '../../system/address.ts';
import { connectTls, type TlsTarget } from '../../system/tls.ts';
import { within } from '../../system/wait.ts';

const CALL_TIMEOUT_MS = 5000;
const FRAME_HEADER_BYTES = 5;

// The fields of etcd's etcdserverpb/rpc.proto that are used here.
const { root: messages } = protobuf.parse(`
  syntax = "proto3";
  message Header { uint64 cluster_id = 1; }
  message Member { uint64 id = 1; string name = 2; repeated string peer_urls = 3; bool is_learner = 5; }
  message StatusRequest {}
  message StatusResponse { Header header = 1; uint64 leader = 4; bool is_learner = 10; }
  message MemberListRequest {}
  message MemberListResponse { repeated Member members = 2; }
  message MemberRemoveRequest { uint64 id = 1; }
  message MemberRemoveResponse {}
`);

export interface Member {
  readonly id: string;
  /** The node that it runs on. Empty until the member has started once. */
  readonly node: string;
  readonly address: string;
  readonly learner: boolean;
}

export interface MemberStatus {
  readonly etcdClusterId: string;
  /** It has a leader, and a vote in choosing one. */
  readonly voting: boolean;
}

export interface Etcd {
  status(): Promise<MemberStatus>;
  members(): Promise<Member[]>;
  remove(member: Member): Promise<void>;
}

/** One member's gRPC API. `nodeOf` tells a node's name from its member's. */
export function etcdAt(target: TlsTarget, nodeOf: (memberName: string) => string): Etcd {
  return {
    async status() {
      const { header, leader, isLearner } = (await call(target, 'Maintenance', 'Status')) as {
        header: { clusterId: string };
        leader: string;
        isLearner: boolean;
      };
      return { etcdClusterId: header.clusterId, voting: leader !== '0' && !isLearner };
    },
    async members() {
      const { members } = (await call(target, 'Cluster', 'MemberList')) as {
        members: { id: string; name: string; peerUrls: string[]; isLearner: boolean }[];
      };
      return members.map(({ id, name, peerUrls, isLearner }) => ({
        id,
        node: nodeOf(name),
        address: addressIn(peerUrls[0] ?? '') ?? '',
        learner: isLearner,
      }));
    },
    async remove({ id }) {
      await call(target, 'Cluster', 'MemberRemove', { id });
    },
  };
}

// A unary gRPC call over plain HTTP/2, since grpc-js cannot be handed a connection that runs inside SSH.
async function call(target: TlsTarget, service: string, method: string, fields: object = {}): Promise<unknown> {
  const requestType = messages.lookupType(`${method}Request`);
  const responseType = messages.lookupType(`${method}Response`);
  const message = requestType.encode(requestType.fromObject(fields)).finish();
  const frameHeader = Buffer.alloc(FRAME_HEADER_BYTES);
  frameHeader.writeUInt32BE(message.length, 1);

  const answer = await post(target, `/etcdserverpb.${service}/${method}`, Buffer.concat([frameHeader, message]));
  const response = responseType.decode(answer.subarray(FRAME_HEADER_BYTES));
  return responseType.toObject(response, { longs: String, defaults: true });
}

async function post(target: TlsTarget, path: string, body: Buffer): Promise<Buffer> {
  const socket = await within(CALL_TIMEOUT_MS, undefined, connectTls(target, 'h2'));
  const session = connect('https://etcd', { createConnection: () => socket }).on('error', () => undefined);
  try {
    const stream = session.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      te: 'trailers',
    });
    const outcome: IncomingHttpHeaders = {};
    const note = (headers: IncomingHttpHeaders): unknown => Object.assign(outcome, headers);
    stream.on('response', note).on('trailers', note).end(body);
    const [answer] = await within(CALL_TIMEOUT_MS, undefined, Promise.all([buffer(stream), once(stream, 'close')]));
    if (outcome['grpc-status'] === '0') return answer;
    throw new Error(`etcd answered: ${decodeURIComponent(String(outcome['grpc-message'] ?? 'nothing'))}`);
  } finally {
    session.destroy();
  }
}
