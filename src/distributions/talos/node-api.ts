// One node's Talos API. Frequent reads go over gRPC from this process, since each start of talosctl costs about 0.1 s
// of CPU. All changes go through talosctl, which knows how each release of Talos wants them.
import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import protobuf from 'protobufjs';
import { parse } from 'yaml';
import { callGrpc } from '../../cluster/api/grpc.ts';
import { hostPort } from '../../system/address.ts';
import { messageOf } from '../../system/errors.ts';
import { dialDirectly } from '../../system/ssh/connect.ts';
import type { Credentials } from '../../system/tls.ts';
import { CALL_TIMEOUT_MS, TALOS_PORT, type Call, type Result, type Talosctl } from './talosctl.ts';

const CLOCK_TOLERANCE_MS = 10_000;

// The fields of COSI's state.proto and Talos's machine.proto that are used here.
const { root } = protobuf.parse(`
  syntax = "proto3";
  service State { rpc List(Query) returns (stream Found); }
  service MachineService {
    rpc List(Path) returns (stream Empty);
    rpc Read(Path) returns (stream Data);
    rpc Mounts(Empty) returns (MountsReply);
    rpc EtcdStatus(Empty) returns (StatusReply);
    rpc EtcdMemberList(MemberQuery) returns (MembersReply);
    rpc EtcdAlarmList(Empty) returns (AlarmsReply);
  }
  message Empty {}
  message Query { string namespace = 1; string type = 2; }
  message Found { Resource resource = 1; }
  message Resource { Metadata metadata = 1; Spec spec = 2; }
  message Metadata { string id = 3; string version = 4; }
  message Spec { string yaml_spec = 2; }
  message Path { string path = 1; }
  message Data { bytes bytes = 2; }
  message Mount { uint64 size = 2; uint64 available = 3; string mounted_on = 4; }
  message Status { string protocol_version = 1; uint64 leader = 4; bool is_learner = 9; uint64 member_id = 10; }
  message MemberQuery { bool query_local = 1; }
  message Member { uint64 id = 2; string hostname = 3; repeated string peer_urls = 4; bool is_learner = 6; }
  message Alarm { enum Type { NONE = 0; NOSPACE = 1; CORRUPT = 2; } uint64 member_id = 1; Type alarm = 2; }
  message MountsReply { message Node { repeated Mount items = 2; } Node node = 1; }
  message StatusReply { message Node { repeated Status items = 2; } Node node = 1; }
  message MembersReply { message Node { repeated Member items = 3; } Node node = 1; }
  message AlarmsReply { message Node { repeated Alarm items = 2; } Node node = 1; }
`);

/** What each method answers. */
interface Replies {
  List: object;
  Read: { bytes: Buffer };
  Mounts: { size: string; available: string; mountedOn: string };
  EtcdStatus: { protocolVersion: string; leader: string; isLearner: boolean; memberId: string };
  EtcdMemberList: { id: string; hostname: string; peerUrls: string[]; isLearner: boolean };
  EtcdAlarmList: { memberId: string; alarm: string };
}

type Resource<Spec> = Readonly<{ id: string; version: string; spec: Spec }>;

/** The cluster's admin identity, in the two forms that this process and talosctl need. */
export interface Identity {
  readonly credentials: Credentials;
  readonly talosconfig: string;
}

export class NodeApi {
  /** A node in maintenance mode takes no `identity`. `ownAddress` is the node's address behind NAT. */
  constructor(
    private readonly talosctl: Talosctl,
    readonly address: string,
    private readonly identity?: Identity,
    private readonly ownAddress?: string,
  ) {}

  /** Runs talosctl against the node. */
  call(args: readonly string[], call: Call = {}): Promise<Result> {
    return this.withAddress((address) => {
      if (!this.identity) return this.talosctl.call([...args, '--insecure', '--nodes', address], call);
      const target = ['--endpoints', hostPort({ address, port: TALOS_PORT }), '--nodes', this.ownAddress ?? address];
      const files = { ...call.files, talosconfig: this.identity.talosconfig };
      return this.talosctl.call([...args, ...target], { ...call, files });
    });
  }

  async text(args: readonly string[]): Promise<string> {
    return (await this.call(args)).output.toString();
  }

  /** Lists the resources of a type, which is named without its suffix `.talos.dev`. */
  async list<Spec>(type: string, namespace = 'runtime'): Promise<Resource<Spec>[]> {
    type Found = Record<'resource', { metadata: { id: string; version: string }; spec: { yamlSpec: string } }>;
    const found = await this.grpc<Found>('cosi.resource.State/List', { namespace, type: `${type}.talos.dev` });
    return found.map(({ resource: { metadata, spec } }) => ({
      ...metadata,
      spec: parse(spec.yamlSpec, { logLevel: 'silent', resolveKnownTags: false }) as Spec,
    }));
  }

  async one<Spec>(type: string, namespace?: string): Promise<Spec | undefined> {
    return (await this.list<Spec>(type, namespace))[0]?.spec;
  }

  /** Calls a read-only method of MachineService. Resolves to the streamed messages, or to the items of the reply. */
  async query<Name extends keyof Replies>(name: Name, fields = {}, timeoutMs?: number): Promise<Replies[Name][]> {
    type Reply = Replies[Name] & { node?: { items: Replies[Name][] } };
    const replies = await this.grpc<Reply>(`machine.MachineService/${name}`, fields, timeoutMs);
    return replies.flatMap((reply) => reply.node?.items ?? [reply]);
  }

  /** The request names no target node, so the node that receives it answers for itself. */
  private async grpc<Reply>(method: string, fields: object, timeoutMs = CALL_TIMEOUT_MS): Promise<Reply[]> {
    const { requestType, responseType } = root.lookup(method.replace(/.*\./, '').split('/')) as protobuf.Method;
    const [request, response] = [root.lookupType(requestType), root.lookupType(responseType)];
    const { signal } = this.talosctl.run;
    return this.withAddress((address) => {
      const target = {
        host: address,
        credentials: this.identity?.credentials ?? { ca: '', cert: '', key: '' },
        skipVerification: !this.identity,
        dial: () => dialDirectly({ address, port: TALOS_PORT }, signal),
      };
      return callGrpc<Reply>(target, { path: `/${method}`, request, response, fields, timeoutMs, signal });
    });
  }

  private async withAddress<T>(request: (address: string) => Promise<T>): Promise<T> {
    // A worker refuses a call to any name but its own host name, because it cannot forward calls.
    const { address } = await lookup(this.address, { order: 'ipv4first' });
    // The client certificate has just been issued, so a node whose clock is behind refuses it at first.
    for (const deadline = Date.now() + CLOCK_TOLERANCE_MS; ;) {
      try {
        return await request(address);
      } catch (cause) {
        if (!/tls: expired certificate|alert certificate expired/.test(messageOf(cause))) throw cause;
        const message = "it finds a new certificate out of date; compare its clock with the runner's";
        if (Date.now() > deadline) throw new Error(message, { cause });
      }
      await sleep(500);
    }
  }
}
