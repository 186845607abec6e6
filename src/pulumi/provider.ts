// A Pulumi provider served inside this process, so that its resources share the run's connections and credentials.
// Any local user can reach its port, so it answers only with what the caller sent, or with what is no secret.
import { promisify } from 'node:util';
import { Server, ServerCredentials, status, type handleUnaryCall } from '@grpc/grpc-js';
import plugin from '@pulumi/pulumi/proto/plugin_pb.js';
import service from '@pulumi/pulumi/proto/provider_grpc_pb.js';
import messages from '@pulumi/pulumi/proto/provider_pb.js';
import empty from 'google-protobuf/google/protobuf/empty_pb.js';
import struct from 'google-protobuf/google/protobuf/struct_pb.js';
import { messageOf } from '../system/errors.ts';
import { reveal, SECRET_MARK, SIGNATURE } from './export.ts';

export type Properties = Readonly<Record<string, unknown>>;

export interface ResourceType {
  /** Awaited before a resource is compared or written. If it fails, so does the resource. */
  prepare(): Promise<void>;
  differs(olds: Properties, news: Properties): boolean;
  /** Creates and updates alike. Deleting does nothing: a cluster is never torn down as a side effect. */
  apply(news: Properties): Promise<Properties>;
}

export interface Provider {
  readonly port: number;
  close(): void;
}

const LARGEST_REQUEST_BYTES = 64 * 1024 * 1024;

const { DiffChanges } = messages.DiffResponse;

export async function serveProvider(types: Readonly<Record<string, ResourceType>>): Promise<Provider> {
  const typeOf = async (request: { getUrn(): string }): Promise<ResourceType> => {
    const type = types[request.getUrn().split('::')[2] ?? ''];
    if (!type) throw new Error(`unknown resource ${request.getUrn()}`);
    await type.prepare();
    return type;
  };

  // Keepsakes may run to megabytes, and one request holds them three times.
  const server = new Server({ 'grpc.max_receive_message_length': LARGEST_REQUEST_BYTES });
  server.addService(service.ResourceProviderService, {
    attach: answer(() => new empty.Empty()),
    cancel: answer(() => new empty.Empty()),
    getPluginInfo: answer(() => new plugin.PluginInfo()),
    configure: answer(() => new messages.ConfigureResponse().setAcceptsecrets(true)),
    check: answer((request: messages.CheckRequest) => new messages.CheckResponse().setInputs(request.getNews())),
    diff: answer(async (request: messages.DiffRequest) => {
      const differs = (await typeOf(request)).differs(plain(request.getOlds()), plain(request.getNews()));
      return new messages.DiffResponse().setChanges(differs ? DiffChanges.DIFF_SOME : DiffChanges.DIFF_NONE);
    }),
    create: answer(async (request: messages.CreateRequest) => {
      const outputs = await (await typeOf(request)).apply(plain(request.getProperties()));
      return new messages.CreateResponse().setId(request.getName()).setProperties(encrypted(outputs));
    }),
    update: answer(async (request: messages.UpdateRequest) => {
      const outputs = await (await typeOf(request)).apply(plain(request.getNews()));
      return new messages.UpdateResponse().setProperties(encrypted(outputs));
    }),
    read: answer((request: messages.ReadRequest) =>
      new messages.ReadResponse()
        .setId(request.getId())
        .setProperties(request.getProperties())
        .setInputs(request.getInputs()),
    ),
    delete: answer(() => new empty.Empty()),
  });
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createInsecure());
  return { port, close: () => server.forceShutdown() };
}

function answer<Request, Response>(
  respond: (request: Request) => Response | Promise<Response>,
): handleUnaryCall<Request, Response> {
  return ({ request }, reply) => {
    Promise.resolve(request)
      .then(respond)
      .then(
        (response) => reply(null, response),
        (error: unknown) => reply({ code: status.UNKNOWN, details: messageOf(error) }),
      );
  };
}

function plain(properties: struct.Struct | undefined): Properties {
  return reveal(properties?.toJavaScript() ?? {}) as Properties;
}

/** Pulumi stores an output in clear unless it is marked, and any text here may hold what the user gave as a secret. */
function encrypted(outputs: Properties): struct.Struct {
  const marked = Object.entries(outputs).map(([key, value]) => [
    key,
    typeof value === 'string' ? { [SIGNATURE]: SECRET_MARK, value } : value,
  ]);
  return struct.Struct.fromJavaScript(Object.fromEntries(marked) as Record<string, struct.JavaScriptValue>);
}
