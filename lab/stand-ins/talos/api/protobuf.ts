import { status } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { read } from '../../shared/files.ts';

export interface Method {
  name: string;
  path: string;
  request: string;
  reply: string;
  takesStream: boolean;
  givesStream: boolean;
  /** Whether the reply is wrapped in a list, so that the replies of several nodes can be merged. */
  listsReplies: boolean;
  roles: string[];
}

/** An error with a gRPC status. Any other error reaches the caller as Unknown. */
export class GrpcError extends Error {
  readonly code: status;

  constructor(code: keyof typeof status, message: string) {
    super(message);
    this.code = status[code];
  }
}

const root = new protobuf.Root();
for (const file of ['calls', 'resources']) protobuf.parse(read(`/opt/lab/talos/${file}.proto`), root);

export function encode(type: string, message: object): Buffer {
  const definition = root.lookupType(`.${type}`);
  return Buffer.from(definition.encode(definition.fromObject(message)).finish());
}

/** Enums and 64-bit numbers become text; an absent message becomes null. */
export function decode(type: string, bytes: Buffer): object {
  const definition = root.lookupType(`.${type}`);
  return definition.toObject(definition.decode(bytes), { longs: String, enums: String, defaults: true });
}

function methodsOf(service: protobuf.Service): Method[] {
  return service.methodsArray.map((method) => ({
    name: method.name,
    path: `/${String(service.getOption('(package)'))}.${service.name}/${String(method.getOption('(wireName)') ?? method.name)}`,
    request: method.requestType,
    reply: method.responseType,
    takesStream: method.requestStream === true,
    givesStream: method.responseStream === true,
    listsReplies: !method.responseStream && !service.getOption('(bare)'),
    roles: ['admin', ...((method.getOption('(roles)') as string | undefined)?.split(' ') ?? [])].map(
      (role) => `os:${role}`,
    ),
  }));
}

export const methods = root.nestedArray.filter((entry) => entry instanceof protobuf.Service).flatMap(methodsOf);

export function methodNamed(name: string): Method {
  const method = methods.find((candidate) => candidate.name === name);
  if (!method) throw new Error(`calls.proto lacks ${name}`);
  return method;
}

function toValue(value: unknown): object {
  if (value === null || value === undefined) return { nothing: 0 };
  if (Array.isArray(value)) return { list: { values: value.map(toValue) } };
  return typeof value === 'object' ? { struct: toStruct(value) } : { [typeof value]: value };
}

export function toStruct(object: object): object {
  return { fields: Object.fromEntries(Object.entries(object).map(([key, value]) => [key, toValue(value)])) };
}
