import protobuf from 'protobufjs';
import { addressIn } from '../../system/address.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { sha256 } from '../../system/text.ts';
import type { TlsTarget } from '../../system/tls.ts';
import { callGrpc, type Call } from './grpc.ts';

const CALL_TIMEOUT_MS = 5000;
const DIGEST_BYTES = 32;

// The fields of etcd's etcdserverpb/rpc.proto that are used here.
const { root: messages } = protobuf.parse(`
  syntax = "proto3";
  message Header { uint64 cluster_id = 1; uint64 member_id = 2; }
  message Member { uint64 id = 1; string name = 2; repeated string peer_urls = 3; bool is_learner = 5; }
  message StatusRequest {}
  message StatusResponse { Header header = 1; string version = 2; uint64 leader = 4; bool is_learner = 10; }
  enum AlarmType { NONE = 0; NOSPACE = 1; CORRUPT = 2; }
  message AlarmMember { uint64 member_id = 1; AlarmType alarm = 2; }
  message AlarmRequest {}
  message AlarmResponse { repeated AlarmMember alarms = 2; }
  message MemberListRequest {}
  message MemberListResponse { repeated Member members = 2; }
  message MemberRemoveRequest { uint64 id = 1; }
  message MemberRemoveResponse {}
  message RangeRequest { bytes key = 1; bool count_only = 9; }
  message RangeResponse { int64 count = 4; }
  message SnapshotRequest {}
  message SnapshotResponse { bytes blob = 3; }
`);

export interface Member {
  readonly id: string;
  /** The name of the member's node. It is empty until the member has started once. */
  readonly node: string;
  readonly address: string;
  readonly learner: boolean;
}

export interface MemberStatus {
  readonly etcdClusterId: string;
  readonly memberId: string;
  readonly etcdVersion: string;
  /** The member has a leader and is not a learner. */
  readonly voting: boolean;
}

export interface Alarm {
  readonly memberId: string;
  readonly alarm: string;
}

export interface Etcd {
  status(): Promise<MemberStatus>;
  members(): Promise<Member[]>;
  alarms(): Promise<Alarm[]>;
  remove(member: Member): Promise<void>;
  /** The same bytes as `etcdctl snapshot save` writes, checked against the digest at their end. */
  snapshot(): Promise<Buffer>;
}

interface Responses {
  'Maintenance/Status': {
    header: { clusterId: string; memberId: string };
    version: string;
    leader: string;
    isLearner: boolean;
  };
  'Maintenance/Alarm': { alarms: Alarm[] };
  'Maintenance/Snapshot': { blob: Buffer };
  'Cluster/MemberList': { members: { id: string; name: string; peerUrls: string[]; isLearner: boolean }[] };
  'Cluster/MemberRemove': object;
  'KV/Range': { count: string };
}

/** One member's gRPC API. `nodeOf` converts a member's name to its node's name. */
export function etcdAt(
  run: Run,
  target: TlsTarget,
  nodeOf: (memberName: string) => string,
): Etcd & { has(key: string): Promise<boolean> } {
  const ask = async <Method extends keyof Responses>(method: Method, fields = {}): Promise<Responses[Method]> => {
    const [response] = await call(target, method, fields, { timeoutMs: CALL_TIMEOUT_MS });
    if (!response) throw new Error('etcd sent an empty response');
    return response;
  };
  return {
    async status() {
      const { header, version, leader, isLearner } = await ask('Maintenance/Status');
      const voting = leader !== '0' && !isLearner;
      return { etcdClusterId: header.clusterId, memberId: header.memberId, etcdVersion: version, voting };
    },
    async members() {
      return (await ask('Cluster/MemberList')).members.map(({ id, name, peerUrls, isLearner }) => ({
        id,
        node: nodeOf(name),
        address: addressIn(peerUrls[0] ?? '') ?? '',
        learner: isLearner,
      }));
    },
    async alarms() {
      return (await ask('Maintenance/Alarm')).alarms;
    },
    async remove({ id }) {
      await ask('Cluster/MemberRemove', { id });
    },
    async has(key) {
      return (await ask('KV/Range', { key: Buffer.from(key), countOnly: true })).count !== '0';
    },
    async snapshot() {
      const parts = await call(target, 'Maintenance/Snapshot', {}, run);
      return checkedSnapshot(Buffer.concat(parts.map(({ blob }) => blob)));
    },
  };
}

export function isWholeSnapshot(snapshot: Buffer): boolean {
  const digest = snapshot.subarray(-DIGEST_BYTES).toString('hex');
  return snapshot.length > DIGEST_BYTES && sha256(snapshot.subarray(0, -DIGEST_BYTES)) === digest;
}

export function checkedSnapshot(snapshot: Buffer): Buffer {
  if (!isWholeSnapshot(snapshot)) throw new Error("etcd's snapshot does not match its own digest");
  return snapshot;
}

async function call<Method extends keyof Responses>(
  target: TlsTarget,
  method: Method,
  fields: object,
  { timeoutMs, signal }: Pick<Call, 'timeoutMs' | 'signal'>,
): Promise<Responses[Method][]> {
  const typeOf = (part: string): protobuf.Type => messages.lookupType(method.replace(/.*\//, '') + part);
  const types = { path: `/etcdserverpb.${method}`, request: typeOf('Request'), response: typeOf('Response') };
  return callGrpc<Responses[Method]>(target, { ...types, fields, timeoutMs, signal }).catch((error: unknown) => {
    throw new Error(`etcd: ${messageOf(error)}`, { cause: error });
  });
}
